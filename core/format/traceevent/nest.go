package traceevent

import (
	"cmp"
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/calls"
	"github.com/tracefold/tracefold/core/profile"
)

// A call that outlasts its caller moves to a new stack when that one ends, so
// n calls that all overlap make n² stacks. Past these limits they are markers.
const (
	maxOverlapping = 1000
	maxMoves       = 1 << 22
)

// nester builds the tree of a thread from its calls, which are sorted by start.
type nester struct {
	*reader
	t     *thread
	out   *calls.Thread
	open  []nestedCall
	tied  []tiedCall
	moves int
}

type nestedCall struct {
	end int64
	// due is the earliest end of this call and of those below it.
	due   int64
	depth int32
	// overlapping counts this call and those below it that outlast a caller.
	overlapping int32
}

type tiedCall struct {
	row
	depth int32
	rank  int64
}

func (n *nester) nest(t *thread, out *calls.Thread) {
	n.t, n.out = t, out
	out.Reserve(t.calls.n)
	for i := 0; i < t.calls.n; {
		i = n.nestRows(i, min(i+batch, t.calls.n))
	}
	n.endCalls(math.MaxInt64, byTime)
	t.calls, t.depths = log{}, nil
}

func (n *nester) nestRows(i, to int) int {
	rows, depths := &n.t.calls, n.t.depths
	for i < to {
		if r := rows.at(i); i+1 == rows.n || rows.at(i+1).start != r.start {
			n.enter(r, depths[i])
			i++
		} else {
			i = n.enterTied(i)
		}
	}
	return i
}

// enterTied enters the calls that start at once, and returns the row after
// them. The longer is the caller; otherwise they keep their order.
func (n *nester) enterTied(i int) int {
	rows, shortest := &n.t.calls, int64(math.MaxInt64)
	n.tied = n.tied[:0]
	for start := rows.at(i).start; i < rows.n && rows.at(i).start == start; i++ {
		call := tiedCall{*rows.at(i), n.t.depths[i], rows.at(i).end}
		// A pair of no length stays behind the calls that the file has before it.
		if call.end > start {
			shortest = min(shortest, call.end)
		} else if call.depth != byTime {
			call.rank = shortest
		}
		n.tied = append(n.tied, call)
	}
	slices.SortStableFunc(n.tied, func(a, b tiedCall) int { return cmp.Compare(b.rank, a.rank) })
	for j := range n.tied {
		n.enter(&n.tied[j].row, n.tied[j].depth)
	}
	return i
}

func (n *nester) enter(r *row, depth int32) {
	if top := len(n.open) - 1; top >= 0 && n.open[top].due <= r.start {
		if r.end == r.start {
			n.endCalls(r.start, depth)
		} else {
			n.endCalls(r.start, byTime)
		}
	}
	call := nestedCall{end: r.end, due: r.end, depth: depth}
	if top := len(n.open) - 1; top >= 0 {
		if call.overlapping = n.open[top].overlapping; n.open[top].due < r.end {
			call.due = n.open[top].due
			if call.overlapping++; call.overlapping > maxOverlapping || n.moves > maxMoves {
				n.tally.overlapping++
				n.t.marks.add(*r)
				return
			}
		}
	}
	if r.payload != profile.None {
		n.t.marks.add(*r)
	}
	n.open = append(n.open, call)
	n.out.Enter(n.sites.frame(r.site), r.start)
}

// endCalls ends the calls that are due by a time. Of those that end just then,
// pairs of less than the given depth stay open.
func (n *nester) endCalls(time int64, depth int32) {
	for top := len(n.open) - 1; top >= 0; top-- {
		call := &n.open[top]
		if call.due > time || (call.due == time && call.depth != byTime && call.depth < depth) {
			return
		}
		if call.end == call.due {
			n.out.Exit(call.end)
			n.open = n.open[:top]
		} else {
			n.endCaller()
		}
	}
}

// endCaller ends the call that is due, under others that outlast it.
func (n *nester) endCaller() {
	depth := len(n.open) - 1
	for due := n.open[depth].due; n.open[depth].end != due; {
		depth--
	}
	n.out.End(depth, n.open[depth].end)
	n.open = slices.Delete(n.open, depth, depth+1)
	n.moves += len(n.open) - depth
	for ; depth < len(n.open); depth++ {
		call := &n.open[depth]
		if call.due, call.overlapping = call.end, 0; depth > 0 {
			below := n.open[depth-1]
			call.due, call.overlapping = min(call.end, below.due), below.overlapping+int32(profile.Flag(below.due < call.end))
		}
	}
}
