// Package calltree turns weighted stacks into trees, function lists and charts.
// It works on one profile's weights, or on the two sides of a comparison.
package calltree

import (
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/transform"
)

const none = profile.None

// Sums holds figures for each side.
type Sums struct {
	Self, Total, Calls [2]float64
}

// Forest is stacks with their weights. It is not yet a call tree: siblings may
// have one function, and merging them all would cost more than a step does.
type Forest struct {
	*transform.Stacks
	Sides []transform.Weights

	totals [][]float64 // by side and row
	// size is how wide a row is drawn: the magnitudes of all weights below it.
	size []float64
	// The links hold a row plus 1, and leave out rows with no weight or calls
	// below them. child starts with the first root.
	child, sibling []int32
}

// NewForest takes one side or two, with the weights that Stacks.Move gives.
func NewForest(stacks *transform.Stacks, sides ...transform.Weights) *Forest {
	rows := len(stacks.Prefix)
	f := &Forest{Stacks: stacks, Sides: sides, child: make([]int32, rows+1), sibling: make([]int32, rows)}
	for _, side := range sides {
		f.totals = append(f.totals, f.sumUp(slices.Clone(side.Self)))
	}
	if f.size = f.totals[0]; len(sides) > 1 || anyNegative(sides[0].Self) {
		f.size = make([]float64, rows)
		for row := range f.size {
			f.size[row] = f.ownSize(int32(row))
		}
		f.sumUp(f.size)
	}
	f.link()
	return f
}

func anyNegative(weights []float64) bool {
	for _, weight := range weights {
		if weight < 0 {
			return true
		}
	}
	return false
}

func (f *Forest) sumUp(weights []float64) []float64 {
	for row := len(weights) - 1; row >= 0; row-- {
		if prefix := f.Prefix[row]; prefix != none {
			weights[prefix] += weights[row]
		}
	}
	return weights
}

func (f *Forest) link() {
	traced := f.Traced()
	for row := int32(len(f.size)) - 1; row >= 0; row-- {
		if f.size[row] > 0 || (traced && (f.child[row+1] != 0 || f.called(row))) {
			first := &f.child[f.Prefix[row]+1]
			f.sibling[row], *first = *first, row+1
		}
	}
}

// Traced reports whether every side counts calls.
func (f *Forest) Traced() bool {
	return f.Sides[0].Calls != nil && f.Sides[len(f.Sides)-1].Calls != nil
}

func (f *Forest) called(row int32) bool {
	first, last := f.Sides[0].Calls, f.Sides[len(f.Sides)-1].Calls
	return first != nil && last != nil && first[row]+last[row] > 0
}

func (f *Forest) ownSize(row int32) float64 {
	if len(f.Sides) == 1 {
		return math.Abs(f.Sides[0].Self[row])
	}
	return math.Abs(f.Sides[0].Self[row]) + math.Abs(f.Sides[1].Self[row])
}

func (f *Forest) alive(row int32) bool {
	return f.size[row] > 0 || f.child[row+1] != 0 || f.called(row)
}

// add adds a row's own weight and calls to sums, and its total if asked to.
func (f *Forest) add(sums *Sums, row int32, total bool) {
	for i := range f.Sides {
		side := &f.Sides[i]
		sums.Self[i] += side.Self[row]
		if total {
			sums.Total[i] += f.totals[i][row]
		}
		if side.Calls != nil {
			sums.Calls[i] += side.Calls[row]
		}
	}
}

// Depths returns the number of frames in the deepest stack.
func (f *Forest) Depths() (deepest int32) {
	depths := make([]int32, len(f.Prefix)+1)
	for row, prefix := range f.Prefix {
		if depths[row+1] = depths[prefix+1] + 1; depths[row+1] > deepest && f.alive(int32(row)) {
			deepest = depths[row+1]
		}
	}
	return deepest
}

// Entry is a function with its figures.
type Entry struct {
	Sums
	Func, Category int32
	// heaviest is the size of the row that gave the category.
	heaviest float64
}

func (e *Entry) offerCategory(category int32, size float64) {
	if size > e.heaviest {
		e.Category, e.heaviest = category, size
	}
}

