package query

import (
	"fmt"
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/calltree"
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/marker"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/transform"
)

// View returns the totals of a selection, and the parts that the request names.
func (s *Session) View(request ViewRequest) (*View, error) {
	if request.none() && request.Neighbors == nil && !request.Categories && request.Timeline == nil && request.Activity == nil && request.Markers == nil {
		request.setDefaults()
		request.Categories, request.Markers = true, new(marker.Query)
	}
	c, err := s.choose(&request.Selection)
	if err != nil {
		return nil, err
	}
	selected := *c
	start, end := s.span()
	view := &View{Duration: profile.RoundTime(end - start), Recorded: s.recorded()}
	view.Unit, view.LeftOut = s.splitByUnit(c)
	m, err := s.model(c, view.Unit)
	if err != nil {
		return nil, err
	}
	view.Totals, view.Traced, view.Threads = m.totals, m.traced(), c.threads
	view.Notices = s.notices(c, m, view.Unit, view.LeftOut)

	if err := m.answer(&request.TreeParts, &view.TreeResults); err != nil {
		return nil, err
	}
	if request.Neighbors != nil {
		if view.Neighbors, err = m.neighbors(request.Neighbors); err != nil {
			return nil, err
		}
	}
	if request.Categories {
		for _, category := range calltree.Descending(m.byCategory) {
			if weight := m.round(m.byCategory[category]); weight != 0 {
				view.Categories = append(view.Categories, CategoryWeight{category, weight})
			}
		}
	}
	if request.Timeline != nil {
		if view.Timeline, err = s.timeline(&selected, request.Timeline, m.explorer); err != nil {
			return nil, err
		}
	}
	if request.Activity != nil {
		if view.Activity, err = s.activity(request.Activity); err != nil {
			return nil, err
		}
	}
	if request.Markers != nil {
		if view.Markers, err = s.listMarkers(selected, request.Markers); err != nil {
			return nil, err
		}
	}
	return view, nil
}

func (s *Session) notices(c *choice, m *model, unit string, leftOut []int32) (notices []string) {
	if len(leftOut) > 0 {
		t := s.p.Threads[leftOut[0]]
		notices = append(notices, fmt.Sprintf("Weights in unlike units cannot be added, so threads that are not in %s are left out: %d, such as %q (tid %s) in %s. Select them alone to see them.",
			unit, len(leftOut), t.Name, t.TID, s.unitOf(rowsOf(t, c.table))))
	}
	if m.round(m.overlap.Total) > 0 {
		notices = append(notices, "Some threads have both calls and samples of the same time. The total counts that time once, so the shares of functions add up to more than 100%.")
	}
	if start, end := s.span(); c.span.Start > end || c.span.End <= start {
		notices = append(notices, fmt.Sprintf("The range is outside the profile, which runs from 0 to %v ms.", profile.RoundTime(end-start)))
	} else if first, last := s.sampledSpan(c); m.totals.Total == 0 && first <= last && (c.span.Start > last || c.span.End <= first) {
		notices = append(notices, fmt.Sprintf("The range has no samples, which run from %v to %v ms.", profile.RoundTime(first-start), profile.RoundTime(last-start)))
	}
	return append(notices, c.filtered.notices...)
}

// sampledSpan returns the times of the first and last samples. Markers may lie far outside.
func (s *Session) sampledSpan(c *choice) (first, last float64) {
	first, last = math.Inf(1), math.Inf(-1)
	for _, thread := range c.threads {
		if times := rowsOf(s.p.Threads[thread], c.table).Time; len(times) > 0 {
			first, last = min(first, times[0]), max(last, times[len(times)-1])
		}
	}
	return first, last
}

// timeline describes functions through e, whose steps made up the same ones.
func (s *Session) timeline(selected *choice, request *TimelineRequest, e *explorer) (*Chart, error) {
	c, thread := *selected, s.busiest(selected.threads)
	if request.Thread != nil {
		if thread = *request.Thread; !slices.Contains(c.threads, thread) {
			return nil, fault.New(fault.Usage, "the timeline's thread, at index %d, is not among those selected", thread)
		}
	}
	if thread == none {
		return new(Chart), nil
	}
	c.threads = []int32{thread}
	t := s.p.Threads[thread]
	timeline, found := s.timelines.find(c.key())
	if !found {
		m, err := s.model(&c, s.unitOf(rowsOf(t, c.table)))
		if err != nil {
			return nil, err
		}
		samples, idle := samplesOf(t, c.table, c.span.End), idleCategories(s.p)
		shown := c.times(thread).Intersect(s.sampledTimes(t, samples))
		timeline = calltree.NewTimeline(m.forest(), &s.ids, samples, shown, func(row int32) bool {
			return c.hideIdle && idle[m.stacks.Category[row]]
		})
		s.timelines.add(c.key(), timeline)
	}

	origin, end := s.span()
	if samples := rowsOf(t, c.table); samples.Len() > 0 {
		end = max(end, samples.Time[samples.Len()-1]+s.length(samples, samples.Len()-1))
	}
	first := max(c.span.Start, origin) - origin
	last := max(min(c.span.End, end)-origin, first)
	viewport := request.within(first, last)
	viewport.Start, viewport.End = viewport.Start+origin, viewport.End+origin
	chart := e.chart(timeline.Layout(viewport), false)
	for i := range chart.Boxes {
		box := &chart.Boxes[i]
		box.Start, box.End = profile.RoundTime(box.Start-origin), profile.RoundTime(box.End-origin)
	}
	chart.Start, chart.End, chart.Depths, chart.Thread = profile.RoundTime(first), profile.RoundTime(last), timeline.Depths, &thread
	return chart, nil
}

// length returns the ms that a sample stands for.
func (s *Session) length(samples *profile.Samples, i int) float64 {
	switch s.unitOf(samples) {
	case unitMs, profile.Ticks:
		return math.Abs(samples.WeightAt(i))
	case profile.WeightSamples:
		return math.Abs(samples.WeightAt(i)) * s.p.Meta.Interval
	}
	return s.p.Meta.Interval
}

// maxLate is by how many intervals a sample may be late. After a longer gap the
// thread was not sampled, and its last stack must not seem to go on.
const maxLate = 4

// sampledTimes returns the times that a thread's samples tell about.
func (s *Session) sampledTimes(t *profile.Thread, samples *profile.Samples) (times transform.Times) {
	from := 0
	if t.Lasting(samples) {
		from = samples.Len() - 1
	}
	for first, i := 0, from; i < samples.Len(); i++ {
		end := samples.Time[i] + s.length(samples, i)
		if i+1 == samples.Len() || samples.Time[i+1] > end+maxLate*s.p.Meta.Interval {
			times, first = append(times, transform.Span{Start: samples.Time[first], End: end}), i+1
		}
	}
	return times
}

// recorded returns View.Recorded. Firefox reports markers that began long
// before the profiler did, and a chart that began with them would be empty
// but for its end.
func (s *Session) recorded() []float64 {
	origin, last := s.span()
	start, end := s.p.Meta.Extra.Float("profilingStartTime"), s.p.Meta.Extra.Float("profilingEndTime")
	if !(start < end) {
		return nil
	}
	for _, t := range s.p.Threads {
		for _, samples := range t.SampleTables() {
			if i := samples.Len() - 1; i >= 0 {
				start, end = min(start, samples.Time[0]), max(end, samples.Time[i]+s.length(samples, i))
			}
		}
	}
	if (start <= origin && end >= last) || end <= origin || start >= last {
		return nil
	}
	return []float64{profile.RoundTime(max(start, origin) - origin), profile.RoundTime(end - origin)}
}
