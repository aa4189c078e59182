package query

import (
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/edit"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/transform"
)

// Profile returns the selected part of the profile after the steps, with only
// what it still refers to. An empty selection gives the session's own profile.
// The result may share columns with that, and must not be changed.
//
// A selection that names a table of allocations makes it the samples, which is
// all that most formats hold.
func (s *Session) Profile(sel Selection) (*profile.Profile, error) {
	c, err := s.choose(&sel)
	if err != nil {
		return nil, err
	}
	replace := sel.Table != "" && sel.Table != TableSamples
	if sel.allThreads() && len(c.steps)+len(c.filters)+len(sel.Range) == 0 && !c.hideIdle && !replace {
		return s.p, nil
	}
	threads := make([]*profile.Thread, len(c.threads))
	for i, thread := range c.threads {
		t := *s.p.Threads[thread]
		if replace {
			samples, empty := samplesOf(&t, c.table, c.span.End), profile.Samples{WeightType: profile.WeightBytes}
			t.Samples = profile.Samples{Time: samples.Time, Stack: samples.Stack, Weight: samples.Weight, WeightType: samples.WeightType}
			t.JSAllocations, t.NativeAllocations, t.Calls = empty, empty, profile.Calls{}
		}
		if len(c.filters) > 0 {
			transform.KeepTimes(&t, c.filtered.times[thread])
		}
		threads[i] = &t
	}
	p := edit.KeepThreads(s.p, threads)
	if !math.IsInf(c.span.Start, -1) || !math.IsInf(c.span.End, 1) {
		p = edit.Range(p, c.span.Start, c.span.End)
	}
	if len(c.steps) > 0 || c.hideIdle {
		if p, err = s.rewrite(p, c); err != nil {
			return nil, err
		}
	}
	return edit.Compact(p), nil
}

// rewrite changes the threads of p, which shares the session's tables.
func (s *Session) rewrite(p *profile.Profile, c *choice) (*profile.Profile, error) {
	used := make([]bool, s.p.Stacks.Len())
	for _, t := range p.Threads {
		for _, column := range [][]int32{t.Samples.Stack, t.JSAllocations.Stack, t.NativeAllocations.Stack, t.Markers.Cause, t.Calls.Stack} {
			transform.MarkStacks(used, column)
		}
	}
	stacks := s.source().Stacks(used)
	if c.hideIdle {
		hidden, idle := *stacks, idleCategories(p)
		hidden.Target = slices.Clone(hidden.Target)
		for row, category := range hidden.Category {
			if idle[category] {
				hidden.Target[row] = none
			}
		}
		stacks = &hidden
	}
	stacks, err := stacks.Apply(c.steps...)
	if err != nil {
		return nil, err
	}
	return stacks.Rewrite(p), nil
}
