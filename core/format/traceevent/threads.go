package traceevent

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

type threadID struct{ pid, tid string }

// thread holds the events of one thread.
type thread struct {
	threadID
	index int32
	// first and last are the times that its events cover. With none, first is above last.
	first, last int64
	// dropped is set if the user does not want its events.
	dropped bool
	// shuffled is set if its B and E events are not in time order. A survey finds out.
	shuffled bool
	lastEdge int64
	// matched is set once a pair of them has been left out.
	matched bool

	// calls holds B, E and X events, of which edges are B or E.
	calls log
	edges int
	marks log
	// depths has a cell for each call once they are paired; see pairer.
	depths []int32
	// samples refer to stackFrames, and js holds those from V8.
	samples profile.Growing[sample]
	js      profile.Samples

	name      string
	sortIndex float64
	// scale is set if its calls stand for weights that are no times.
	scale *scale
	out   *profile.Thread
}

func (t *thread) cover(start, end int64) { t.first, t.last = min(t.first, start), max(t.last, end) }

type process struct {
	name, labels string
	sortIndex    float64
	// order is the index of its first thread.
	order int32
}

// threads finds the thread of each event.
type threads struct {
	list      []*thread
	byID      map[threadID]*thread
	processes map[string]*process
	// A survey drops all threads. Afterwards, surveyed says which to drop.
	surveying bool
	surveyed  map[threadID]*thread

	// These find a thread by its ids as they are written, in a word each.
	recent  [256]threadEntry
	byWords map[[2]uint64]*thread
	longIDs profile.Strings
}

type threadEntry struct {
	pid, tid uint64
	thread   *thread
}

func newThreads() threads {
	return threads{byID: map[threadID]*thread{}, processes: map[string]*process{}, byWords: map[[2]uint64]*thread{}}
}

func (ts *threads) of(event *jsonscan.Record) *thread {
	pid, tid := event.Word(keyPID), event.Word(keyTID)
	// No JSON value starts with a zero byte.
	if event.Len(keyPID) > 8 {
		pid = uint64(ts.longIDs.InternBytes(event.Value(keyPID))+1) << 8
	}
	if event.Len(keyTID) > 8 {
		tid = uint64(ts.longIDs.InternBytes(event.Value(keyTID))+1) << 8
	}
	entry := &ts.recent[(pid*31+tid)*profile.GoldenRatio>>56]
	if entry.pid != pid || entry.tid != tid || entry.thread == nil {
		*entry = threadEntry{pid, tid, ts.find(event, [2]uint64{pid, tid})}
	}
	return entry.thread
}

func (ts *threads) find(event *jsonscan.Record, words [2]uint64) *thread {
	if t := ts.byWords[words]; t != nil {
		return t
	}
	pid := cmp.Or(idOf(event.Value(keyPID)), "0")
	// uftrace leaves out the tid of a main thread.
	id := threadID{pid, cmp.Or(idOf(event.Value(keyTID)), pid)}
	t := ts.byID[id]
	if t == nil {
		t = &thread{threadID: id, index: int32(len(ts.list)), first: math.MaxInt64, last: math.MinInt64, lastEdge: math.MinInt64}
		if t.dropped = ts.surveying; ts.surveyed[id] != nil {
			t.dropped, t.shuffled = ts.surveyed[id].dropped, ts.surveyed[id].shuffled
		}
		ts.list, ts.byID[id] = append(ts.list, t), t
		if ts.processes[pid] == nil {
			ts.processes[pid] = &process{order: t.index}
		}
	}
	ts.byWords[words] = t
	return t
}

// idOf spells a number in one way: a tool that saves a trace again may write 7.0 for 7.
func idOf(raw []byte) string {
	if number, err := strconv.ParseFloat(string(raw), 64); err == nil && math.Abs(number) < 1<<53 {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return textOf(raw)
}

func (r *reader) addMetadata() {
	t, args := r.threads.of(r.event), profile.ParseObject(r.event.Value(keyArgs))
	sortIndex, _ := strconv.ParseFloat(args.Text("sort_index"), 64)
	switch p := r.threads.processes[t.pid]; r.text(keyName) {
	case "thread_name":
		t.name = strings.TrimPrefix(args.Text("name"), "["+t.tid+"] ")
	case "thread_sort_index":
		t.sortIndex = sortIndex
	case "process_name":
		p.name = strings.TrimPrefix(args.Text("name"), "["+t.pid+"] ")
	case "process_labels":
		p.labels = args.Text("labels")
	case "process_sort_index":
		p.sortIndex = sortIndex
	case scaleEvent:
		t.scale = parseScale(args)
	}
}

func (ts *threads) nameOf(t *thread) string {
	// uftrace names each thread as if it were a process of its own.
	if phantom := ts.byID[threadID{t.tid, t.tid}]; t.name == "" && phantom != nil && phantom.first > phantom.last {
		return cmp.Or(phantom.name, "Thread "+t.tid)
	}
	return cmp.Or(t.name, "Thread "+t.tid)
}

// newThread returns the thread of the profile, with no events yet.
func (ts *threads) newThread(t *thread) *profile.Thread {
	out, p := profile.NewThread(ts.nameOf(t), t.pid, t.tid), ts.processes[t.pid]
	out.IsMain = out.IsMain || (strings.HasPrefix(t.name, "Cr") && strings.HasSuffix(t.name, "Main"))
	if out.ProcessName = p.name; p.labels != "" {
		out.ProcessName = cmp.Or(p.name, "Process "+t.pid) + " (" + p.labels + ")"
	}
	return out
}

// first returns the time of the first event.
func (ts *threads) first() int64 {
	first := int64(math.MaxInt64)
	for _, t := range ts.list {
		first = min(first, t.first)
	}
	return first
}

// active returns the threads that have events, in the order to show them.
func (ts *threads) active() []*thread {
	list := slices.DeleteFunc(slices.Clone(ts.list), func(t *thread) bool { return t.first > t.last })
	profile.SortStable(list, func(x, y **thread) int {
		a, b := *x, *y
		p, q := ts.processes[a.pid], ts.processes[b.pid]
		return cmp.Or(cmp.Compare(p.sortIndex, q.sortIndex), cmp.Compare(p.order, q.order), cmp.Compare(a.sortIndex, b.sortIndex))
	})
	return list
}
