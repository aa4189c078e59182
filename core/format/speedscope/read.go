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
	// largest is the largest frame that was referred to.
	largest int32

	// closed is 1 if the latest event closed a frame. It indexes shapes.
	closed  uint8
	shapes  [2]eventShape
	learned int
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
	for _, frame := range r.Stacks.Frame {
		r.largest = max(r.largest, frame)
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
			p.unit = cmp.Or(p.unit, s.Text())
		case "weightUnit":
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
	r.indexes = r.s.Indexes(r.indexes[:0])
	return sampled.Stack(r.Builder, r.indexes)
}

func (r *reader) addThreads() error {
	origin := math.Inf(1) // the earliest start in ms
	for _, p := range r.parts {
		if unit := sampled.AdoptUnit(r.Profile, p.unit); unit.Type == profile.WeightTime {
			origin = min(origin, unit.Convert(p.start))
		}
	}
	trace, traced, strays := calls.NewTrace(r.Builder), false, 0
	for i, p := range r.parts {
		unit, id := sampled.AdoptUnit(r.Profile, p.unit), strconv.Itoa(i)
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
