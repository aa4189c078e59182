package calltree

import (
	"sort"

	"github.com/tracefold/tracefold/core/profile"
)

// MaxBoxes is the most boxes that a layout returns.
const MaxBoxes = 10_000

// Viewport is the visible part of a chart.
type Viewport struct {
	Start, End, Pixels float64
	FirstDepth, Depths int32
}

// Box is one rectangle of a chart. Its Func is None if it stands for several
// that are too narrow to draw. Only a flame graph gives it Sums.
type Box struct {
	Entry
	Start, End float64
	Depth, ID  int32
}

// fit calls layout with ever wider least widths until it stays within MaxBoxes.
// A layout appends to boxes, and may give up once it has more.
func (v Viewport) fit(boxes []Box, layout func(boxes []Box, least float64) []Box) []Box {
	for pixels := min(v.Pixels, MaxBoxes/2); ; pixels /= 1.5 {
		if boxes = layout(boxes[:0], (v.End-v.Start)/pixels); len(boxes) <= MaxBoxes || pixels <= 1 {
			return boxes[:min(len(boxes), MaxBoxes)]
		}
	}
}

// Flame lays the tree out from 0 to 1, heaviest on the left. The next layout
// overwrites the result.
func (t *Tree) Flame(v Viewport) []Box {
	if t.children(0); t.nodes[0].size == 0 {
		return nil
	}
	t.boxes = v.fit(t.boxes, func(boxes []Box, least float64) []Box { return t.flame(boxes, v, least) })
	return t.boxes
}

func (t *Tree) flame(boxes []Box, v Viewport, least float64) []Box {
	whole := t.nodes[0].size
	end := func(node int32) float64 { return (t.nodes[node].offset + t.nodes[node].size) / whole }
	for queue := []int32{0}; len(queue) > 0 && len(boxes) <= MaxBoxes; queue = queue[1:] {
		from, to := t.children(queue[0])
		from += int32(sort.Search(int(to-from), func(i int) bool { return end(from+int32(i)) > v.Start }))
		for node := from; node < to && t.nodes[node].offset/whole < v.End; node++ {
			n := &t.nodes[node]
			box := Box{Entry: n.Entry, Start: n.offset / whole, End: end(node), Depth: n.Depth}
			// Once one sibling is narrow, so are all that follow.
			narrow := n.size/whole < least
			if narrow {
				box.Entry, box.End = Entry{Func: none, Category: n.Category}, end(to-1)
			} else if box.ID = t.id(node); n.Depth+1-v.FirstDepth < v.Depths {
				queue = append(queue, node)
			}
			if n.Depth >= v.FirstDepth && box.End > box.Start {
				boxes = profile.Push(boxes, box)
			}
			if narrow {
				break
			}
		}
	}
	return boxes
}
