package uftrace

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sort"

	"github.com/tracefold/tracefold/core/calls"
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/profile"
)

// maxPlaceholders bounds what a few records with wild depths can allocate.
const maxPlaceholders = 1 << 20

// A walker follows the stack of one task through its records. It trusts their
// depths, which stay right across longjmp, fork and lost records.
type walker struct {
	*recording
	task  *task
	calls *calls.Thread
	order binary.ByteOrder
	// offset is where the current chunk starts. While searching, the records are damaged.
	offset    int
	searching bool
	cut       bool
	text      []byte

	// space is in force for the latest record that was decoded, and later holds those to come.
	space *addressSpace
	later []*addressSpace
	// program made the open calls.
	program    *program
	happenings []happening
	// last is the latest time at which the task is known to have run.
	last int64

	// words holds, for each open frame, the word of a plain exit from it, or 0 if
	// the frame is inherited or has a note.
	words []uint64
	notes []frameNote
	// arguments holds the texts of the notes.
	arguments []byte

	started bool
	// lost is the number of records that were lost since the last, or -1 if unknown.
	lost int64
	// waiting holds the records of calls that may yet turn out shorter than the
	// threshold, and waitingEntries the places of the entries among them.
	waiting        []record
	waitingEntries []int
}

// frameNote belongs to an open frame whose end takes more than calls.Exit.
type frameNote struct {
	depth int
	// function is nil for a placeholder, and for a depth that has no frame at all.
	function             *function
	placeholder, skipped bool
	start                int64
	// arguments is where its text starts in walker.arguments.
	arguments int
}

// forkCall is the stack of a thread when it made a child.
type forkCall struct {
	time  int64
	stack int32
}

func (r *recording) newWalker(t *task) *walker {
	spaces := t.process.spaces[t.process.spaceIndexAt(t.start):]
	if t.start == unknownStart {
		spaces = t.process.spaces
	}
	w := &walker{
		recording: r, task: t, calls: r.trace.Thread(t.thread), order: r.info.order(),
		space: spaces[0], later: spaces[1:], program: spaces[0].program, happenings: t.happenings,
	}
	// A few more for the calls that never end, and the frames that never began.
	size := int(max(r.dir.files[t.fileName()].Size, 0))
	w.calls.Reserve(size/(2*recordSize) + len(t.happenings)/2 + min(size/recordSize, depthMod))
	return w
}

func (w *walker) depth() int { return len(w.words) + len(w.waitingEntries) }

func (w *walker) estimates() bool { return w.info.features&featureEstimatedReturns != 0 }

// isPlain reports whether readPlain may take the next record.
func (w *walker) isPlain() bool {
	return w.started && w.lost == 0 && w.threshold == 0 && !w.info.bigEndian && !w.estimates() && w.space.program == w.program
}

func (w *walker) nextInterruption() int64 {
	next := int64(math.MaxInt64)
	if len(w.later) > 0 {
		next = w.later[0].since
	}
	if len(w.happenings) > 0 {
		next = min(next, w.happenings[0].time)
	}
	return max(next, 0)
}

func (w *walker) spaceAt(time int64) *addressSpace {
	for len(w.later) > 0 && w.later[0].since <= time {
		w.space, w.later = w.later[0], w.later[1:]
	}
	return w.space
}

// filter applies -t again, as uftrace does: the recorder also writes the short
// calls that are open at a fork, a longjmp or an event.
func (w *walker) filter(rec *record) {
	if w.threshold == 0 {
		w.apply(rec)
		return
	}
	last := len(w.waitingEntries) - 1
	if rec.kind == kindExit && last >= 0 {
		entry := &w.waiting[w.waitingEntries[last]]
		if entry.depth == rec.depth && entry.address == rec.address && rec.time-entry.time < w.threshold {
			w.waiting, w.waitingEntries = w.waiting[:w.waitingEntries[last]], w.waitingEntries[:last]
			w.tooShort++
			return
		}
	}
	if rec.kind == kindEntry {
		w.waitingEntries = append(w.waitingEntries, len(w.waiting))
	}
	w.waiting = append(w.waiting, *rec)
	w.waiting[len(w.waiting)-1].values = slices.Clone(rec.values)
	if rec.kind != kindEntry && (rec.kind != kindEvent || rec.address >= firstUserEvent) {
		w.flush()
	}
}

func (w *walker) flush() {
	for i := range w.waiting {
		w.apply(&w.waiting[i])
	}
	w.waiting, w.waitingEntries = w.waiting[:0], w.waitingEntries[:0]
}

