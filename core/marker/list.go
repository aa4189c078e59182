package marker

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/message"
	"github.com/tracefold/tracefold/core/profile"
)

// Scope is the part of a profile that a Query is about.
type Scope struct {
	// Threads holds distinct thread indexes.
	Threads []int32
	// Range is on the profile's own clock. Without one, or with an endless
	// one, it is the recording, if the profile says when that began and ended.
	Range *Span
	// Stack returns the function names of a cause stack, root first. It lets the
	// caller apply transforms; without it the stack is as it was recorded.
	Stack func(stack int32) []string
}

// List answers a query. Asking again with the same filters, for another page
// or viewport, does not search again.
func (x *Index) List(scope Scope, q Query) (*Result, error) {
	if q.Rows == nil && q.Summary == nil && q.Chart == nil && q.Marker == nil {
		q.Rows, q.Summary = new(RowsRequest), new(Page)
	}
	if scope.Stack == nil {
		scope.Stack = x.funcNames
	}
	f := filter{threads: scope.Threads, start: math.Inf(-1), end: math.Inf(1), search: q.Search, area: q.Area}
	if scope.Range != nil {
		f.start, f.end = scope.Range.Start, scope.Range.End
	}
	result := new(Result)
	var err error
	if q.Marker != nil {
		if result.Marker, err = x.one(*q.Marker, scope.Stack); err != nil {
			return nil, err
		}
	}
	if q.Chart != nil {
		charted := f
		charted.area = cmp.Or(f.area, chartArea)
		if x.charted, err = x.selectMarkers(x.charted, charted); err != nil {
			return nil, err
		}
		result.Count, result.Outside, result.Chart = x.charted.count, x.charted.outside, x.chart(x.charted, *q.Chart)
	}
	if q.Rows == nil && q.Summary == nil {
		return result, nil
	}
	if x.listed, err = x.selectMarkers(x.listed, f); err != nil {
		return nil, err
	}
	if result.Count, result.Outside = x.listed.count, x.listed.outside; q.Summary != nil {
		names := x.sumUp(x.listed)
		from, to := q.Summary.bounds(len(names))
		result.Summary = &Summary{len(names), slices.Clone(names[from:to])}
	}
	if q.Rows != nil {
		result.Rows, err = x.rows(x.listed, *q.Rows, scope.Stack)
	}
	return result, err
}

func (p Page) bounds(length int) (from, to int) { return message.Window(p.First, p.Count, length) }

func (x *Index) one(id ID, stack func(int32) []string) (*Row, error) {
	if id.Thread >= 0 && int(id.Thread) < len(x.p.Threads) {
		d := x.derive(int(id.Thread))
		if x.joinMessages(d); id.Index >= 0 && int(id.Index) < len(d.flags) && d.flags[id.Index]&hidden == 0 {
			return new(x.describe(d, id.Index, false, stack)), nil
		}
	}
	return nil, fault.New(fault.NotFound, "thread %d has no marker %d", id.Thread, id.Index)
}

func (x *Index) rows(s *selection, request RowsRequest, stack func(int32) []string) ([]Row, error) {
	byDuration := request.Sort == "duration"
	if !byDuration && request.Sort != "" && request.Sort != "start" {
		return nil, fault.New(fault.Usage, `markers sort by "start" or "duration", not by %q`, request.Sort)
	}
	if s.order == nil || s.order.byDuration != byDuration {
		s.order = newOrder(s, byDuration)
	}
	from, to := request.bounds(s.count)
	if request.Reverse {
		from, to = s.count-to, s.count-from
	}
	rows := make([]Row, to-from)
	for i, e := range s.order.window(from, to) {
		rows[i] = x.describe(x.derived[e.id>>32], int32(e.id), request.Brief, stack)
	}
	if request.Reverse {
		slices.Reverse(rows)
	}
	return rows, nil
}

func (x *Index) sumUp(s *selection) []Name {
	if s.names != nil {
		return s.names
	}
	places := make([]int32, x.p.Strings.Len()+int(ownNames)) // plus 1
	for _, p := range s.parts {
		for rows := range slices.Chunk(p.rows, batch) {
			s.names = x.addToNames(s.names, places, p.derived, rows)
		}
	}
	for i := range s.names {
		n := &s.names[i]
		n.Total, n.Min, n.Max = profile.RoundTime(n.Total), profile.RoundTime(n.Min), profile.RoundTime(n.Max)
	}
	profile.SortStable(s.names, func(a, b *Name) int {
		return cmp.Or(cmp.Compare(b.Total, a.Total), b.Count-a.Count, strings.Compare(a.Name, b.Name))
	})
	return s.names
}

func (x *Index) addToNames(names []Name, places []int32, d *derived, rows []int32) []Name {
	for _, row := range rows {
		place := &places[d.name[row]]
		if *place == 0 {
			names = append(names, Name{Name: x.name(d.name[row]), Category: d.category(row)})
			*place = int32(len(names))
		}
		n := &names[*place-1]
		if n.Count++; d.flags[row]&instant != 0 {
			continue
		}
		duration := d.end[row] - d.start[row]
		if n.Intervals == 0 || duration < n.Min {
			n.Min = duration
		}
		if n.Intervals == 0 || duration > n.Max {
			n.Max = duration
		}
		n.Intervals++
		n.Total += duration
	}
	return names
}
