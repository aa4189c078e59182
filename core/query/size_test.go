package query

import (
	"strconv"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/calltree"
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
	"github.com/tracefold/tracefold/core/transform"
)

// Work that grew with the square of these sizes would not end in hours.

func TestStackOf100000Frames(t *testing.T) {
	const depth = 100_000
	p := profiletest.FromStacks(strings.Repeat("f ", depth))
	samples := &p.Threads[0].Samples
	for stack := range int32(depth - 1) {
		samples.Time, samples.Stack = append(samples.Time, float64(stack+1)), append(samples.Stack, stack)
	}
	s := New(p)
	for _, op := range transform.Operations() {
		step, want := op+" func=f", float64(depth)
		if transform.Kinds(op)[0] == transform.KindPath {
			step = op + " path=" + strings.Repeat("f;", depth/2) + "f"
		}
		switch op {
		case "merge", "cut-callees", "cut-callers", "drop-samples", "drop-self":
			want = 0
		case "focus-prefix", "focus-suffix":
			want = depth / 2
		}
		expect(t, op, mustView(t, s, ViewRequest{Selection: steps(step), TreeParts: TreeParts{Invert: true, Tree: new(TreeRequest)}}).Total, want)
	}
	expect(t, "functions", functions(t, s, Selection{}), "f 100000/100000")
	expect(t, "exported stacks", mustProfile(t, s, steps("merge-node path=f")).Stacks.Len(), depth-1)

	deepest := Viewport{FirstDepth: depth - 10, Start: depth - 20, End: depth}
	request := ViewRequest{TreeParts: wholeTree(false), Timeline: &TimelineRequest{Viewport: deepest}}
	request.Flame = &Viewport{FirstDepth: depth - 10, End: 20.0 / depth}
	view := mustView(t, s, request)
	expect(t, "rows", view.Tree.Count, calltree.MaxOpened+1)
	expect(t, "deepest flame boxes", len(view.Flame.Boxes), 10)
	expect(t, "deepest timeline boxes", len(view.Timeline.Boxes), 9)
	expect(t, "inverted root", mustView(t, s, ViewRequest{TreeParts: wholeTree(true)}).Tree.Rows[0].Total, depth)

	_, err := mustCompare(t, s, s, Selection{}).View(CompareOptions{Paths: &everyRow})
	expectFault(t, err, fault.Limit, "ask for fewer")
}

func TestAMillionSiblings(t *testing.T) {
	const count = 1_000_000
	p := profiletest.FromStacks("main")
	samples := &p.Threads[0].Samples
	samples.Weight = []float64{0}
	for i := range count {
		frame := p.Frames.Add(profile.FrameOf(p.Funcs.Add(profile.FuncNamed(p.Strings.Intern("f" + strconv.Itoa(i))))))
		samples.Time, samples.Stack = append(samples.Time, float64(i)), append(samples.Stack, p.Stacks.Add(0, frame))
		samples.Weight = append(samples.Weight, float64(1+i*7919%count))
	}
	request := ViewRequest{Selection: steps("merge func=main", "drop-self func=f0")}
	request.setDefaults()
	request.Tree.First = count / 2
	view := mustView(t, New(p), request)
	expect(t, "rows", view.Tree.Count, count-1)
	expect(t, "the middle row", view.Tree.Rows[0].Total, count/2)
	expect(t, "the heaviest function", view.Functions.Rows[0].Self, count)
	expect(t, "flame", boxes(view.Flame), "*0:0-1")
}
