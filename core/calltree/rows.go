package calltree

import (
	"github.com/tracefold/tracefold/core/profile"
)

const (
	// MaxOpened is the most nodes that one request opens unasked by id.
	MaxOpened = 20_000
	// maxWork stops that sooner in an inverted tree of deep recursion, where
	// each level costs as much as the first.
	maxWork = 10_000_000
	// maxHeaviest is how far down the heaviest path is opened.
	maxHeaviest = 64
)

// Opening says which nodes are open, by id.
type Opening struct {
	Open []int32
	// All opens a node and those below it.
	All *int32
	// Heaviest opens the heaviest path that is not idle.
	Heaviest bool
	// Reveal opens the ancestors of a node.
	Reveal int32
}

// Outline is the rows that show.
type Outline struct {
	tree *Tree
	rows []int32
	open []bool // by id
	// Opened holds the ids that were opened but not listed in Opening.Open.
	Opened []int32
	// Revealed is the row of Opening.Reveal, or None.
	Revealed int
}

// Line is one row of an Outline.
type Line struct {
	Node
	ID, Parent int32
	Open       bool
}

// Outline returns the rows that show when some nodes are open.
func (t *Tree) Outline(opening Opening) *Outline {
	o := &Outline{tree: t, open: make([]bool, len(t.ids.fn)+1), Revealed: none}
	for _, id := range opening.Open {
		if t.ids.has(id) {
			o.open[id] = true
		}
	}
	if t.ids.has(opening.Reveal) {
		for id := t.ids.parent[opening.Reveal-1]; id != 0; id = t.ids.parent[id-1] {
			o.force(id)
		}
	}
	if opening.Heaviest {
		for node := t.busiestChild(0); int(node) < len(t.nodes) && t.nodes[node].HasChildren && t.nodes[node].Depth < maxHeaviest; {
			o.force(t.id(node))
			node = t.busiestChild(node)
		}
	}
	o.walk(opening)
	return o
}

// busiestChild returns the heaviest child that is not idle, or else the heaviest.
func (t *Tree) busiestChild(parent int32) int32 {
	from, to := t.children(parent)
	for node := from; node < to; node++ {
		if t.Profile.Meta.Categories[t.nodes[node].Category].Color != profile.IdleColor {
			return node
		}
	}
	return from
}

func (o *Outline) isOpen(id int32) bool { return int(id) < len(o.open) && o.open[id] }

func (o *Outline) force(id int32) {
	if missing := int(id) + 1 - len(o.open); missing > 0 {
		o.open = profile.Grow(o.open, missing)[:id+1]
	}
	if !o.open[id] {
		o.open[id], o.Opened = true, append(o.Opened, id)
	}
}

func (o *Outline) walk(opening Opening) {
	type level struct {
		next, end int32
		all       bool
	}
	t := o.tree
	from, to := t.children(0)
	levels, workLimit := []level{{from, to, opening.All != nil && *opening.All == 0}}, t.work+maxWork
	for len(levels) > 0 {
		at := &levels[len(levels)-1]
		if at.next == at.end {
			levels = levels[:len(levels)-1]
			continue
		}
		node := at.next
		at.next++
		o.rows = profile.Push(o.rows, node)
		if !t.nodes[node].HasChildren && opening.Reveal == 0 {
			continue
		}
		id := t.id(node)
		if id == opening.Reveal {
			o.Revealed = len(o.rows) - 1
		}
		if !t.nodes[node].HasChildren {
			continue
		}
		all := at.all || (opening.All != nil && *opening.All == id)
		if all && len(o.Opened) < MaxOpened && t.work < workLimit {
			o.force(id)
		}
		if o.isOpen(id) {
			from, to := t.children(node)
			levels = append(levels, level{from, to, all})
		}
	}
}

// Len returns the number of rows.
func (o *Outline) Len() int { return len(o.rows) }

// Line returns one row.
func (o *Outline) Line(i int) Line {
	t := o.tree
	id := t.id(o.rows[i])
	node := t.nodes[o.rows[i]]
	return Line{node, id, t.nodes[node.parent].id, node.HasChildren && o.isOpen(id)}
}
