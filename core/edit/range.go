package edit

import (
	"math"
	"slices"
	"sort"

	"github.com/tracefold/tracefold/core/marker"
	"github.com/tracefold/tracefold/core/profile"
)

// Range returns what p recorded from start up to, but not including, end. The
// samples and calls of a traced thread are clipped to the range. A marker that
// overlaps it stays whole, with all the raw rows that it is made of.
func Range(p *profile.Profile, start, end float64) *profile.Profile {
	out, markers := withOwnThreads(p), marker.NewIndex(p)
	for i, t := range out.Threads {
		for _, samples := range t.SampleTables() {
			if t.Lasting(samples) {
				clipSamples(samples, start, end)
			} else {
				samples.Table("").Pick(rowsBetween(samples.Time, start, end))
			}
		}
		clipCalls(&t.Calls, start, end)
		t.Markers.Table().Pick(markers.RawRows(i, start, end))
		t.Extra.Edit("jsTracer", func(events *profile.Object) {
			keepEvents(events, "timestamps", start*microsPerMilli, end*microsPerMilli)
		})
	}
	for _, c := range out.Counters {
		c.Samples.Table().Pick(rowsBetween(c.Samples.Time, start, end))
	}
	editObjects(&out.Extra, "profilerOverhead", func(overhead *profile.Object) bool {
		overhead.Edit("samples", func(samples *profile.Object) { keepEvents(samples, "time", start, end) })
		return true
	})

	// Viewers show the time between these two, however far a marker sticks out.
	first, last := p.Span()
	first = max(start, p.Meta.Extra.FloatOr("profilingStartTime", first))
	last = min(end, p.Meta.Extra.FloatOr("profilingEndTime", last+p.Meta.Interval))
	if first < last {
		out.Meta.Extra.SetFloat("profilingStartTime", first)
		out.Meta.Extra.SetFloat("profilingEndTime", last)
	}
	return out
}

const microsPerMilli = 1000

// rowsBetween returns the rows of ascending times that are in the range.
func rowsBetween(times []float64, start, end float64) []int32 {
	from, to := sort.SearchFloat64s(times, start), sort.SearchFloat64s(times, end)
	rows := make([]int32, max(0, to-from))
	for i := range rows {
		rows[i] = int32(from + i)
	}
	return rows
}

func clipSamples(samples *profile.Samples, start, end float64) {
	rows := rowsBetween(samples.Time, start, end)
	if before := sort.SearchFloat64s(samples.Time, start) - 1; before >= 0 && start < end &&
		profile.RoundTime(samples.Time[before]+samples.Weight[before]-start) > 0 {
		rows = slices.Insert(rows, 0, int32(before))
	}
	if samples.Table("").Pick(rows); len(rows) == 0 {
		return
	}
	// The samples do not overlap, so only the outer two can stick out.
	for _, i := range [...]int{0, len(rows) - 1} {
		if first, last := samples.Time[i], samples.Time[i]+samples.Weight[i]; first < start || last > end {
			samples.Time[i] = max(first, start)
			samples.Weight[i] = profile.RoundTime(min(last, end) - samples.Time[i])
		}
	}
}

func clipCalls(calls *profile.Calls, start, end float64) {
	var rows profile.Growing[int32]
	for i, first := range calls.Start {
		if profile.Overlaps(first, calls.End[i], start, end) {
			rows.Add(int32(i))
		}
	}
	calls.Table().Pick(rows.Take())
	for i := range calls.Start {
		if calls.Start[i] < start {
			calls.Start[i] = start
		}
		if calls.End[i] > end {
			calls.End[i] = end
		}
	}
}

// keepEvents cuts a table that is kept as JSON. Its events may have durations.
func keepEvents(table *profile.Object, timeKey string, start, end float64) {
	times, durations := numbers(table.Get(timeKey)), numbers(table.Get("durations"))
	keep := make([]bool, len(times))
	for i, first := range times {
		last := first
		if i < len(durations) && !math.IsNaN(durations[i]) {
			last += durations[i]
		}
		keep[i] = profile.Overlaps(first, last, start, end)
	}
	keepRows(table, keep)
}
