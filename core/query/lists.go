package query

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/calltree"
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/transform"
)

const (
	bySelf  = "self"
	byTotal = "total"
	byCalls = "calls"
	byName  = "name"
)

var sortKeys = []string{bySelf, byTotal, byCalls, byName}

// A ranking is entries in the order of one figure. Ties take comparing names,
// so they are put in order only where a page shows them.
type ranking struct {
	entries []calltree.Entry
	keys    []float64
	order   []int32
	by      string
}

// figure is one side's figure, or the size of the change between two.
func (e *explorer) figure(sides [2]float64) float64 {
	if len(e.sides) == 2 {
		return math.Abs(e.round(sides[1]) - e.round(sides[0]))
	}
	return e.round(sides[0])
}

func (e *explorer) rank(entries []calltree.Entry, by string) *ranking {
	r := &ranking{entries: entries, keys: make([]float64, len(entries)), by: by}
	for i := range entries {
		switch entry := &entries[i]; by {
		case bySelf:
			r.keys[i] = e.figure(entry.Self)
		case byTotal:
			r.keys[i] = e.figure(entry.Total)
		case byCalls:
			r.keys[i] = e.figure(entry.Calls)
		}
	}
	r.order = calltree.Descending(r.keys)
	return r
}

// page returns the indexes of the entries on a page.
func (e *explorer) page(r *ranking, page Page, reverse bool) []int32 {
	from, to := page.window(len(r.order))
	if reverse {
		from, to = len(r.order)-to, len(r.order)-from
	}
	if from == to {
		return nil
	}
	first, last := from, to
	for first > 0 && r.keys[r.order[first-1]] == r.keys[r.order[from]] {
		first--
	}
	for last < len(r.order) && r.keys[r.order[last]] == r.keys[r.order[to-1]] {
		last++
	}
	p := e.stacks.Profile
	slices.SortFunc(r.order[first:last], func(i, j int32) int {
		if r.keys[i] != r.keys[j] {
			return cmp.Compare(r.keys[j], r.keys[i])
		}
		a, b := &r.entries[i], &r.entries[j]
		if r.by != byName && a.Total != b.Total {
			if order := cmp.Or(cmp.Compare(e.figure(b.Total), e.figure(a.Total)), cmp.Compare(b.Total[1], a.Total[1])); order != 0 {
				return order
			}
		}
		return cmp.Or(strings.Compare(p.FuncName(a.Func), p.FuncName(b.Func)), int(i-j))
	})
	rows := slices.Clone(r.order[from:to])
	if reverse {
		slices.Reverse(rows)
	}
	return rows
}

func (e *explorer) rows(r *ranking, page Page, reverse bool) FunctionRows {
	indexes := e.page(r, page, reverse)
	rows := FunctionRows{Count: len(r.order), Rows: make([]Row, len(indexes))}
	for i, index := range indexes {
		rows.Rows[i] = e.row(&r.entries[index])
	}
	return rows
}

func (e *explorer) functionRows(request *FunctionsRequest) *FunctionRows {
	by := cmp.Or(request.Sort, bySelf)
	r := e.lists.get(by+"\n"+e.search, func() *ranking {
		entries := e.functions()
		if e.matches != nil {
			entries = slices.DeleteFunc(slices.Clone(entries), func(entry calltree.Entry) bool { return !e.matches(entry.Func) })
		}
		return e.rank(entries, by)
	})
	return new(e.rows(r, request.Page, request.Reverse))
}

func (e *explorer) neighbors(request *NeighborsRequest) (*Neighbors, error) {
	entry, err := e.findFunction(request)
	if err != nil {
		return nil, err
	}
	return &Neighbors{
		Function: e.row(&entry),
		Callers:  e.rows(e.rank(e.forest().Callers(entry.Func), byTotal), request.Page, false),
		Callees:  e.rows(e.rank(e.forest().Callees(entry.Func), byTotal), request.Page, false),
	}, nil
}

// findFunction takes the heaviest of the functions that have a name. One that
// the selection lacks has figures of 0.
func (e *explorer) findFunction(request *NeighborsRequest) (found calltree.Entry, err error) {
	p := e.stacks.Profile
	name := p.Strings.Find(request.Name)
	found.Category = p.Meta.DefaultCategory()
	if request.Func != nil {
		found.Func, err = e.stacks.FuncAt(*request.Func)
	} else if found.Func = int32(slices.Index(p.Funcs.Name, name)); found.Func == none {
		err = fault.Unknown(fault.NotFound, "function", request.Name, transform.Names(p, transform.KindFunc))
	}
	if err != nil {
		return found, err
	}
	seen := false
	for _, entry := range e.functions() {
		wanted := entry.Func == found.Func || (request.Func == nil && p.Funcs.Name[entry.Func] == name)
		if wanted && (!seen || entry.Total[0] > found.Total[0]) {
			found, seen = entry, true
		}
	}
	return found, nil
}
