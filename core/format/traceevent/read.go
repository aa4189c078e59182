// Package traceevent reads and writes Chrome's trace-event JSON, which uftrace,
// clang, llvm-xray, PyTorch and many others write too.
//
// Events may come in any order, so reading has two stages. The first streams
// the file into a compact log for each thread. The second sorts each log, pairs
// its events and builds the call tree.
package traceevent

import (
	"math"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/sampled"
	"github.com/tracefold/tracefold/core/format/v8"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// Format is the entry of the format table.
var Format = input.Format{
	Name:         "chrome",
	Detect:       detectArray,
	DetectMember: func(key string, _ func() []byte) bool { return key == "traceEvents" || key == "stackFrames" },
	Read:         read,
	KeepsRange:   true,
	Write:        write,
}

// detectArray recognizes a bare array by its first events.
func detectArray(head []byte) bool {
	s := jsonscan.FromBytes(head)
	if !s.Accept('[') {
		return false
	}
	if s.Accept(']') {
		return s.AtEnd()
	}
	likely := false
	for s.Accept(',') || s.Peek() == '{' {
		if s.Peek() != '{' {
			continue
		}
		for s.Object(); s.NextKey(); s.Skip() {
			if string(s.Key) == "ph" {
				return true
			}
			likely = string(s.Key) == "args"
		}
	}
	// The args of one event can be longer than the head.
	return likely && len(head) >= input.HeadSize/2 && s.Err() != nil && fault.From(s.Err(), fault.IO).Code == fault.Truncated
}

// reader holds a trace between the two stages. Its times are nanoseconds since
// origin, and become milliseconds only once the first of them is known.
type reader struct {
	*profile.Builder
	s     *jsonscan.Scanner
	event *jsonscan.Record
	// inner reads the parts of an event.
	inner jsonscan.Scanner

	// origin is the time of the first event in the file, in whole microseconds.
	origin    int64
	hasOrigin bool
	// epoch is when time 0 was, in microseconds since the Unix epoch, or 0.
	epoch float64
	// from and to limit the events that are kept.
	from, to int64

	sites    sites
	threads  threads
	payloads payloads
	asyncs   asyncs
	counters counters
	sampling sampling
	tally    tally
}

func newReader(file input.File) *reader {
	b := sampled.NewBuilder("Trace events")
	return &reader{
		Builder: b, s: jsonscan.New(file.Open()), event: newEvent(), from: math.MinInt64, to: math.MaxInt64,
		sites: sites{b: b}, threads: newThreads(), payloads: payloads{p: b.Profile},
		sampling: sampling{frames: v8.NewFrames(b)},
	}
}

func read(file input.File, options input.Options) (*profile.Profile, error) {
	r := newReader(file)
	if err := r.limit(file, options.Keep); err != nil {
		return nil, err
	}
	if err := r.readFile(); err != nil {
		return nil, err
	}
	return r.finish(options.Weight)
}

func (r *reader) readFile() error {
	s := r.s
	if s.Peek() == '[' {
		r.readArray(r.addEvent)
		s.Accept(',')
		return s.End()
	}
	hasEvents := false
	for s.Object(); s.NextKey(); {
		switch key := string(s.Key); {
		case s.Null():
		case key == "traceEvents":
			if hasEvents = true; !r.readArray(r.addEvent) && s.Err() == nil {
				r.Notices = append(r.Notices, "The file ends before its list of events does. Later events may be missing.")
				return nil
			}
			if s.AtEnd() {
				return s.Err()
			}
		case key == "samples":
			if !r.readArray(r.addSample) {
				s.More()
			}
		case key == "stackFrames":
			r.sampling.readStackFrames(s)
		case key == "metadata" && hasEvents:
			if r.readMetadata() {
				return nil
			}
		case key == "beginningOfTime":
			r.epoch = s.Float()
		case key == "baseTimeNanoseconds":
			r.epoch = s.Float() / 1000
		case key == "systemTraceEvents":
			if len(s.Raw()) > len(`""`) {
				r.Notices = append(r.Notices, "The kernel trace in systemTraceEvents was not read.")
			}
		default:
			s.Skip()
		}
	}
	return s.End()
}

// readArray calls add for each object of an array, and reports whether the
// array was closed. Producers that append to a file leave out the bracket, and
// several write too many or too few commas.
func (r *reader) readArray(add func()) (closed bool) {
	s := r.s
	for s.Array(); s.Err() == nil; {
		switch {
		case r.readBatch(add) || s.Null():
		case s.Accept(']'):
			return true
		case s.AtEnd():
			return false
		default:
			s.Object() // fails, and says what it found
		}
	}
	return false
}

// batch is the number of rows that a hot loop handles before it returns, which
// lets the WebAssembly engine move it to its faster tier.
const batch = 1024

func (r *reader) readBatch(add func()) (more bool) {
	for range batch {
		if !r.s.NextRecord(r.event) {
			return false
		}
		add()
	}
	return true
}

// readMetadata skips the metadata, and reports whether it is uftrace's and not
// valid JSON: uftrace leaves a comma at the end, and does not escape backslashes.
// Nothing follows it.
func (r *reader) readMetadata() (broken bool) {
	s := r.s
	if s.Peek() != '{' {
		s.Skip()
		return false
	}
	byUftrace := false
	for s.Object(); s.NextKey(); s.Skip() {
		byUftrace = byUftrace || string(s.Key) == "recorded_time"
	}
	return byUftrace && s.Err() != nil && fault.From(s.Err(), fault.IO).Code == fault.Malformed
}
