package traceevent

import (
	"math"

	"github.com/tracefold/tracefold/core/profile"
)

// scaleEvent names the metadata event that holds a thread's scale. Other
// readers pass over it.
const scaleEvent = "thread_weight"

// A scale says how the weights of a thread were drawn as times, so that reading
// the trace gives them back.
type scale struct {
	weightType string
	// nanos is the length of one unit of weight.
	nanos         float64
	traced, ticks bool
}

// scaleOf draws a sample one interval long, and a byte as a microsecond. It
// returns nil for calls in milliseconds, which need no scale.
func scaleOf(p *profile.Profile, t *profile.Thread) *scale {
	s := &scale{t.Samples.WeightType, 1000, t.Calls.Len() > 0, p.Meta.InTicks()}
	switch {
	case t.Samples.Len() == 0 || (s.traced && !s.ticks):
		return nil
	case s.weightType == profile.WeightTime:
		s.nanos = 1e6
	case s.weightType != profile.WeightBytes && p.Meta.Interval > 0:
		s.weightType, s.nanos = profile.WeightSamples, max(1, math.Round(p.Meta.Interval*1e6))
	}
	return s
}

func (s *scale) args() profile.Object {
	var o profile.Object
	o.SetText("weightType", s.weightType)
	o.SetBool("ticks", s.ticks)
	o.SetFloat("nanoseconds", s.nanos)
	o.SetBool("traced", s.traced)
	return o
}

func parseScale(args profile.Object) *scale {
	s := &scale{args.Text("weightType"), args.Float("nanoseconds"), args.Bool("traced"), args.Bool("ticks")}
	if known := s.weightType == profile.WeightSamples || s.weightType == profile.WeightTime || s.weightType == profile.WeightBytes; !known || !(s.nanos >= 1) {
		return nil
	}
	return s
}

// restore turns the times of a thread back into weights.
func (s *scale) restore(p *profile.Profile, t *profile.Thread) {
	if s.ticks {
		p.Meta.SetTicks()
	}
	if s.traced {
		return
	}
	var rows []int32
	for i, stack := range t.Samples.Stack {
		if t.Samples.Weight[i] = math.Round(t.Samples.Weight[i]*1e6) / s.nanos; stack != profile.None {
			rows = profile.Push(rows, int32(i))
		}
	}
	t.Samples.Table("").Pick(rows)
	if t.Samples.WeightType, t.Calls = s.weightType, (profile.Calls{}); s.weightType == profile.WeightSamples {
		p.Meta.Interval = s.nanos / 1e6
	}
}
