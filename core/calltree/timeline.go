package calltree

import (
	"math"
	"slices"
	"sort"

	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/transform"
)

// Timeline lays out one thread's samples in time order. A layout costs what it
// shows, however many samples there are.
//
// Nodes are ranked in depth-first order, so a box lasts as long as the ranks of
// the samples stay within its node's subtree. A pyramid of the least and
// greatest rank in blocks of samples finds where they first leave it.
type Timeline struct {
	// Depths is the number of frames in the deepest stack.
	Depths int32

	paths     *Paths
	ancestors *transform.Ancestors
	ids       *IDs
	id        []int32 // by node, 0 until it is needed
	subtree   []ranks // by node
	ranked    []int32 // the node of each rank

	samples *profile.Samples
	shown   transform.Times
	rankOf  []int32 // by stack plus 1; None if its samples do not show
	pyramid [][]ranks
	scratch []Box
}

// ranks is the range from low to high, both included.
type ranks struct{ low, high int32 }

func (r ranks) within(outer ranks) bool { return r.low >= outer.low && r.high <= outer.high }

const (
	blockBits = 5
	blockSize = 1 << blockBits
)

// NewTimeline shows the samples during some times. Each lasts until the next.
// hidden says which rows' samples, as they were before any step, to leave out.
func NewTimeline(f *Forest, ids *IDs, samples *profile.Samples, shown transform.Times, hidden func(row int32) bool) *Timeline {
	paths := f.Paths()
	t := &Timeline{
		Depths: f.Depths(), paths: paths, ancestors: transform.NewAncestors(paths.Prefix),
		ids: ids, id: make([]int32, len(paths.Func)), samples: samples, shown: shown,
		rankOf: slices.Repeat([]int32{none}, len(f.Stacks.Row)+1),
	}
	t.rank()
	for row, target := range f.Target {
		if target != none && paths.Node[target] != none && !hidden(int32(row)) {
			t.rankOf[f.Origin[row]+1] = t.subtree[paths.Node[target]].low
		}
	}
	level := make([]ranks, (samples.Len()+blockSize-1)/blockSize)
	for i := range level {
		level[i] = t.ranksOf(samples.Stack[i*blockSize : min((i+1)*blockSize, samples.Len())])
	}
	for t.pyramid = append(t.pyramid, level); len(level) > 1; t.pyramid = append(t.pyramid, level) {
		level = joinBlocks(level)
	}
	return t
}

func (t *Timeline) rank() {
	prefix := t.paths.Prefix
	below := make([]int32, len(prefix)+1)
	for node := len(prefix) - 1; node >= 0; node-- {
		below[prefix[node]+1] += below[node+1] + 1
	}
	next := make([]int32, len(prefix)+1)
	t.subtree, t.ranked = make([]ranks, len(prefix)), make([]int32, len(prefix))
	for node, parent := range prefix {
		rank := next[parent+1]
		t.subtree[node], t.ranked[rank] = ranks{rank, rank + below[node+1]}, int32(node)
		next[parent+1], next[node+1] = rank+below[node+1]+1, rank+1
	}
}

//go:noinline
func (t *Timeline) ranksOf(stacks []int32) ranks {
	low, high := int32(math.MaxInt32), int32(none)
	for _, stack := range stacks {
		rank := t.rankOf[stack+1]
		low, high = min(low, rank), max(high, rank)
	}
	return ranks{low, high}
}

func joinBlocks(level []ranks) (joined []ranks) {
	for block := range slices.Chunk(level, blockSize) {
		all := block[0]
		for _, r := range block {
			all = ranks{min(all.low, r.low), max(all.high, r.high)}
		}
		joined = append(joined, all)
	}
	return joined
}

// leave returns the first sample, from i on in a direction of 1 or -1, whose
// rank is outside r. That may be one before the first or one after the last.
func (t *Timeline) leave(i, direction int, r ranks) int {
	stacks, edge := t.samples.Stack, 0
	if direction < 0 {
		edge = -1
	}
	for i >= 0 && i < len(stacks) {
		// Skip the largest block that begins here and stays inside.
		skip := 0
		for level, bits := 0, blockBits; level < len(t.pyramid) && (i-edge)&(1<<bits-1) == 0; level, bits = level+1, bits+blockBits {
			if !t.pyramid[level][i>>bits].within(r) {
				break
			}
			skip = 1 << bits
		}
		if skip == 0 {
			if rank := t.rankOf[stacks[i]+1]; rank < r.low || rank > r.high {
				return i
			}
			skip = 1
		}
		i += skip * direction
	}
	return min(i, len(stacks))
}

// timeOf returns when a sample starts. The one after the last never does.
func (t *Timeline) timeOf(sample int) float64 {
	if sample >= t.samples.Len() {
		return math.Inf(1)
	}
	return t.samples.Time[sample]
}

