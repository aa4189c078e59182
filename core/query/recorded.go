package query

import "github.com/tracefold/tracefold/core/profile"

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
