package query

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/tracefold/tracefold/core/calltree"
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/message"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/transform"
)

const (
	defaultPixels = 1000
	defaultDepths = 128
)

// An explorer gives the parts that views and comparisons have in common.
type explorer struct {
	stacks *transform.Stacks
	sides  []transform.Weights // before any step
	ids    *calltree.IDs
	round  func(float64) float64

	forest    func() *calltree.Forest
	functions func() []calltree.Entry
	depths    func() int32
	trees     recent[*calltree.Tree]
	lists     recent[*ranking]

	// matches tests a function for the text in search. It is nil for no text.
	search  string
	matches func(fn int32) bool
}

func newExplorer(stacks *transform.Stacks, ids *calltree.IDs, round func(float64) float64, sides ...transform.Weights) *explorer {
	e := &explorer{stacks: stacks, sides: sides, ids: ids, round: round}
	e.forest = sync.OnceValue(func() *calltree.Forest { return e.forestOf(stacks) })
	e.functions = sync.OnceValue(func() []calltree.Entry { return e.forest().Functions() })
	e.depths = sync.OnceValue(func() int32 { return e.forest().Depths() })
	e.trees.limit = 3
	return e
}

func (e *explorer) forestOf(stacks *transform.Stacks) *calltree.Forest {
	moved := make([]transform.Weights, len(e.sides))
	for i, side := range e.sides {
		moved[i] = stacks.Move(side)
	}
	return calltree.NewForest(stacks, moved...)
}

func (e *explorer) traced() bool {
	return e.sides[0].Calls != nil && e.sides[len(e.sides)-1].Calls != nil
}

// tree returns the tree of the stacks that match a search.
func (e *explorer) tree(inverted bool, search string) (*calltree.Tree, error) {
	key := fmt.Sprint(inverted, "\n", search)
	if tree, found := e.trees.find(key); found {
		return tree, nil
	}
	forest := e.forest
	if search != "" {
		stacks, err := e.stacks.Apply(transform.Step{Op: transform.KeepSamples, Kind: transform.KindSearch, Value: search})
		if err != nil {
			return nil, err
		}
		forest = func() *calltree.Forest { return e.forestOf(stacks) }
	}
	tree := calltree.NewTree(forest(), e.ids, inverted)
	e.trees.add(key, tree)
	return tree, nil
}

func (parts *TreeParts) none() bool {
	return parts.Tree == nil && parts.Functions == nil && parts.Flame == nil && parts.PathOf == 0 && parts.Complete == nil
}

func (parts *TreeParts) setDefaults() {
	parts.Tree, parts.Functions, parts.Flame = new(TreeRequest), new(FunctionsRequest), new(Viewport)
}

func (e *explorer) answer(parts *TreeParts, out *TreeResults) error {
	p := e.stacks.Profile
	if e.search != parts.Search {
		if e.search, e.matches = parts.Search, nil; e.search != "" {
			e.matches = transform.Search(p, e.search)
		}
	}
	for _, category := range p.Meta.Categories {
		out.Palette = append(out.Palette, Category{category.Name, category.Color})
	}
	if parts.Tree != nil {
		tree, err := e.tree(parts.Invert, parts.Search)
		if err != nil {
			return err
		}
		out.Tree = e.treeRows(tree, parts.Tree)
	}
	if request := parts.Functions; request != nil {
		if request.Sort != "" && !slices.Contains(sortKeys, request.Sort) {
			return fault.Unknown(fault.Usage, "column to sort by", request.Sort, slices.Values(sortKeys))
		}
		out.Functions = e.functionRows(request)
	}
	if parts.Flame != nil {
		tree, err := e.tree(parts.Invert, "")
		if err != nil {
			return err
		}
		out.Flame = e.chart(tree.Flame(parts.Flame.within(0, 1)), true)
		out.Flame.End, out.Flame.Depths = 1, e.depths()
	}
	for _, fn := range e.ids.Path(parts.PathOf) {
		if int(fn) >= p.Funcs.Len() {
			return fault.New(fault.NotFound, "node %d has a function that other steps made up", parts.PathOf)
		}
		out.Path = append(out.Path, e.describe(fn))
	}
	if parts.Invert {
		slices.Reverse(out.Path)
	}
	if parts.Complete != nil {
		out.Completions = e.complete(*parts.Complete)
	}
	return nil
}

