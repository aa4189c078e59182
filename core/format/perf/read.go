// Package perf reads the text that `perf script` prints, and that simpleperf's
// report_sample.py imitates.
package perf

import (
	"bytes"
	"strconv"

	"github.com/tracefold/tracefold/core/format/sampled"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// Detect wants perf's own comments, or a sample among the first lines. Warnings
// may come before it, if they were written to the same file.
func Detect(head []byte) bool {
	if bytes.HasPrefix(head, []byte("# ========")) && bytes.Contains(head, []byte("\n# captured on")) {
		return sampled.IsText(head) && !bytes.Contains(head, []byte("\n# Samples: ")) // which perf report adds
	}
	const maxOthers = 64
	others, opened := 0, false
	var h header
	for line := range bytes.Lines(head) {
		line = bytes.TrimRight(line, "\r\n")
		_, _, isFrame := parseAddress(line)
		switch {
		case !sampled.IsText(line) || others > maxOthers:
			return false
		case isComment(line):
		case len(line) == 0:
			opened = others == 0
		case isFrame && opened && (line[0] == '\t' || bytes.HasSuffix(line, []byte(")"))) && sampled.IsBlank(line[0]):
			return true
		default:
			timed := h.parseTimed(line)
			opened = timed || h.parseUntimed(line)
			if opened && (leafOf(h.rest) != nil || isRecord(h.rest) || (timed && h.event != nil && h.tid != absent)) {
				return true
			}
			others++
		}
	}
	return false
}

func isComment(line []byte) bool {
	return len(line) > 0 && line[0] == '#' && (len(line) == 1 || line[1] == ' ')
}

type reader struct {
	*profile.Builder
	lines     *sampled.Lines
	recording sampled.Recording
	frames    frames
	mappings  mappings

	events    profile.Strings // whose indexes are those of recording.Events
	threads   profile.PairIndex
	commands  profile.Strings // which tell threads apart if they have no ids
	processes map[int64]int64 // a thread to its process, from records
	tids      []int64
	lost      int64
	timed     bool

	// The sample that is being read.
	open, indented bool
	sample         sampled.Sample
	pid            int64
	rest           []byte
	chain          []int32 // of frames' lines, leaf first
}

// Read returns one thread for each thread id.
func Read(file input.File, options input.Options) (*profile.Profile, error) {
	r := &reader{Builder: sampled.NewBuilder("Linux perf"), lines: sampled.NewLines(file.Open()), processes: map[int64]int64{}, mappings: mappings{}}
	for r.readSome() {
	}
	if err := r.lines.Err(); err != nil {
		return nil, err
	}
	if r.open && r.lines.Unended && r.endsEarly() {
		r.open, r.Notices = false, append(r.Notices, "The file is cut off in its last sample, which was left out.")
	}
	r.endSample()
	r.lines.NoteSkipped(r.Profile, "part of a sample")
	if r.lost > 0 {
		r.Notices = append(r.Notices, "Perf lost "+strconv.FormatInt(r.lost, 10)+" events while it recorded.")
	}
	r.frames.resolve(sampled.NewNative(r.Builder, true), r.mappings)
	r.nameProcesses()
	r.recording.Untimed = !r.timed
	return r.Profile, r.recording.Finish(r.Profile, options.Weight)
}

// readSome returns now and then, so that the engine can optimize it.
func (r *reader) readSome() bool {
	for range 1024 {
		if !r.lines.Next() {
			return false
		}
		switch line := r.lines.Line; {
		case len(line) == 0:
			r.endSample()
		case line[0] != '\t' || !r.readFrame(line):
			r.readOther(line)
		}
	}
	return true
}

func (r *reader) readFrame(line []byte) bool {
	if !r.open && r.timed {
		return false
	}
	frame := r.frames.after(r.chain, line)
	if frame == profile.None {
		return false
	}
	if !r.open { // the fields of a header were all left out
		r.startSample(&header{pid: absent, tid: absent, time: absent, period: absent})
	}
	r.chain = append(r.chain, frame)
	return true
}

func (r *reader) readOther(line []byte) {
	// Without a call graph it is the headers that are indented.
	inChain := line[0] == ' ' && r.open && !r.indented
	if inChain {
		if frame := r.frames.knownLine(line); frame != profile.None {
			r.chain = append(r.chain, frame)
			return
		}
	}
	var h header
	switch {
	case isComment(line):
		r.readComment(line)
	case h.parseTimed(line):
		if !r.timed { // what came before was a warning that looked like a header
			r.timed, r.open, r.recording.Samples = true, false, profile.Growing[sampled.Sample]{}
		}
		r.readHeader(&h)
	case len(sampled.Trim(line)) == 0:
		r.endSample()
	case inChain && r.readFrame(line):
	case !r.timed && !inChain && h.parseUntimed(line):
		r.readHeader(&h)
	case r.open && line[0] == ' ' && r.readSource(line):
	case !isRecord(line):
		r.lines.Skip()
	}
}

func (r *reader) readHeader(h *header) {
	if r.endSample(); isRecord(h.rest) {
		r.readRecord(string(sampled.Trim(h.rest)))
	} else {
		r.startSample(h)
		r.indented = r.lines.Line[0] == ' ' && len(sampled.Trim(h.rest)) > 0
	}
}

// readSource gives a file and line to the frame before.
func (r *reader) readSource(line []byte) bool {
	if r.takeLeaf(); len(r.chain) == 0 {
		return false
	}
	last := &r.chain[len(r.chain)-1]
	joined := r.frames.withSource(*last, line)
	if joined != profile.None {
		*last = joined
	}
	return joined != profile.None
}

func (r *reader) readComment(line []byte) {
	if rest, ok := bytes.CutPrefix(line, []byte("# event : name = ")); ok && r.recording.Samples.Len() == 0 {
		name, _, _ := bytes.Cut(rest, []byte(", "))
		r.event(name)
		r.recording.Ordered = true
	} else if command, ok := bytes.CutPrefix(line, []byte("# cmdline : ")); ok {
		r.Meta.Extra.SetText("arguments", string(sampled.Trim(command)))
	}
}

func (r *reader) event(name []byte) int32 {
	event := r.events.InternBytes(name)
	if int(event) == len(r.recording.Events) {
		r.recording.Events = append(r.recording.Events, r.events.Get(event))
	}
	return event
}

func (r *reader) startSample(h *header) {
	r.open, r.indented, r.chain, r.rest = true, false, r.chain[:0], append(r.rest[:0], h.rest...)
	r.sample = sampled.Sample{Time: h.time, Period: h.period, Thread: r.thread(h), Event: r.event(h.event)}
	if r.pid = h.pid; h.pid == absent {
		r.pid = h.tid
	}
}

func (r *reader) thread(h *header) int32 {
	a, b, fresh := int32(h.pid), int32(h.tid), int32(len(r.tids))
	if h.tid == absent {
		a = r.commands.InternBytes(h.command)
	}
	index := r.threads.Intern(a, b, fresh)
	if index == fresh {
		tid, pid := strconv.FormatInt(h.tid, 10), strconv.FormatInt(h.pid, 10)
		if h.tid == absent {
			tid = strconv.Itoa(int(fresh))
		}
		if h.pid == absent {
			pid = tid
		} else {
			r.processes[h.tid] = h.pid
		}
		r.tids, r.recording.Threads = append(r.tids, h.tid), append(r.recording.Threads, profile.NewThread(tid, pid, tid))
	}
	// A thread has its parent's name until it takes its own, or calls exec.
	if t := r.recording.Threads[index]; len(h.command) > 0 && t.Name != string(h.command) {
		t.Name = string(h.command)
	}
	return index
}

// takeLeaf makes the frame on the header line the whole chain, if there is no other.
func (r *reader) takeLeaf() {
	if len(r.chain) == 0 {
		if leaf := leafOf(r.rest); leaf != nil {
			r.chain = append(r.chain, r.frames.leafLine(leaf))
		}
	}
}

func (r *reader) endSample() {
	if r.open {
		r.takeLeaf()
		r.sample.Stack = sampled.Stack(r.Builder, r.frames.of(r.chain, r.pid))
		r.recording.Samples.Add(r.sample)
		r.open = false
	}
}

// endsEarly judges a last line that has no line end. Editors drop those too.
func (r *reader) endsEarly() bool {
	last := sampled.Trim(r.lines.Line)
	isSource := len(r.lines.Line)-len(last) == 2 && len(r.chain) > 0
	return !isSource && !bytes.HasSuffix(last, []byte(")")) && r.frames.firstHasPath()
}

func (r *reader) nameProcesses() {
	names := map[string]string{}
	for i, t := range r.recording.Threads {
		if pid, known := r.processes[r.tids[i]]; known && t.IsMain {
			t.PID = strconv.FormatInt(pid, 10)
		}
		if t.IsMain = t.PID == t.TID; t.IsMain {
			names[t.PID] = t.Name
		}
	}
	for _, t := range r.recording.Threads {
		t.ProcessName = names[t.PID]
	}
}
