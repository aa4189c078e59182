package xray

import (
	"strconv"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// maxEvents is 30 million calls, which fill 3 of WebAssembly's 4 GiB.
const maxEvents = 60_000_000

type eventKind uint8

// The first four are numbered as in both kinds of log.
const (
	entry eventKind = iota
	exit
	tailExit
	entryWithArguments
	argument
	customEvent
	typedEvent
)

type event struct {
	// ticks is the value of an argument.
	ticks int64
	// index is a row of log.functions, or of log.payloads for a custom or typed event.
	index     int32
	eventType uint16
	kind      eventKind
}

// log holds the events of a file. The stacks come later, since FDR buffers are
// out of order and the outer calls of a wrapped log show only by their exits.
type log struct {
	header
	name   string
	keep   input.Keep
	offset int64

	threads []*thread
	byID    map[threadID]*thread
	// functions holds those that have records, and rows finds them by id.
	functions []function
	rows      profile.PairIndex
	payloads  profile.Texts

	records, kept int
	damage        error
}

type function struct {
	id uint32
	// kinds has a bit for each eventKind that was seen.
	kinds uint8
}

type threadID struct{ pid, tid uint32 }

type thread struct {
	*profile.Thread
	wanted bool
	// runs holds the events in pieces, so that growing copies little.
	runs []run
}

type run struct {
	// buffer orders the runs of an FDR log: seconds, microseconds and ticks.
	buffer [3]uint64
	events []event
}

const runLength = 1 << 13

func (l *log) thread(id threadID) *thread {
	t := l.byID[id]
	if t == nil {
		tid := strconv.Itoa(int(id.tid))
		t = &thread{Thread: profile.NewThread("Thread "+tid, strconv.Itoa(int(id.pid)), tid), runs: make([]run, 1)}
		t.wanted = l.keep.Thread(tid, t.Name)
		l.threads, l.byID[id] = append(l.threads, t), t
	}
	return t
}

func (l *log) add(t *thread, e event) {
	if l.records++; !t.wanted {
		return
	}
	l.kept++
	last := &t.runs[len(t.runs)-1]
	if len(last.events) == runLength {
		t.runs = append(t.runs, run{last.buffer, make([]event, 0, runLength)})
		last = &t.runs[len(t.runs)-1]
	}
	last.events = profile.Push(last.events, e)
}

func (l *log) addCall(t *thread, kind eventKind, id uint32, ticks int64) {
	row := l.rows.Intern(0, int32(id), int32(len(l.functions)))
	if int(row) == len(l.functions) {
		l.functions = append(l.functions, function{id: id})
	}
	l.functions[row].kinds |= 1 << kind
	l.add(t, event{ticks: ticks, index: row, kind: kind})
}

func (l *log) checkLimit() error {
	if l.kept <= maxEvents {
		return nil
	}
	return fault.At(fault.OutOfMemory, l.offset, "the XRay log has more than %d million records; choose some of the threads, or raise func_duration_threshold_us", maxEvents/1_000_000)
}
