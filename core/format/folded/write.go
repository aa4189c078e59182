package folded

import (
	"bufio"
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/sampled"
	"github.com/tracefold/tracefold/core/profile"
)

// Write writes one line for each distinct path of names over all threads, in
// the order of the names. Time is written in whole nanoseconds, since most
// readers drop a line whose weight has a fraction.
func Write(w io.Writer, p *profile.Profile) error {
	tracks := sampled.Tracks(p)
	units := sampled.Units(tracks)
	if len(units) > 1 {
		return fault.New(fault.Mismatch, "folded stacks have one unit, but the threads have %s; choose threads of one unit, or the pprof format", strings.Join(units, " and "))
	}
	t := treeOf(p, tracks)
	frames := int64(0)
	for node, depth := range sampled.Depths(&t.nodes) {
		if t.weights[node] != 0 {
			frames += int64(depth)
		}
	}
	if err := sampled.CheckSpelledOut(frames); err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, 256<<10)
	switch {
	case frames == 0: // an empty file would not open again
		_, _ = out.WriteString(unitComment + "samples\n") // the error comes again from Flush
	case units[0] == profile.WeightBytes:
		_, _ = out.WriteString(unitComment + "bytes\n")
	case units[0] == profile.WeightTime && p.Meta.InTicks():
		_, _ = out.WriteString(unitComment + profile.Ticks + "\n")
	case units[0] == profile.WeightTime:
		_, _ = out.WriteString(unitComment + "nanoseconds\n")
		for node, ms := range t.weights {
			t.weights[node] = math.Round(ms * 1e6)
		}
	}
	return t.write(out)
}

// tree has one node for each distinct path of names as they are written.
type tree struct {
	names   profile.Strings
	nodes   profile.StackTable // whose frames index names
	weights []float64
}

// cleanName writes ":" for ";", as FlameGraph's own tools do, and a space for a
// line end or any other control character.
func cleanName(name string) string {
	name = strings.Map(func(r rune) rune {
		if r == ';' {
			return ':'
		}
		return max(r, ' ')
	}, name)
	return cmp.Or(strings.Trim(name, " "), sampled.Unknown)
}

func treeOf(p *profile.Profile, tracks []sampled.Track) *tree {
	t := new(tree)
	names := make([]int32, p.Funcs.Len())
	for fn := range names {
		names[fn] = t.names.Intern(cleanName(p.FuncName(int32(fn))))
	}
	var index profile.PairIndex
	nodes := make([]int32, p.Stacks.Len())
	for stack, parent := range p.Stacks.Prefix {
		if parent != profile.None {
			parent = nodes[parent]
		}
		name, fresh := names[p.Frames.Func[p.Stacks.Frame[stack]]], int32(t.nodes.Len())
		if nodes[stack] = index.Intern(parent, name, fresh); nodes[stack] == fresh {
			t.nodes.Add(parent, name)
		}
	}
	t.weights = make([]float64, t.nodes.Len())
	for _, totals := range sampled.Totals(p, tracks) {
		for _, total := range totals {
			t.weights[nodes[total.Stack]] += total.Weight
		}
	}
	return t
}

// links returns the first root, and each node's first child and next sibling.
func (t *tree) links() (root int32, child, sibling []int32) {
	order := profile.Identity(t.nodes.Len())
	slices.SortFunc(order, func(a, b int32) int {
		if byParent := t.nodes.Prefix[a] - t.nodes.Prefix[b]; byParent != 0 {
			return int(byParent)
		}
		return strings.Compare(t.names.Get(t.nodes.Frame[a]), t.names.Get(t.nodes.Frame[b]))
	})
	first := slices.Repeat([]int32{profile.None}, len(order)+1) // by parent plus 1
	sibling = make([]int32, len(order))
	for _, node := range slices.Backward(order) {
		parent := t.nodes.Prefix[node] + 1
		sibling[node], first[parent] = first[parent], node
	}
	return first[0], first[1:], sibling
}

func (t *tree) write(out *bufio.Writer) error {
	node, child, sibling := t.links()
	var line []byte
	starts := []int{0} // of each open node's name in line
	for node != profile.None {
		line = append(line[:starts[len(starts)-1]], t.names.Get(t.nodes.Frame[node])...)
		if weight := t.weights[node]; weight != 0 {
			text := strconv.AppendFloat(append(line, ' '), weight, 'f', -1, 64)
			if isComment(text) {
				_ = out.WriteByte(' ') // the error comes again from Write
			}
			if _, err := out.Write(append(text, '\n')); err != nil {
				return err
			}
		}
		if child[node] != profile.None {
			line = append(line, ';')
			node, starts = child[node], append(starts, len(line))
			continue
		}
		for sibling[node] == profile.None && len(starts) > 1 {
			node, starts = t.nodes.Prefix[node], starts[:len(starts)-1]
		}
		node = sibling[node]
	}
	return out.Flush()
}
