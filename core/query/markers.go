package query

import (
	"fmt"
	"slices"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/marker"
	"github.com/tracefold/tracefold/core/transform"
)

// filtered is what a choice's marker filters leave.
type filtered struct {
	// times is by thread index. Each thread is filtered by its own markers, so
	// that it has the same samples whichever others are selected with it.
	times   []transform.Times
	notices []string
}

func (s *Session) filter(c *choice) (*filtered, error) {
	key := fmt.Sprint(c.threads, "\n") + stepsKey(c.filters...)
	if f, found := s.filters.find(key); found {
		return f, nil
	}
	f := &filtered{times: slices.Repeat([]transform.Times{transform.Always()}, len(s.p.Threads))}
	for _, step := range c.filters {
		spans, found, err := s.markers.Ranges(c.threads, step.Value)
		if err != nil {
			return nil, err
		}
		if !found {
			notice := fmt.Sprintf("No marker of these threads matches %q.", step.Value)
			if near := fault.Nearest(step.Value, s.markers.Names()); len(near) > 0 {
				notice += fmt.Sprintf(" The nearest name in the profile is %q.", near[0])
			}
			f.notices = append(f.notices, notice)
		}
		for i, thread := range c.threads {
			marked := make(transform.Times, len(spans[i]))
			for j, span := range spans[i] {
				marked[j] = transform.Span(span)
			}
			if marked = transform.Union(marked); step.Op != transform.KeepSamples {
				marked = marked.Complement()
			}
			f.times[thread] = f.times[thread].Intersect(marked)
		}
	}
	s.filters.add(key, f)
	return f, nil
}

// tableCauses stands in a choice for the cause stacks of markers.
const tableCauses = "causes"

// listMarkers gives cause stacks as the steps leave them.
func (s *Session) listMarkers(c choice, q *marker.Query) (*marker.Result, error) {
	scope := marker.Scope{Threads: c.threads, Range: new(marker.Span(c.span))}
	if len(c.steps) > 0 {
		c.table = tableCauses
		stacks, err := s.stacks(&c)
		if err != nil {
			return nil, err
		}
		scope.Stack = func(stack int32) []string {
			if row := stacks.Row[stack]; row != none {
				return stacks.Names(stacks.Target[row])
			}
			// One marker can be asked for in any thread.
			used := make([]bool, len(stacks.Row))
			used[stack] = true
			alone, _ := s.source().Stacks(used).Apply(c.steps...) // these steps have just applied
			return alone.Names(alone.Target[alone.Row[stack]])
		}
	}
	return s.markers.List(scope, *q)
}
