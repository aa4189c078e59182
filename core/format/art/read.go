package art

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/tracefold/tracefold/core/calls"
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/sampled"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// waiting holds the methods in which a thread does no work.
var waiting = []string{
	"android.os.MessageQueue.nativePollOnce", "java.lang.Object.wait", "java.lang.Thread.sleep",
	"sun.misc.Unsafe.park", "jdk.internal.misc.Unsafe.park",
}

type reader struct {
	*trace
	b      *profile.Builder
	frames map[uint32]int32
	clock  int // indexes record.times
	onWall bool
}

// Read returns one traced thread for each thread that has records.
func Read(file input.File, options input.Options) (*profile.Profile, error) {
	t, err := decode(sampled.NewWindow(file.Open()))
	if err != nil {
		return nil, err
	}
	if len(t.records) == 0 {
		return nil, fault.New(fault.Empty, "the trace has no records")
	}
	r := &reader{trace: t, b: sampled.NewBuilder("ART method trace"), frames: map[uint32]int32{}}
	clocks := []string{"wall"}
	if t.recordSize >= dualRecordSize {
		clocks = []string{"cpu", "wall"}
	} else if t.settings["clock"] == "thread-cpu" {
		clocks = []string{"cpu"}
	}
	if r.clock, err = sampled.ChooseWeight(r.b.Profile, clocks, len(clocks)-1, options.Weight); err != nil {
		return nil, err
	}
	r.onWall = clocks[r.clock] == "wall"
	r.addThreads()
	if t.cutOff || (t.streaming && len(t.settings) == 0) {
		r.b.Notices = append(r.b.Notices, "The trace is cut off. Its whole records were kept.")
	}
	if t.settings["data-file-overflow"] == "true" {
		r.b.Notices = append(r.b.Notices, "The trace's buffer ran full, so the end of the recording is missing.")
	}
	return r.b.Profile, nil
}

func (r *reader) addThreads() {
	// Records hold the low 16 bits of a thread's id, and the lists may hold all.
	ids := map[int]int{}
	for _, tid := range slices.Sorted(maps.Keys(r.names)) {
		ids[tid&0xffff] = tid
	}
	built := calls.NewTrace(r.b)
	for _, short := range slices.Sorted(maps.Keys(r.records)) {
		tid := cmp.Or(ids[short], short)
		id := strconv.Itoa(tid)
		thread := profile.NewThread(cmp.Or(r.names[tid], id), cmp.Or(r.settings["pid"], "0"), id)
		r.b.Threads = append(r.b.Threads, thread)
		r.replay(built.Thread(thread), r.records[short].Take())
	}
	built.Finish(calls.Clock{PerMs: 1e3})
}

func (r *reader) replay(t *calls.Thread, records []record) {
	// The methods that were running when tracing began show only by their exits.
	var running []uint32
	depth := 0
	for _, record := range records {
		switch {
		case record.method&actionBits == 0:
			depth++
		case depth > 0:
			depth--
		default:
			running = append(running, record.method)
		}
	}
	t.Reserve((len(records) + len(running) + depth) / 2)
	last := records[0].times[r.clock]
	now := int64(last)
	for _, id := range slices.Backward(running) {
		t.Inherit(r.frame(id), now)
	}
	for _, record := range records {
		// The clock wraps after 71 minutes. A small step back is not that.
		const mostBackward = 60e6
		time := record.times[r.clock]
		if now += int64(time - last); last-time < mostBackward && time != last {
			now -= 1 << 32
		}
		if last = time; record.method&actionBits == 0 {
			t.Enter(r.frame(record.method), now)
		} else if depth := t.Find(r.frame(record.method)); depth != profile.None {
			t.Unwind(depth, now)
		} else {
			t.Exit(now)
		}
	}
}

func (r *reader) frame(id uint32) int32 {
	id &^= actionBits
	index, known := r.frames[id]
	if !known {
		m, declared := r.methods[id]
		if !declared {
			m.name = fmt.Sprintf("(method %#x)", id)
		}
		fn := profile.FuncNamed(r.b.Strings.Intern(m.name))
		fn.Source = r.b.File(m.file)
		frame := profile.FrameOf(r.b.Func(fn))
		frame.Category, frame.Subcategory = r.b.Meta.Category("Java", "blue"), 0
		if r.onWall && slices.Contains(waiting, m.name) {
			frame.Category = r.b.Meta.Category("Idle", profile.IdleColor)
		}
		index = r.b.Frame(frame)
		r.frames[id] = index
	}
	return index
}
