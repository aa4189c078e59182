package transform

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/tracefold/tracefold/core/profile"
)

// Span is the time from Start up to, but not including, End.
type Span struct{ Start, End float64 }

// Times is a set of times: ascending spans that do not touch. Time ranges and
// marker filters both come down to one. They choose samples and change no
// stack, so their place among the steps makes no difference.
type Times []Span

// Always returns the set of all times.
func Always() Times { return Times{{math.Inf(-1), math.Inf(1)}} }

// Union returns the times in any of the spans, which it reorders.
func Union(spans []Span) Times {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	var union Times
	for _, span := range spans {
		if last := len(union) - 1; last >= 0 && span.Start <= union[last].End {
			union[last].End = max(union[last].End, span.End)
		} else if span.Start < span.End {
			union = append(union, span)
		}
	}
	return union
}

// Intersect returns the times that are in both sets.
func (t Times) Intersect(other Times) Times {
	var both Times
	for len(t) > 0 && len(other) > 0 {
		if span := (Span{max(t[0].Start, other[0].Start), min(t[0].End, other[0].End)}); span.Start < span.End {
			both = append(both, span)
		}
		if t[0].End < other[0].End {
			t = t[1:]
		} else {
			other = other[1:]
		}
	}
	return both
}

// Complement returns all other times.
func (t Times) Complement() Times {
	gaps, from := make([]Span, 0, len(t)+1), math.Inf(-1)
	for _, span := range t {
		gaps, from = append(gaps, Span{from, span.Start}), span.End
	}
	return Union(append(gaps, Span{from, math.Inf(1)}))
}

// From returns the spans that end after a time.
func (t Times) From(time float64) Times {
	return t[sort.Search(len(t), func(i int) bool { return t[i].End > time }):]
}

// Piece is the samples From up to To, whole, or else one sample cut to Cut.
type Piece struct {
	From, To int
	IsCut    bool
	Cut      Span
}

// maxPiece keeps the loops over a piece short: a WebAssembly engine moves to
// its optimized code only between calls.
const maxPiece = 1 << 14

// Pieces calls visit with the samples that are in the set, in order.
func (t Times) Pieces(samples *profile.Samples, lasting bool, visit func(Piece)) {
	cut := func(i int, span Span) {
		part := Span{max(samples.Time[i], span.Start), min(samples.Time[i]+samples.Weight[i], span.End)}
		if profile.RoundTime(part.End-part.Start) > 0 {
			visit(Piece{i, i + 1, true, part})
		}
	}
	for _, span := range t {
		from, to := sort.SearchFloat64s(samples.Time, span.Start), sort.SearchFloat64s(samples.Time, span.End)
		if lasting && from > 0 {
			cut(from-1, span)
		}
		sticksOut := lasting && to > from && samples.Time[to-1]+samples.Weight[to-1] > span.End
		if sticksOut {
			to--
		}
		for ; from < to; from += maxPiece {
			visit(Piece{From: from, To: min(from+maxPiece, to)})
		}
		if sticksOut {
			cut(to, span)
		}
	}
}

// Calls calls visit with runs of the calls that overlap the set, in order.
func (t Times) Calls(calls *profile.Calls, visit func(from, to int)) {
	next := 0
	for _, span := range t {
		inside, after := sort.SearchFloat64s(calls.Start, span.Start), sort.SearchFloat64s(calls.Start, span.End)
		// A call that starts in a gap reaches the next span if it reaches any.
		for ; next < inside; next += maxPiece {
			reaching(calls.End[:min(next+maxPiece, inside)], next, span.Start, visit)
		}
		for next = inside; next < after; next += maxPiece {
			visit(next, min(next+maxPiece, after))
		}
		next = after
	}
}

//go:noinline
func reaching(ends []float64, from int, time float64, visit func(from, to int)) {
	for i := from; i < len(ends); i++ {
		if ends[i] > time {
			visit(i, i+1)
		}
	}
}
