// Package speedscope reads and writes speedscope's own JSON format.
package speedscope

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/tracefold/tracefold/core/calls"
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/sampled"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

const schema = "https://www.speedscope.app/file-format-schema.json"

// DetectMember knows the schema. A file that lacks it, or has it late, is known
// by its profiles.
func DetectMember(key string, value func() []byte) bool {
	switch key {
	case "$schema":
		return bytes.Contains(value(), []byte("speedscope"))
	case "profiles":
		return bytes.Contains(value(), []byte(`"startValue"`))
	}
	return key == "activeProfileIndex"
}

// part is one of the file's profiles, as it was written.
type part struct {
	name, kind, unit string
	start, end       float64
	offset           int64

	stacks  []int32
	weights []float64
	// An event's frame is its complement if the event closes it.
	frames []int32
	times  []float64
}

// reader gives the frames the indexes that they have in the file.
type reader struct {
	*profile.Builder
	s     *jsonscan.Scanner
	parts []*part
	path  sampled.Path
	// largest is the largest frame that was referred to.
	largest int32

	numbers []float64
	indexes []int32
}

// Read returns one thread for each profile of the file.
func Read(file input.File, _ input.Options) (*profile.Profile, error) {
	s := jsonscan.New(file.Open())
	r := &reader{Builder: sampled.NewBuilder("speedscope"), s: s, largest: profile.None}
	for s.Object(); s.NextKey(); {
		switch string(s.Key) {
		case "name":
			r.Meta.Product = cmp.Or(s.Text(), r.Meta.Product)
		case "shared":
			r.readShared()
		case "profiles":
			for s.Array(); s.More(); {
				r.parts = append(r.parts, r.readPart())
			}
		default:
			s.Skip()
		}
	}
	if err := s.End(); err != nil {
		return nil, err
	}
	if int(r.largest) >= r.Frames.Len() {
		return nil, fault.New(fault.Malformed, "a profile refers to frame %d, but shared.frames has %d", r.largest, r.Frames.Len())
	}
	return r.Profile, r.addThreads()
}

func (r *reader) readShared() {
	for r.s.Object(); r.s.NextKey(); {
		if string(r.s.Key) != "frames" {
			r.s.Skip()
			continue
		}
		for r.s.Array(); r.s.More(); {
			r.readFrame()
		}
	}
}

func (r *reader) readFrame() {
	s, fn := r.s, profile.FuncNamed(profile.None)
	for s.Object(); s.NextKey(); {
		switch string(s.Key) {
		case "name":
			fn.Name = r.Strings.Intern(s.Text())
		case "file":
			fn.Source = r.File(s.Text())
		case "line":
			fn.Line = r.position()
		case "col":
			fn.Column = r.position()
		default:
			s.Skip()
		}
	}
	if fn.Name == profile.None {
		s.Fail("a frame has no name")
	}
	r.Frames.Add(profile.FrameOf(r.Func(fn)))
}

// position reads a line or column. Exporters write anything for an unknown one.
func (r *reader) position() int32 {
	if n, ok := jsonscan.Index(r.s.Number(r.s.Raw())); ok && n > 0 {
		return n
	}
	return profile.None
}

func (r *reader) readPart() *part {
	s := r.s
	p := &part{offset: s.Offset(), end: math.NaN()}
	for s.Object(); s.NextKey(); {
		switch string(s.Key) {
		case "name":
			p.name = s.Text()
		case "type":
			p.kind = s.Text()
		case "unit":
			p.unit = s.Text()
		case "startValue":
			if !s.Null() {
				p.start = s.Float()
			}
		case "endValue":
			p.end = s.Float()
		case "weights":
			p.weights = s.Floats(nil)
		case "samples":
			var stacks profile.Growing[int32]
			for s.Array(); s.More(); {
				stacks.Add(r.readStack())
			}
			p.stacks = stacks.Take()
		case "events":
			var frames profile.Growing[int32]
			var times profile.Growing[float64]
			for s.Array(); s.More(); {
				frame, at := r.readEvent()
				frames.Add(frame)
				times.Add(at)
			}
			p.frames, p.times = frames.Take(), times.Take()
		default:
			s.Skip()
		}
	}
	return p
}

func (r *reader) readStack() int32 {
	r.numbers, r.indexes = r.s.Floats(r.numbers[:0]), r.indexes[:0]
	for _, number := range r.numbers {
		if !(number >= 0 && number < math.MaxInt32) || number != float64(int64(number)) {
			r.s.Fail("a stack holds %v, which is not the index of a frame", number)
			break
		}
		r.largest, r.indexes = max(r.largest, int32(number)), append(r.indexes, int32(number))
	}
	return r.path.Stack(r.Builder, r.indexes)
}