func (page Page) window(length int) (from, to int) {
	return message.Window(page.First, page.Count, length)
}

func (e *explorer) treeRows(tree *calltree.Tree, request *TreeRequest) *TreeRows {
	outline := tree.Outline(calltree.Opening{
		Open: request.Expanded, All: request.ExpandAll, Heaviest: request.ExpandHeaviest, Reveal: request.Reveal,
	})
	page := request.Page
	from, to := page.window(outline.Len())
	if at := outline.Revealed; at != none && (at < from || at >= to) {
		page.First = at - max(cmp.Or(page.Count, message.DefaultCount), 0)/2
		from, to = page.window(outline.Len())
	}
	rows := &TreeRows{Count: outline.Len(), First: from, Opened: outline.Opened, Revealed: outline.Revealed, Rows: make([]TreeRow, 0, to-from)}
	for i := from; i < to; i++ {
		line := outline.Line(i)
		rows.Rows = append(rows.Rows, TreeRow{e.row(&line.Entry), line.ID, line.Parent, line.Depth, line.HasChildren, line.Open})
	}
	return rows
}

func (e *explorer) describe(fn int32) Func {
	p := e.stacks.Profile
	f := Func{
		Index: fn, Name: p.FuncName(fn), Resource: p.ResourceName(fn), File: p.FileName(fn),
		Line: max(p.Funcs.Line[fn], 0), IsJS: p.Funcs.IsJS[fn] != 0, Match: e.matches != nil && e.matches(fn),
		SharesName: e.stacks.SharesName(fn),
	}
	if short := shortName(f.Name); !f.IsJS && len(short) < len(f.Name) {
		f.ShortName = short
	}
	return f
}

func (e *explorer) weights(sums *calltree.Sums, side int) Weights {
	w := Weights{Self: e.round(sums.Self[side]), Total: e.round(sums.Total[side])}
	if e.traced() {
		w.Calls = new(sums.Calls[side])
	}
	return w
}

func (e *explorer) row(entry *calltree.Entry) Row {
	row := Row{Func: e.describe(entry.Func), Weights: e.weights(&entry.Sums, len(e.sides)-1), Category: entry.Category}
	if len(e.sides) == 2 {
		before := e.weights(&entry.Sums, 0)
		row.Before, row.Change = &before, &Weights{Self: e.round(row.Self - before.Self), Total: e.round(row.Total - before.Total)}
		if row.Calls != nil {
			row.Change.Calls = new(*row.Calls - *before.Calls)
		}
	}
	return row
}

// within fills in the defaults, for a chart that reaches from start to end.
func (v *Viewport) within(start, end float64) calltree.Viewport {
	out := calltree.Viewport{Start: start, End: end, Pixels: defaultPixels, FirstDepth: max(v.FirstDepth, 0), Depths: defaultDepths}
	if width := float64(v.End - v.Start); width > 0 && !math.IsInf(width, 0) {
		out.Start, out.End = float64(v.Start), float64(v.End)
	}
	if v.Width >= 1 {
		out.Pixels = float64(v.Width)
	}
	if v.Depths > 0 {
		out.Depths = min(v.Depths, calltree.MaxBoxes)
	}
	return out
}

func (e *explorer) chart(boxes []calltree.Box, weighed bool) *Chart {
	chart := &Chart{Boxes: make([]Box, len(boxes))}
	var labels profile.PairIndex
	for i := range boxes {
		box, out := &boxes[i], &chart.Boxes[i]
		if *out = (Box{Start: box.Start, End: box.End, Depth: box.Depth, Label: none, Category: box.Category, Node: box.ID}); box.Func == none {
			continue
		}
		if out.Label = labels.Intern(box.Func, 0, int32(len(chart.Funcs))); int(out.Label) == len(chart.Funcs) {
			chart.Funcs = profile.Push(chart.Funcs, e.describe(box.Func))
		}
		if weighed {
			if out.Weights = new(e.weights(&box.Sums, len(e.sides)-1)); len(e.sides) == 2 {
				out.Before = new(e.weights(&box.Sums, 0))
			}
		}
	}
	return chart
}
