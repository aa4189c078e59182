package query

import (
	"slices"

	"github.com/tracefold/tracefold/core/transform"
)

// overlap returns how much a sum over the choice's threads exceeds the time that
// passed, because twin threads cover the same time. That is busy if either twin is.
func (s *Session) overlap(c *choice, stacks *transform.Stacks, unit string) (excess Totals) {
	if unit != unitMs {
		return excess
	}
	for _, twins := range s.p.Twins(c.threads) {
		var all, busy cover
		for _, thread := range twins {
			s.eachCounted(c, stacks, thread, func(start, weight float64, idle bool) {
				if all.add(start, weight); !idle {
					busy.add(start, weight)
				}
			})
		}
		twice := all.excess()
		excess.Total += twice
		excess.Idle += twice - busy.excess()
	}
	return excess
}

// A cover is the time that some samples take.
type cover struct{ spans []transform.Span }

// add joins a sample to the one before if it can, which leaves few to sort.
func (c *cover) add(start, weight float64) {
	const noise = 1e-7
	if last := len(c.spans) - 1; last >= 0 && max(start-c.spans[last].End, c.spans[last].End-start) < noise {
		c.spans[last].End = start + weight
	} else if weight > 0 {
		c.spans = append(c.spans, transform.Span{Start: start, End: start + weight})
	}
}

func (c *cover) excess() (excess float64) {
	for _, span := range c.spans {
		excess += span.End - span.Start
	}
	for _, span := range transform.Union(slices.Clone(c.spans)) {
		excess -= span.End - span.Start
	}
	return excess
}

// eachCounted visits the samples of a thread that count after the steps. It takes
// time for those only, however many stacks the other threads have.
func (s *Session) eachCounted(c *choice, stacks *transform.Stacks, thread int32, visit func(start, weight float64, idle bool)) {
	t, idle := s.p.Threads[thread], idleCategories(s.p)
	samples := samplesOf(t, c.table, c.span.End)
	c.times(thread).Pieces(samples, t.Lasting(samples), func(piece transform.Piece) {
		for i := piece.From; i < piece.To; i++ {
			if samples.Stack[i] == none {
				continue
			}
			row := stacks.Row[samples.Stack[i]]
			switch isIdle := idle[stacks.Category[row]]; {
			case stacks.Target[row] == none || (c.hideIdle && isIdle):
			case piece.IsCut:
				visit(piece.Cut.Start, piece.Cut.End-piece.Cut.Start, isIdle)
			default:
				visit(samples.Time[i], samples.WeightAt(i), isIdle)
			}
		}
	})
}
