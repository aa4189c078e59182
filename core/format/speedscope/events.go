package speedscope

import (
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/calls"
	"github.com/tracefold/tracefold/core/format/sampled"
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// eventShape is that of an event whose only numbers are its frame and time.
type eventShape struct {
	*jsonscan.Shape
	frame int // the index of that number
}

func (r *reader) readEvent() (frame int32, at float64) {
	var numbers [2]float64
	closes := r.closed
	for range r.shapes {
		if shape := r.shapes[closes]; shape.Shape != nil && r.s.Match(shape.Shape, numbers[:]) {
			at, r.closed = numbers[1-shape.frame], closes
			return r.frameOfEvent(numbers[shape.frame], at), at
		}
		closes ^= 1
	}
	index, at := r.parseEvent()
	return r.frameOfEvent(index, at), at
}

func (r *reader) parseEvent() (frame, at float64) {
	object, members := r.s.Members()
	frame, at, kind := math.NaN(), math.NaN(), ""
	for i := range members {
		switch m := &members[i]; string(m.Key(object)) {
		case "type":
			kind = profile.AsString(jsonscan.Unquote(m.Value(object)))
		case "frame":
			frame = r.s.Number(m.Value(object))
		case "at":
			at = r.s.Number(m.Value(object))
		}
	}
	if kind != "O" && kind != "C" {
		r.s.Fail(`an event needs the type "O" or "C"`)
	} else if r.closed = profile.Flag(kind == "C"); r.learned < maxShapes {
		if shape := jsonscan.ShapeOf(object, members); len(shape.Keys) == 2 && slices.Contains(shape.Keys, "at") && slices.Contains(shape.Keys, "frame") {
			r.shapes[r.closed] = eventShape{shape, slices.Index(shape.Keys, "frame")}
		}
		r.learned++
	}
	return frame, at
}

// maxShapes ends the learning in a file whose events have no common shape.
const maxShapes = 64

func (r *reader) frameOfEvent(index, at float64) int32 {
	if !(index >= 0 && index < math.MaxInt32 && index == math.Floor(index) && math.Abs(at) <= math.MaxFloat64) {
		r.s.Fail("an event needs the index of a frame and a time")
		return 0
	}
	if r.largest = max(r.largest, int32(index)); r.closed != 0 {
		return ^int32(index)
	}
	return int32(index)
}

// nanoseconds keeps within what the clock can hold, which is 73 years.
func nanoseconds(ms float64) int64 {
	const limit = 1 << 61
	if ns := math.Floor(ms*1e6 + 0.5); math.Abs(ns) < limit {
		return int64(ns)
	}
	return int64(math.Copysign(limit, ms))
}

// replay returns the number of events that closed nothing. Frames that stay
// open end with the profile.
func (p *part) replay(t *calls.Thread, ticks func(at float64) int64) (strays int) {
	t.Reserve(len(p.frames)/2 + 1)
	const piece = 1 << 12 // so that the engine can move to its optimized code on the way
	for i := 0; i < len(p.frames); i += piece {
		strays += replaySome(t, p.frames[i:min(i+piece, len(p.frames))], p.times[i:], ticks)
	}
	if t.Depth() > 0 && !math.IsNaN(p.end) {
		t.Unwind(0, max(ticks(p.end), t.Now()))
	}
	return strays
}

func replaySome(t *calls.Thread, frames []int32, times []float64, ticks func(at float64) int64) (strays int) {
	at, now := math.NaN(), int64(0)
	for i, frame := range frames {
		if times[i] != at {
			at, now = times[i], ticks(times[i])
		}
		if frame >= 0 {
			t.Enter(frame, now)
		} else if depth := t.Depth() - 1; depth >= 0 && t.Frame(depth) == ^frame {
			t.Exit(now)
		} else if depth = t.Find(^frame); depth != profile.None {
			t.Unwind(depth, now)
		} else {
			strays++
		}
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
