package calltree

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/profile"
)

// Tree is a call tree or an inverted one. It finds the children of a node when
// they are first asked for.
type Tree struct {
	*Forest
	ids      *IDs
	inverted bool
	// nodes starts with the parent of the roots.
	nodes []Node
	items []item

	// work counts the items that have been sorted into nodes.
	work int
	// These are the scratch space of expand. group is by function, and zero
	// between calls.
	group  []int32
	loose  []item
	groups []Node
	boxes  []Box
}

// An item is a row that a node stands for. In an inverted tree it has come up
// from a leaf, and it is the leaf's figures that count.
type item struct{ row, leaf int32 }

// Node is one path of functions.
type Node struct {
	Entry
	Depth       int32
	HasChildren bool

	// The node is drawn from offset to offset+size.
	offset, size float64
	parent       int32
	id           int32 // 0 until it is needed
	// Children are adjacent and heaviest first. firstChild is 0 until then.
	firstChild, children int32
	firstItem, items     int32
}

// NewTree returns the tree of a forest.
func NewTree(f *Forest, ids *IDs, inverted bool) *Tree {
	return &Tree{
		Forest: f, ids: ids, inverted: inverted, group: make([]int32, f.Profile.Funcs.Len()),
		nodes: []Node{{Depth: -1, HasChildren: true, items: 1}}, items: []item{{none, none}},
	}
}

// children returns the range of a node's children in t.nodes.
func (t *Tree) children(node int32) (from, to int32) {
	if n := &t.nodes[node]; n.firstChild == 0 && n.HasChildren {
		t.expand(node)
	}
	n := &t.nodes[node]
	return n.firstChild, n.firstChild + n.children
}

// id needs the id of the node's parent, as all that walk down have it.
func (t *Tree) id(node int32) int32 {
	n := &t.nodes[node]
	if n.id == 0 && node != 0 {
		n.id = t.ids.child(t.nodes[n.parent].id, n.Func)
	}
	return n.id
}

func (t *Tree) expand(node int32) {
	parent := t.nodes[node]
	t.gather(node)
	t.work += len(t.loose)
	t.sumGroups(node == 0)

	// Rows go down the tree only once, but a leaf comes up through many nodes.
	// So in an inverted tree the children take over their parent's items.
	place := parent.firstItem
	if !t.inverted || node == 0 {
		place = int32(len(t.items))
		t.items = profile.Grow(t.items, len(t.loose))[:len(t.items)+len(t.loose)]
	}
	first, offset := int32(len(t.nodes)), parent.offset
	t.nodes = profile.Grow(t.nodes, len(t.groups))
	for _, i := range t.heaviestFirst() {
		child := &t.groups[i]
		child.parent, child.Depth, child.offset, child.firstItem = node, parent.Depth+1, offset, place
		t.group[child.Func] = place
		offset, place = offset+child.size, place+child.items
		t.nodes = append(t.nodes, *child)
	}
	for _, it := range t.loose {
		next := &t.group[t.Func[it.row]]
		t.items[*next] = it
		*next++
	}
	for i := range t.groups {
		t.group[t.groups[i].Func] = 0
	}
	t.nodes[node].firstChild, t.nodes[node].children = first, int32(len(t.groups))
	if node == 0 {
		t.nodes[0].size = offset
	}
}

// gather puts the items of all a node's children in t.loose.
func (t *Tree) gather(node int32) {
	loose, n := t.loose[:0], &t.nodes[node]
	switch items := t.items[n.firstItem:][:n.items]; {
	case !t.inverted:
		for _, it := range items {
			for link := t.child[it.row+1]; link != 0; link = t.sibling[link-1] {
				loose = profile.Push(loose, item{row: link - 1})
			}
		}
	case node == 0:
		traced := t.Traced()
		for row, size := range t.size {
			if row := int32(row); (size > 0 && t.ownSize(row) > 0) || (traced && t.called(row)) {
				loose = profile.Push(loose, item{row, row})
			}
		}
	default:
		for _, it := range items {
			if it.row = t.Prefix[it.row]; it.row != none {
				loose = append(loose, it)
			}
		}
	}
	t.loose = loose
}

// sumGroups makes a node in t.groups for each function in t.loose.
func (t *Tree) sumGroups(roots bool) {
	t.groups = t.groups[:0]
	for _, it := range t.loose {
		fn := t.Func[it.row]
		if t.group[fn] == 0 {
			t.groups = profile.Push(t.groups, Node{Entry: Entry{Func: fn, Category: t.Category[it.row]}})
			t.group[fn] = int32(len(t.groups))
		}
		n, size := &t.groups[t.group[fn]-1], t.size[it.row]
		if t.inverted {
			size = t.ownSize(it.leaf)
			t.add(&n.Sums, it.leaf, false)
			n.HasChildren = n.HasChildren || t.Prefix[it.row] != none
		} else {
			t.add(&n.Sums, it.row, true)
			n.HasChildren = n.HasChildren || t.child[it.row+1] != 0
		}
		n.offerCategory(t.Category[it.row], size)
		n.size += size
		n.items++
	}
	if t.inverted {
		// The weight is that of the leaves, and only a root's own.
		for i := range t.groups {
			if n := &t.groups[i]; roots {
				n.Total = n.Self
			} else {
				n.Total, n.Self = n.Self, [2]float64{}
			}
		}
	}
}

// maxNamedTies bounds the equally heavy siblings that are put in order by name.
const maxNamedTies = 256

func (t *Tree) heaviestFirst() []int32 {
	sizes := make([]float64, len(t.groups))
	for i := range t.groups {
		sizes[i] = t.groups[i].size
	}
	order := Descending(sizes)
	for from, to := 0, 0; from < len(order) && from < maxNamedTies; from = to {
		for to < len(order) && (to == from || sizes[order[to]] == sizes[order[from]]) {
			to++
		}
		if to-from <= maxNamedTies {
			slices.SortFunc(order[from:to], func(a, b int32) int {
				return cmp.Or(strings.Compare(t.Profile.FuncName(t.groups[a].Func), t.Profile.FuncName(t.groups[b].Func)), int(a-b))
			})
		}
	}
	return order
}