func (r *reader) readEvent() (frame int32, at float64) {
	s, kind := r.s, byte(0)
	frame, at = profile.None, math.NaN()
	for s.Object(); s.NextKey(); {
		switch string(s.Key) {
		case "type":
			if text := s.Bytes(); len(text) == 1 {
				kind = text[0]
			}
		case "frame":
			frame = s.Int()
		case "at":
			at = s.Float()
		default:
			s.Skip()
		}
	}
	if frame < 0 || math.IsNaN(at) || (kind != 'O' && kind != 'C') {
		s.Fail(`an event needs the type "O" or "C", a frame and a time`)
	}
	if r.largest = max(r.largest, frame); kind == 'C' {
		return ^frame, at
	}
	return frame, at
}

func (r *reader) addThreads() error {
	origin := math.Inf(1) // the earliest start in ms
	for _, p := range r.parts {
		if unit := sampled.UnitNamed(p.unit); unit.Type == profile.WeightTime {
			origin = min(origin, unit.Convert(p.start))
		}
	}
	trace, traced, strays := calls.NewTrace(r.Builder), false, 0
	for i, p := range r.parts {
		unit, id := sampled.UnitNamed(p.unit), strconv.Itoa(i)
		thread, shift := profile.NewThread(cmp.Or(p.name, "profile "+id), "0", id), unit.Convert(p.start)-origin
		r.Threads = append(r.Threads, thread)
		switch {
		case p.kind == "sampled" && len(p.stacks) == len(p.weights):
			thread.Samples = sampled.Untimed(p.stacks, p.weights, unit)
			for row := 0; unit.Type == profile.WeightTime && shift != 0 && row < len(p.stacks); row++ {
				thread.Samples.Time[row] = profile.RoundTime(thread.Samples.Time[row] + shift)
			}
		case p.kind == "sampled":
			return fault.At(fault.Malformed, p.offset, "profile %q has %d samples and %d weights", p.name, len(p.stacks), len(p.weights))
		case p.kind != "evented":
			return fault.At(fault.Unsupported, p.offset, "profile %q has the type %q; the types are sampled and evented", p.name, p.kind)
		case unit.Type == profile.WeightTime:
			traced = true
			strays += p.replay(trace.Thread(thread), func(at float64) int64 { return nanoseconds(unit.Convert(at-p.start) + shift) })
		default:
			strays += r.addCounted(thread, p, unit)
		}
		*p = part{}
	}
	if traced {
		trace.Finish(calls.Clock{PerMs: 1e6})
	}
	if strays > 0 {
		r.Notices = append(r.Notices, fmt.Sprintf("Left out %d events that close a frame which is not open.", strays))
	}
	return nil
}

func nanoseconds(ms float64) int64 { return int64(math.Floor(max(-1<<61, min(ms*1e6, 1<<61)) + 0.5)) }

// replay returns the number of events that closed nothing. Frames that stay
// open end with the profile.
func (p *part) replay(t *calls.Thread, ticks func(at float64) int64) (strays int) {
	t.Reserve(len(p.frames)/2 + 1)
	for i, frame := range p.frames {
		if frame >= 0 {
			t.Enter(frame, ticks(p.times[i]))
		} else if depth := t.Find(^frame); depth != profile.None {
			t.Unwind(depth, ticks(p.times[i]))
		} else {
			strays++
		}
	}
	if t.Depth() > 0 && !math.IsNaN(p.end) {
		t.Unwind(0, max(ticks(p.end), t.Now()))
	}
	return strays
}

// addCounted is replay for events whose axis is a count or bytes. They are the
// edges of samples, as speedscope exports them, and no calls.
func (r *reader) addCounted(thread *profile.Thread, p *part, unit sampled.Unit) (strays int) {
	var stacks []int32
	var values []float64
	stack, now, open := int32(profile.None), math.Inf(-1), map[int32]int{}
	advance := func(to float64) {
		if to > now && stack != profile.None {
			stacks, values = profile.Push(stacks, stack), profile.Push(values, to-now)
		}
		now = max(now, to)
	}
	for i, frame := range p.frames {
		switch advance(p.times[i]); {
		case frame >= 0:
			stack = r.Stack(stack, frame)
			open[frame]++
		case open[^frame] == 0:
			strays++
		default:
			for closed := int32(profile.None); closed != ^frame; stack = r.Stacks.Prefix[stack] {
				closed = r.Stacks.Frame[stack]
				open[closed]--
			}
		}
	}
	advance(p.end)
	thread.Samples = sampled.Untimed(stacks, values, unit)
	return strays
}