func (t *Timeline) idOf(node int32) int32 {
	var missing []int32
	id := int32(0)
	for ; node != none && id == 0; node = t.paths.Prefix[node] {
		if id = t.id[node]; id == 0 {
			missing = append(missing, node)
		}
	}
	for _, node := range slices.Backward(missing) {
		id = t.ids.child(id, t.paths.Func[node])
		t.id[node] = id
	}
	return id
}

// Layout returns the boxes in a viewport of absolute times. The next layout
// overwrites them.
func (t *Timeline) Layout(v Viewport) []Box {
	v.Depths = min(v.Depths, max(0, t.Depths-v.FirstDepth))
	t.scratch = v.fit(t.scratch, func(boxes []Box, least float64) []Box {
		s := sweep{boxes: boxes, Timeline: t, Viewport: v, least: least, last: slices.Repeat([]int{none}, int(v.Depths))}
		for time := v.Start; time < v.End && len(s.boxes) <= MaxBoxes; {
			time = max(s.visit(time), math.Nextafter(time, math.Inf(1)))
		}
		return s.boxes
	})
	return slices.DeleteFunc(t.scratch, func(box Box) bool { return box.End <= box.Start })
}

// A sweep goes from left to right: from one change of stack to the next while
// boxes are wide, and a column at a time where they are narrow. No wide box can
// hide between two visits.
type sweep struct {
	*Timeline
	Viewport Viewport
	least    float64
	boxes    []Box
	last     []int // the latest box in each visible row
	path     []int32
}

// visit draws the stack at a time, and returns the next time to look at.
func (s *sweep) visit(time float64) (next float64) {
	spans := s.shown.From(time)
	if len(spans) == 0 {
		return math.Inf(1)
	}
	parent, times := spans[0], s.samples.Time
	if time < parent.Start {
		return parent.Start
	}
	i := sort.Search(len(times), func(i int) bool { return times[i] > time }) - 1
	if i < 0 {
		return s.timeOf(0)
	}
	rank := s.rankOf[s.samples.Stack[i]+1]
	next = min(s.timeOf(s.leave(i, 1, ranks{rank, rank})), parent.End)
	if rank == none {
		return next
	}
	// Columns stay where they are while the user pans.
	column := transform.Span{Start: math.Floor(time/s.least) * s.least}
	column.End = column.Start + s.least
	narrow := false
	for row, node := range s.visiblePath(s.ranked[rank]) {
		if last := s.last[row]; !narrow && last != none && s.boxes[last].Func != none && s.boxes[last].End > time {
			parent = transform.Span{Start: s.boxes[last].Start, End: s.boxes[last].End}
			continue
		}
		box := Box{Entry: Entry{Func: s.paths.Func[node], Category: s.paths.Category[node]}, Depth: s.Viewport.FirstDepth + int32(row)}
		if !narrow {
			box.Start = max(times[s.leave(i, -1, s.subtree[node])+1], parent.Start)
			box.End = min(s.timeOf(s.leave(i, 1, s.subtree[node])), parent.End)
			narrow = box.End-box.Start < s.least
		}
		if narrow {
			box.Func, box.Start, box.End = none, max(column.Start, parent.Start), column.End
			if row > 0 && s.boxes[s.last[row-1]].Func != none {
				box.End = min(box.End, parent.End)
			}
			next, parent = max(next, box.End), transform.Span{Start: box.Start, End: box.End}
			column.End = box.End
		} else {
			box.ID, parent = s.idOf(node), transform.Span{Start: box.Start, End: box.End}
		}
		s.add(row, box)
	}
	if len(s.path) == 0 {
		// The stack ends above the viewport, and there may be millions like it.
		return max(next, column.End)
	}
	return next
}

// visiblePath returns the ancestors of a node, and itself, in the visible rows.
func (s *sweep) visiblePath(node int32) []int32 {
	first := s.Viewport.FirstDepth
	count := max(0, min(s.ancestors.Depth(node)+1-first, s.Viewport.Depths))
	if s.path = profile.Grow(s.path[:0], int(count))[:count]; count > 0 {
		node = s.ancestors.At(node, first+count-1)
		for row := count - 1; row >= 0; row-- {
			s.path[row], node = node, s.paths.Prefix[node]
		}
	}
	return s.path
}

// minStripe is how many columns of narrow boxes share a colour at least. Finer
// stripes would use up the boxes that labels need.
const minStripe = 8

// add joins a box for narrow ones to a like one before it, and makes such
// boxes give way to wide ones.
func (s *sweep) add(row int, box Box) {
	if s.last[row] != none {
		last := &s.boxes[s.last[row]]
		switch {
		case box.Func != none:
			// The box began after the latest visit, so only the last can be in its way.
			if last.Func == none {
				last.End = min(last.End, box.Start)
			}
		case last.Func == none && box.Start-last.End < s.least/16 && (last.Category == box.Category || last.End-last.Start < minStripe*s.least):
			last.End = box.End
			return
		default:
			box.Start = max(box.Start, last.End)
		}
	}
	s.last[row], s.boxes = len(s.boxes), profile.Push(s.boxes, box)
}
