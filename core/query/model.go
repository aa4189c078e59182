package query

import (
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/transform"
)

// A model is a choice with its figures.
type model struct {
	*explorer
	totals     Totals
	byCategory []float64
	// overlap is what the totals leave out because twin threads both have it.
	overlap Totals
}

func (s *Session) model(c *choice, unit string) (*model, error) {
	key := c.key()
	if m, found := s.models.find(key); found {
		return m, nil
	}
	stacks, err := s.stacks(c)
	if err != nil {
		return nil, err
	}
	weights := s.weights.get(c.weightsKey(), func() transform.Weights { return s.weigh(c, stacks, c.threads...) })
	m := &model{explorer: newExplorer(stacks, &s.ids, rounding(unit), weights), overlap: s.overlap(c, stacks, unit)}
	m.sum(weights.Self, s.bare())
	s.models.add(key, m)
	return m, nil
}

// stacks starts from the longest run of first steps whose result is at hand.
func (s *Session) stacks(c *choice) (stacks *transform.Stacks, err error) {
	ends, all := make([]int, len(c.steps)), []byte(c.baseKey())
	for i, step := range c.steps {
		all = append(all, stepsKey(step)...)
		ends[i] = len(all)
	}
	key, done := string(all), len(c.steps)
	for ; done > 0; done-- {
		if stacks, _ = s.stepped.find(key[:ends[done-1]]); stacks != nil {
			break
		}
	}
	if done == 0 {
		stacks = s.bases.get(c.baseKey(), func() *transform.Stacks {
			used := make([]bool, s.p.Stacks.Len())
			for _, thread := range c.threads {
				if t := s.p.Threads[thread]; c.table == tableCauses {
					transform.MarkStacks(used, t.Markers.Cause)
				} else {
					transform.MarkStacks(used, rowsOf(t, c.table).Stack)
					transform.MarkStacks(used, t.Calls.Stack)
				}
			}
			return s.source().Stacks(used)
		})
	}
	for ; done < len(c.steps); done++ {
		if stacks, err = stacks.Apply(c.steps[done]); err != nil {
			return nil, err
		}
		s.stepped.add(key[:ends[done]], stacks)
	}
	return stacks, nil
}

// weigh returns the figures of some of a choice's threads, before any step.
func (s *Session) weigh(c *choice, stacks *transform.Stacks, threads ...int32) transform.Weights {
	weights := transform.Weights{Self: make([]float64, len(stacks.Prefix))}
	for _, thread := range threads {
		t := s.p.Threads[thread]
		stacks.Weigh(&weights, t, samplesOf(t, c.table, c.span.End), c.times(thread))
	}
	if !c.hideIdle {
		return weights
	}
	idle := idleCategories(s.p)
	for row, category := range stacks.Category {
		if idle[category] {
			if weights.Self[row] = 0; weights.Calls != nil {
				weights.Calls[row] = 0
			}
		}
	}
	return weights
}

func idleCategories(p *profile.Profile) []bool {
	idle := make([]bool, len(p.Meta.Categories))
	for i, category := range p.Meta.Categories {
		idle[i] = category.Color == profile.IdleColor
	}
	return idle
}

func bareFuncs(p *profile.Profile) []bool {
	bare := make([]bool, p.Funcs.Len())
	for fn, resource := range p.Funcs.Resource {
		bare[fn] = resource != none && profile.IsAddressName(p.FuncName(int32(fn)))
	}
	return bare
}

// sum counts a sample in the category that it had before any step: merging a
// wait into its caller does not turn it into work.
func (m *model) sum(self []float64, bare []bool) {
	stacks, p := m.stacks, m.stacks.Profile
	m.byCategory = make([]float64, len(p.Meta.Categories))
	for row, weight := range self {
		target := stacks.Target[row]
		if weight == 0 || target == none {
			continue
		}
		m.byCategory[stacks.Category[row]] += weight
		if fn := stacks.Func[target]; int(fn) < len(bare) && bare[fn] {
			m.totals.Unsymbolized += weight
		}
	}
	for category, idle := range idleCategories(p) {
		if m.totals.Total += m.byCategory[category]; idle {
			m.totals.Idle += m.byCategory[category]
		}
	}
	m.totals.Total -= m.overlap.Total
	m.totals.Idle -= m.overlap.Idle
	m.totals = m.totals.each(m.round)
}

func (t Totals) each(change func(float64) float64) Totals {
	return Totals{change(t.Total), change(t.Idle), change(t.Unsymbolized)}
}

// rounding returns what takes the noise off a sum. Times are whole nanoseconds;
// other weights may be of any size.
func rounding(unit string) func(float64) float64 {
	if unit == unitMs {
		return profile.RoundTime
	}
	return func(sum float64) float64 { return sum }
}
