// Package v8 builds samples from the call trees that V8's profilers write: CPU
// and heap profiles, and the pieces of CPU profiles in trace events.
package v8

import (
	"cmp"
	"math"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// Recording is a call tree with its samples. Times are microseconds.
type Recording struct {
	// Start and End are NaN if the input has none.
	Start, End float64

	frames *Frames
	nodes  []node
	// links holds the edges that name their nodes by id.
	links []link
	// ids holds the node of each sample. Its time is in deltas or in times.
	ids, deltas, times []float64
}

type node struct {
	id, frame int32
	parent    int32   // a row, for a node that is nested in its parent
	self      float64 // hits or bytes
}

type link struct{ parent, child int32 }

// NewRecording returns an empty recording.
func NewRecording(frames *Frames) *Recording {
	return &Recording{Start: math.NaN(), End: math.NaN(), frames: frames}
}

// Read adds the next value: a whole profile, or the args of a trace event that
// hold a piece of one. Pieces must come in their order.
func (r *Recording) Read(s *jsonscan.Scanner) {
	s.Object()
	earlier := len(r.deltas)
	for depth := 1; depth > 0; {
		if !s.NextKey() {
			depth--
		} else if key := string(s.Key); (key == "data" || key == "cpuProfile") && s.Peek() == '{' {
			s.Object()
			depth++
		} else if !s.Null() {
			r.readMember(s, key, earlier)
		}
	}
}

// readMember reads a member of a piece that has earlier deltas before it.
func (r *Recording) readMember(s *jsonscan.Scanner, key string, earlier int) {
	switch key {
	case "nodes":
		for s.Array(); s.More(); {
			r.readTree(s)
		}
	case "head":
		r.readTree(s)
	case "samples":
		for s.Array(); s.More(); {
			if s.Peek() == '{' {
				s.Skip() // an allocation, which its node's selfSize counts already
			} else {
				r.ids = s.Run(r.ids, math.MaxInt)
			}
		}
	case "timeDeltas":
		// Some producers write them twice: in cpuProfile and beside it.
		r.deltas = s.Floats(r.deltas[:earlier])
	case "timestamps":
		r.times = s.Floats(r.times)
	case "startTime":
		r.Start = s.Float()
	case "endTime":
		r.End = s.Float()
	default:
		s.Skip()
	}
}

// openNode is a node whose members are being read.
type openNode struct {
	row, parentID int32
	inChildren    bool
	// firstLink is where the links to its children start. Its id may follow them.
	firstLink int
	// inline is the call frame of an old profile, whose positions count from 1.
	inline callFrame
}

// readTree reads a node, and the nodes that are nested in it.
func (r *Recording) readTree(s *jsonscan.Scanner) {
	open := append(make([]openNode, 0, 2), r.openNode(s, profile.None))
	for len(open) > 0 {
		switch n := &open[len(open)-1]; {
		case n.inChildren:
			if n.inChildren = s.More(); !n.inChildren {
				continue
			}
			if s.Peek() == '{' {
				open = append(open, r.openNode(s, n.row))
			} else {
				r.links = profile.Push(r.links, link{child: s.Int()})
			}
		case s.NextKey():
			r.readNodeMember(s, n)
		default:
			r.closeNode(n)
			if open = open[:len(open)-1]; len(open) > 0 {
				open[len(open)-1].firstLink = len(r.links)
			}
		}
	}
}

func (r *Recording) openNode(s *jsonscan.Scanner, parent int32) openNode {
	s.Object()
	r.nodes = profile.Push(r.nodes, node{id: profile.None, frame: profile.None, parent: parent})
	return openNode{row: int32(len(r.nodes) - 1), parentID: profile.None, firstLink: len(r.links)}
}

func (r *Recording) readNodeMember(s *jsonscan.Scanner, n *openNode) {
	switch row := &r.nodes[n.row]; string(s.Key) {
	case "id":
		row.id = s.Int()
	case "parent":
		n.parentID = s.Int()
	case "callFrame":
		row.frame = r.frames.read(s)
	case "hitCount", "selfSize":
		row.self = s.Float()
	case "children":
		if n.inChildren = !s.Null(); n.inChildren {
			s.Array()
		}
	default:
		if !n.inline.read(s, 1) {
			s.Skip()
		}
	}
}

func (r *Recording) closeNode(n *openNode) {
	row := &r.nodes[n.row]
	if row.frame == profile.None {
		row.frame = r.frames.add(n.inline)
	}
	for i := n.firstLink; i < len(r.links); i++ {
		r.links[i].parent = row.id
	}
	if n.parentID != profile.None {
		r.links = profile.Push(r.links, link{n.parentID, row.id})
	}
}

// tree is the nodes of a recording as stacks.
type tree struct {
	rows   profile.PairIndex // by id
	stacks []int32           // by row
	// flaw describes the first reference that leads nowhere, if any does.
	flaw error
}

// tree gives each node its stack. V8's root is no function, so it is in no
// stack but its own.
func (r *Recording) tree() *tree {
	t := &tree{stacks: make([]int32, len(r.nodes))}
	t.rows.Reserve(len(r.nodes))
	parents := make([]int32, len(r.nodes))
	for row, n := range r.nodes {
		t.rows.Intern(n.id, 0, int32(row))
		parents[row], t.stacks[row] = n.parent, unseen
	}
	for _, l := range r.links {
		parent, child := t.rows.Find(l.parent, 0), t.rows.Find(l.child, 0)
		if parent != profile.None && child != profile.None {
			parents[child] = parent
		} else if t.flaw == nil {
			t.flaw = malformed("node %d is the parent of node %d, but one of them is not in nodes", l.parent, l.child)
		}
	}
	var path []int32
	for row := range int32(len(r.nodes)) {
		for ; row != profile.None && t.stacks[row] == unseen; row = parents[row] {
			path, t.stacks[row] = append(path, row), onPath
		}
		if row != profile.None && t.stacks[row] == onPath {
			t.flaw = cmp.Or(t.flaw, malformed("node %d is its own ancestor", r.nodes[row].id))
			parents[path[len(path)-1]] = profile.None
		}
		for ; len(path) > 0; path = path[:len(path)-1] {
			row, prefix := path[len(path)-1], int32(profile.None)
			if parent := parents[row]; parent != profile.None && (parents[parent] != profile.None || !r.frames.isRoot(r.nodes[parent].frame)) {
				prefix = t.stacks[parent]
			}
			t.stacks[row] = r.frames.b.Stack(prefix, r.nodes[row].frame)
		}
	}
	return t
}

// The cells of tree.stacks that are not stacks yet.
const (
	unseen = -2 - iota
	onPath
)