func (w *walker) apply(rec *record) {
	if rec.space.program != w.program {
		// What follows an exec is mostly uftrace starting up again.
		w.program = rec.space.program
		w.unwind(0, w.last)
	}
	switch rec.kind {
	case kindLost:
		if w.lost = max(w.lost, 0) + int64(rec.address); w.lost == 0 {
			w.lost = -1
		}
		return
	case kindEvent:
		w.eventMarker(rec)
		w.last = max(w.last, rec.time)
		return
	}
	entriesAreMissing := w.lost != 0 || !w.started
	if w.lost != 0 {
		w.bridgeLoss(rec)
	}
	w.catchUp(rec)
	if !w.started {
		w.started = true
		w.inherit(rec)
	}
	if entriesAreMissing {
		w.fill(rec.depth, rec.time)
	}
	w.skip(rec.depth)
	if rec.kind == kindEntry {
		w.enter(rec)
	} else {
		w.exit(rec)
	}
	w.last = max(w.last, rec.time)
}

func (w *walker) enter(rec *record) {
	w.unwind(rec.depth, rec.time)
	w.calls.Enter(rec.function.frame, rec.time)
	word := rec.address<<addressShift + uint64(rec.depth)<<depthShift | magicBits | kindExit
	if len(rec.values) > 0 || rec.function.role != ordinary || w.estimates() {
		word = 0
		w.notes = append(w.notes, frameNote{depth: rec.depth, function: rec.function, start: w.calls.Now(), arguments: len(w.arguments)})
		w.arguments = append(w.arguments, rec.values...)
	}
	w.words = append(w.words, word)
	if rec.function.role == forks {
		w.noteFork(rec.time)
	}
}

// exit ends the call at the record's depth and all that it called. After a
// longjmp that is not the function of the record, which is setjmp.
func (w *walker) exit(rec *record) {
	w.unwind(rec.depth+1, rec.time)
	if len(w.words) <= rec.depth {
		return
	}
	var returned []byte
	switch note, top := w.topNote(), w.calls.Depth()-1; {
	case note != nil && note.skipped:
	case note != nil && note.placeholder:
		w.nameFrame(w.calls.Frame(top), rec.function.frame)
	case w.calls.Frame(top) == rec.function.frame && len(rec.values) > 0:
		if returned = rec.values; note == nil {
			w.notes = append(w.notes, frameNote{depth: rec.depth, function: rec.function, start: w.calls.Start(top), arguments: len(w.arguments)})
		}
	}
	w.pop(rec.time, returned)
}

func (w *walker) topNote() *frameNote {
	if last := len(w.notes) - 1; last >= 0 && w.notes[last].depth == len(w.words)-1 {
		return &w.notes[last]
	}
	return nil
}

func (w *walker) pop(time int64, returned []byte) {
	note := w.topNote()
	if note == nil || !note.skipped {
		w.calls.Exit(time)
	}
	if note != nil {
		if passed := w.arguments[note.arguments:]; len(passed)+len(returned) > 0 {
			w.callMarker(note, passed, returned)
		}
		w.arguments, w.notes = w.arguments[:note.arguments], w.notes[:len(w.notes)-1]
	}
	w.words = w.words[:len(w.words)-1]
}

func (w *walker) unwind(depth int, time int64) {
	for ; len(w.words) > depth; time = max(time, w.calls.Now()) {
		w.pop(time, nil)
	}
}

// fill opens a placeholder for each frame above depth whose entry is missing.
// Its exit, if one comes, gives it its name.
func (w *walker) fill(depth int, time int64) {
	for len(w.words) < depth {
		if w.placeholders++; w.placeholders == maxPlaceholders {
			w.dir.failure = fault.InFile(fault.New(fault.Limit, "more than %d calls have no entry; the records are damaged", maxPlaceholders-1), w.dir.path(w.task.fileName()))
		}
		w.calls.Inherit(w.builder.Frames.Add(w.builder.Label(notRecorded)), time)
		w.notes = append(w.notes, frameNote{depth: len(w.words), placeholder: true, arguments: len(w.arguments)})
		w.words, time = append(w.words, 0), w.calls.Now()
	}
}

// skip passes over the depths that a filter such as -Z left empty.
func (w *walker) skip(depth int) {
	for len(w.words) < depth {
		w.notes = append(w.notes, frameNote{depth: len(w.words), skipped: true, arguments: len(w.arguments)})
		w.words = append(w.words, 0)
	}
}

