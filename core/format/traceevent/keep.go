package traceevent

import (
	"math"

	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// limit prepares to load only some threads or times. Names and the first event
// may stand anywhere in the file, so it reads it once without keeping events.
func (r *reader) limit(file input.File, keep input.Keep) error {
	if len(keep.Threads) == 0 && keep.Range == nil {
		return nil
	}
	survey := newReader(file)
	survey.threads.surveying, survey.to = true, math.MinInt64
	if err := survey.readFile(); err != nil {
		return err
	}
	if err := survey.addRecordings(); err != nil {
		return err
	}
	r.threads.surveyed = survey.threads.byID
	for _, t := range survey.threads.list {
		name := survey.threads.nameOf(t)
		// Whether samples get a thread of their own depends on the thread's calls.
		t.dropped = !keep.Thread(t.tid, name) &&
			!keep.Thread(jsThread.rename(t.tid, name)) && !keep.Thread(sampledThread.rename(t.tid, name))
	}
	if first := survey.threads.first(); keep.Range != nil && first != math.MaxInt64 {
		// A nanosecond to spare covers rounding; the exact cut comes afterwards.
		offset := func(ms float64) int64 { return int64(max(-maxSpan*1000, min(ms*1e6, 2*maxSpan*1000))) }
		r.from, r.to = first+offset(keep.Range[0])-1, first+offset(keep.Range[1])+1
	}
	return nil
}

// keeps reports whether an event is wanted.
func (r *reader) keeps(t *thread, start, end int64) bool {
	return !t.dropped && end >= r.from && start <= r.to
}

// skipsEdge reports whether a B or E outside the range can go. One that is
// outside may still belong to a call that reaches in, so they go in pairs: the
// end of a call takes its start with it.
func (r *reader) skipsEdge(t *thread, edge row) bool {
	if edge.end != closing || t.calls.n == 0 || t.shuffled {
		return false
	}
	begin, name := t.calls.at(t.calls.n-1), r.sites.list[edge.site].name
	if begin.end != opening || r.keeps(t, begin.start, edge.start) ||
		(name != profile.None && name != r.sites.list[begin.site].name) {
		return false
	}
	t.calls.n--
	t.edges, t.matched = t.edges-1, true
	return true
}