// Functions returns the figures of every function.
func (f *Forest) Functions() []Entry { return f.sumBy(f.Func) }

// Callers returns the figures of a function under each of its direct callers.
func (f *Forest) Callers(fn int32) []Entry { return f.sumOfEdges(fn, false) }

// Callees returns the figures of each function when fn calls it directly.
func (f *Forest) Callees(fn int32) []Entry { return f.sumOfEdges(fn, true) }

func (f *Forest) sumOfEdges(fn int32, down bool) []Entry {
	keys := slices.Repeat([]int32{none}, len(f.Prefix))
	for row, prefix := range f.Prefix {
		switch {
		case prefix == none:
		case down && f.Func[prefix] == fn:
			keys[row] = f.Func[row]
		case !down && f.Func[row] == fn:
			keys[row] = f.Func[prefix]
		}
	}
	entries := f.sumBy(keys)
	if !down {
		f.recolor(entries, keys)
	}
	return entries
}

// recolor gives callers their own category in place of their callee's.
func (f *Forest) recolor(callers []Entry, keys []int32) {
	category := map[int32]int32{}
	for row, key := range keys {
		if key != none {
			category[key] = f.Category[f.Prefix[row]]
		}
	}
	for i := range callers {
		callers[i].Category = category[callers[i].Func]
	}
}

// sumBy sums the rows by a function that each stands for, or None. A sample
// counts once in a total, however many of its frames have the key.
func (f *Forest) sumBy(keys []int32) []Entry {
	// Counting first spares the copies of a growing list. entry is an index plus 1.
	slots, count := make([]struct{ entry, open int32 }, f.Profile.Funcs.Len()), int32(0)
	for row, key := range keys {
		if key != none && slots[key].entry == 0 && f.alive(int32(row)) {
			count++
			slots[key].entry = count
		}
	}
	entries := make([]Entry, count)
	for row := f.child[0] - 1; row != none; {
		if key := keys[row]; key != none {
			slot := &slots[key]
			entry := &entries[slot.entry-1]
			if entry.heaviest == 0 {
				entry.Func, entry.Category = key, f.Category[row]
			}
			f.add(&entry.Sums, row, slot.open == 0)
			entry.offerCategory(f.Category[row], f.size[row])
			slot.open++
		}
		next := f.child[row+1]
		for ; next == 0 && row != none; row = f.Prefix[row] {
			if next = f.sibling[row]; keys[row] != none {
				slots[keys[row]].open--
			}
		}
		row = next - 1
	}
	return entries
}

// Paths is a whole call tree: one node for each path of functions. A parent
// precedes its children.
type Paths struct {
	Prefix, Func, Category []int32
	// Node leads from a row of the forest to its node, or to None.
	Node []int32
}

// Paths merges all rows that have weight or calls below them.
func (f *Forest) Paths() *Paths {
	p := &Paths{Node: make([]int32, len(f.Prefix))}
	var index profile.PairIndex
	var heaviest []float64
	for row, parent := range f.Prefix {
		if p.Node[row] = none; !f.alive(int32(row)) {
			continue
		}
		if parent != none {
			parent = p.Node[parent]
		}
		node := index.Intern(parent, f.Func[row], int32(len(p.Func)))
		if p.Node[row] = node; int(node) == len(p.Func) {
			p.Prefix, p.Func = profile.Push(p.Prefix, parent), profile.Push(p.Func, f.Func[row])
			p.Category, heaviest = profile.Push(p.Category, f.Category[row]), profile.Push(heaviest, f.size[row])
		} else if f.size[row] > heaviest[node] {
			p.Category[node], heaviest[node] = f.Category[row], f.size[row]
		}
	}
	return p
}

// Sum turns figures by row into figures by node. It keeps nil as it is.
func (p *Paths) Sum(byRow []float64) []float64 {
	if byRow == nil {
		return nil
	}
	sums := make([]float64, len(p.Func))
	for row, node := range p.Node {
		if node != none {
			sums[node] += byRow[row]
		}
	}
	return sums
}

// Row returns the figures of one row alone.
func (f *Forest) Row(row int32) Entry {
	entry := Entry{Func: f.Func[row], Category: f.Category[row]}
	f.add(&entry.Sums, row, true)
	return entry
}