// bridgeLoss gives the time of lost records to a frame of its own, below the
// calls that outlasted them.
func (w *walker) bridgeLoss(next *record) {
	start := next.time
	if w.started {
		start = min(w.last, next.time)
		w.unwind(next.depth+next.kind, start)
		w.calls.Inherit(w.builder.Frame(w.builder.Label(lostRecords)), start)
		w.calls.Exit(next.time)
		for len(w.happenings) > 0 && w.happenings[0].time < next.time {
			w.happenings = w.happenings[1:]
		}
	}
	w.lossMarker(start, next.time)
}

// inherit opens the frames that a forked child has from its parent.
func (w *walker) inherit(first *record) {
	p := w.task.process
	if p.parent == nil || p.pid != w.task.tid || w.program != p.spaces[0].program {
		return
	}
	if !p.parent.forksSorted {
		p.parent.forksSorted = true
		profile.SortStable(p.parent.forks, func(a, b *forkCall) int { return cmp.Compare(a.time, b.time) })
	}
	// Other threads of the parent may have forked at nearly the same time.
	const candidates = 64
	earlier := p.parent.forks[:sort.Search(len(p.parent.forks), func(i int) bool { return p.parent.forks[i].time > p.forked })]
	for _, fork := range slices.Backward(earlier[max(len(earlier)-candidates, 0):]) {
		var frames []int32
		for stack := fork.stack; stack != profile.None; stack = w.builder.Stacks.Prefix[stack] {
			frames = append(frames, w.builder.Stacks.Frame[stack])
		}
		slices.Reverse(frames)
		if first.kind == kindExit && (len(frames) <= first.depth || frames[first.depth] != first.function.frame) {
			continue
		}
		for _, frame := range frames[:min(len(frames), first.depth+first.kind)] {
			w.calls.Inherit(frame, first.time)
			w.words = append(w.words, 0)
		}
		return
	}
}

func (w *walker) noteFork(time int64) {
	if p := w.task.process; p.hasChildren {
		p.forks, p.forksSorted = append(p.forks, forkCall{time, w.calls.Stack()}), false
	}
}

// catchUp applies what perf saw before a record. Like uftrace, it passes over
// what happened outside any function.
func (w *walker) catchUp(next *record) {
	delays := w.estimates() && next.kind == kindExit && w.topNote() != nil && w.topNote().function != nil
	nextEntry := int64(0)
	if delays {
		// The recorder put the exit halfway between two entries.
		nextEntry = next.time + (next.time - w.topNote().start)
	}
	for len(w.happenings) > 0 && w.happenings[0].time < next.time {
		h := w.happenings[0]
		if w.happenings = w.happenings[1:]; w.calls.Depth() == 0 || h.time < w.calls.Now() {
			continue
		}
		w.last = max(w.last, h.time)
		switch h.kind {
		case forking:
			w.noteFork(h.time)
		case renamed, exited:
			w.taskMarker(h)
		case blocked, preempted:
			// With no return to the CPU, perf lost records or the recording ended.
			if len(w.happenings) == 0 || w.happenings[0].kind != switchedIn {
				continue
			}
			end := w.happenings[0].time
			if delays {
				next.time = max(end, end+(nextEntry-end)/2)
			}
			w.offCPU(h, min(end, next.time))
		}
	}
	if w.estimates() && next.time < w.calls.Now() {
		next.time = w.calls.Now()
	}
}

func (w *walker) offCPU(h happening, end int64) {
	if end-h.time < w.threshold {
		return
	}
	frame := &w.offCPUFrames[h.kind-blocked]
	if *frame == 0 {
		*frame = 1 + calls.OffCPUFrame(w.builder, [...]string{calls.Scheduled, calls.Preempted}[h.kind-blocked])
	}
	w.calls.Enter(*frame-1, h.time)
	w.calls.Exit(end)
}

// finish ends the open calls with the task.
func (w *walker) finish() {
	w.flush()
	if w.lost != 0 && w.started {
		w.lossMarker(w.last, w.last)
	}
	// An exec that led to a program with no records ended the calls, and nothing
	// is known of those in a file that is cut off.
	note := w.topNote()
	if replaced := note != nil && note.function != nil && note.function.role == execs; !replaced && !w.cut && w.lost == 0 && w.spaceAt(math.MaxInt64).program == w.program {
		w.catchUp(&record{time: math.MaxInt64})
	}
	w.unwind(0, w.last)
}
