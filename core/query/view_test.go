package query

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/marker"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
	"github.com/tracefold/tracefold/core/transform"
)

func TestCallsCountWhileTheirFrameSurvives(t *testing.T) {
	p := traced("main f f ) g ) ) g h ) ) )")
	addMarker(p, p.Threads[0], "Phase", 2.5, 4.5, none)
	addMarker(p, p.Threads[0], "Phase", 8.5, 20, none)
	ranged := func(start, end Number) Selection { return Selection{Range: []Number{start, end}} }
	for _, c := range []struct {
		sel  Selection
		want string
	}{
		{steps(), "f 4/5×2, g 3/4×2, h 1/1×1, main 3/11×1"},
		{steps("merge func=g"), "f 5/5×2, h 1/1×1, main 5/11×1"},
		{steps("collapse func=f"), "f 5/5×1, g 2/3×1, h 1/1×1, main 3/11×1"},
		{steps("collapse-runs func=f"), "f 4/5×2, g 3/4×2, h 1/1×1, main 3/11×1"},
		{steps("collapse-runs regex=^[gh]"), "^[gh] 4/4×0, f 4/5×2, main 3/11×1"},
		{steps("keep-samples func=h"), "g 0/1×1, h 1/1×1, main 0/1×1"},
		{steps("drop-samples func=f"), "g 2/3×1, h 1/1×1, main 3/6×1"},
		{steps("focus func=g"), "g 3/4×2, h 1/1×1"},
		{ranged(2.5, 4), "f 1.5/1.5×2, main 0/1.5×1"},
		{ranged(3, 4.25), "f 1/1.25×1, g 0.25/0.25×1, main 0/1.25×1"},
		{ranged(8.25, 8.5), "g 0/0.25×1, h 0.25/0.25×1, main 0/0.25×1"},
		{steps("keep-samples marker=Phase"), "f 1.5/2×2, g 1.5/2×2, h 0.5/0.5×1, main 1/4.5×1"},
		{steps("drop-samples marker=Phase"), "f 2.5/3×2, g 1.5/2×2, h 0.5/0.5×1, main 2/6.5×1"},
	} {
		s := New(p)
		expect(t, fmt.Sprint(c.sel), functions(t, s, c.sel), c.want)
		expect(t, fmt.Sprint("exported ", c.sel), functions(t, New(mustProfile(t, s, c.sel)), Selection{}), c.want)
	}
}

func TestRangeBoundsFallExactlyOnEvents(t *testing.T) {
	p := profiletest.FromStacks("a", "b", "c")
	p.Threads[0].Samples.Time = []float64{0.1, 0.3, 0.7}
	expect(t, "functions", functions(t, New(p), Selection{Range: []Number{0.2, 0.6}}), "b 1/1")
}

func TestUnknownNamesGetTheNearest(t *testing.T) {
	s := New(inLibrary(profiletest.FromStacks("main malloc"), "libc.so"))
	for text, want := range map[string]string{
		"merge func=maloc":             `did you mean "malloc"`,
		"focus-prefix path=main;mallc": `did you mean "malloc"`,
		"merge resource=libc":          `did you mean "libc.so"`,
		"merge category=other":         `did you mean "Other"`,
	} {
		_, err := s.View(ViewRequest{Selection: steps(text)})
		expectFault(t, err, fault.NotFound, want)
		expect(t, "optional "+text, functions(t, s, steps("?"+text, "merge func=main")), "malloc 1/1")
	}
	for text, want := range map[string]string{
		"marge func=malloc": `did you mean "merge"`,
		"merge fnc=malloc":  `did you mean "func"`,
		"merge type=jss":    `did you mean "js"`,
		"merge marker=GC":   "selector of merge",
		"merge malloc":      "needs a selector",
		"merge search=":     "needs a selector with a value",
		"?merge regex=(":    "missing closing )",
	} {
		_, err := s.Profile(steps(text))
		expectFault(t, err, fault.Usage, want)
	}
	_, err := s.View(ViewRequest{Selection: Selection{Threads: []string{"mian"}}})
	expectFault(t, err, fault.NotFound, `did you mean "main"`)
	_, err = s.View(ViewRequest{Selection: Selection{Range: []Number{2, 1}}})
	expectFault(t, err, fault.Usage, "range")

	expect(t, "a name that a step removed", functions(t, s, steps("merge func=main", "merge func=main")), "malloc 1/1")
	expect(t, "a name that a step made", functions(t, s, steps("collapse-runs resource=libc.so", "focus func=libc.so")), "libc.so 1/1")
	notices := mustView(t, s, ViewRequest{Selection: steps("keep-samples marker=GC")}).Notices
	expect(t, "notices", fmt.Sprint(notices), `[No marker of these threads matches "GC".]`)
}

func TestStepsByIndexTellNamesakesApart(t *testing.T) {
	p := inLibrary(profiletest.FromStacks("main a;b", "main other"), "lib", "other")
	p.Funcs.Name[2] = p.Funcs.Name[1]
	s := New(p)
	for want, step := range map[string]transform.Step{
		"a;b 1/1, main 1/2": {Op: "merge", Func: new(int32(2))},
		"a;b 1/1":           {Op: "focus-prefix", Funcs: []int32{0, 1}},
		"a;b 1/1, a;b 1/1":  {Op: "focus-prefix", Path: []string{"main", "a;b"}},
	} {
		expect(t, step.Op, functions(t, s, Selection{Transforms: []transform.Step{step}}), want)
	}
	_, err := s.Profile(Selection{Transforms: []transform.Step{{Op: "merge", Func: new(int32(3))}}})
	expectFault(t, err, fault.NotFound, "index 3")
}

func TestExportHoldsOnlyWhatIsLeft(t *testing.T) {
	p := profiletest.FromStacks("main secret work", "hidden")
	split(p, 1, "other", "2")
	sel := steps("merge func=secret")
	sel.Threads = []string{"1"}
	out := mustProfile(t, New(p), sel)
	expect(t, "strings", fmt.Sprint(out.Strings.Len(), out.Strings.Find("secret"), out.Strings.Find("hidden")), "2 -1 -1")
	expect(t, "stacks", profiletest.Folded(out), "main;work 1\n")
}

func TestTreeRowsOnDemand(t *testing.T) {
	s := New(profiletest.FromStacks("a b c", "a b c", "a d e", "f"))
	rows := func(sel Selection, request TreeRequest) (*TreeRows, string) {
		tree := mustView(t, s, ViewRequest{Selection: sel, TreeParts: TreeParts{Tree: &request}}).Tree
		var text string
		for _, row := range tree.Rows {
			text += strings.Repeat(".", int(row.Depth)) + row.Name + " "
		}
		return tree, text
	}
	_, text := rows(Selection{}, TreeRequest{Expanded: []int32{-4, 999}})
	expect(t, "closed", text, "a f ")
	heaviest, text := rows(Selection{}, TreeRequest{ExpandHeaviest: true})
	expect(t, "heaviest", text, "a .b ..c .d f ")
	_, text = rows(Selection{Range: []Number{1, 3}}, TreeRequest{Expanded: heaviest.Opened})
	expect(t, "still open in a range", text, "a .b ..c .d ")
	below, text := rows(Selection{}, TreeRequest{Expanded: heaviest.Opened[:1], ExpandAll: &heaviest.Rows[3].Node})
	expect(t, "all below d", text, "a .b .d ..e f ")
	e := below.Rows[3].Node
	revealed, text := rows(Selection{}, TreeRequest{Page: Page{Count: 2}, Reveal: e})
	expect(t, "revealed", fmt.Sprint(text, revealed.First, revealed.Revealed, revealed.Count), ".d ..e 2 3 5")

	path := mustView(t, s, ViewRequest{TreeParts: TreeParts{PathOf: e}}).Path
	expect(t, "path", path[0].Name+path[1].Name+path[2].Name, "ade")
	parts := wholeTree(false)
	parts.Search, parts.Functions = "D", new(FunctionsRequest)
	view := mustView(t, s, ViewRequest{TreeParts: parts})
	expect(t, "search", fmt.Sprint(view.Tree.Count, view.Tree.Rows[0].Match, view.Tree.Rows[1].Match, " ", listed(view.Functions.Rows)), "3 false true d 0/1")
}

func TestFunctionListPages(t *testing.T) {
	s := New(profiletest.FromStacks("m z", "m z", "m b", "m a", "m r r r"))
	for want, request := range map[string]FunctionsRequest{
		"z 2/2, a 1/1, b 1/1, r 1/1, m 0/5": {},
		"b 1/1, r 1/1":                      {Page: Page{First: 2, Count: 2}},
		"m 0/5, z 2/2":                      {Page: Page{Count: 2}, Sort: byTotal},
		"z 2/2, r 1/1":                      {Page: Page{Count: 2}, Sort: byName, Reverse: true},
		"":                                  {Page: Page{First: 9}},
	} {
		expect(t, fmt.Sprint(request), listed(mustView(t, s, ViewRequest{TreeParts: TreeParts{Functions: &request}}).Functions.Rows), want)
	}
}

func boxes(chart *Chart) string {
	var texts []string
	for _, box := range chart.Boxes {
		name := "*"
		if box.Label != none {
			name = chart.Funcs[box.Label].Name
		}
		texts = append(texts, fmt.Sprintf("%s%d:%.4g-%.4g", name, box.Depth, box.Start, box.End))
	}
	return strings.Join(texts, " ")
}

func TestFlameIsCutToTheViewport(t *testing.T) {
	s := New(profiletest.FromStacks(append(slices.Repeat([]string{"a b c"}, 5), "a x", "a y", "a", "d", "d")...))
	for want, parts := range map[string]TreeParts{
		"a0:0-0.8 d0:0.8-1 b1:0-0.5 x1:0.5-0.6 y1:0.6-0.7 c2:0-0.5": {Flame: &Viewport{}},
		"a0:0-0.8 d0:0.8-1 b1:0-0.5 *1:0.5-0.7 c2:0-0.5":            {Flame: &Viewport{Width: 8}},
		"x1:0.5-0.6 y1:0.6-0.7":                                     {Flame: &Viewport{Start: 0.55, End: 0.9, FirstDepth: 1, Depths: 1}},
		"c0:0-0.5 b1:0-0.5 a2:0-0.5":                                {Flame: &Viewport{End: 0.5}, Invert: true},
	} {
		flame := mustView(t, s, ViewRequest{TreeParts: parts}).Flame
		expect(t, "boxes", boxes(flame), want)
		expect(t, "depths", flame.Depths, 3)
	}
}

func TestTimelineShowsGapsAndCutsCalls(t *testing.T) {
	p := profiletest.FromStacks("a b", "a b", "a", "a")
	p.Threads[0].Samples.Time = []float64{100, 101.5, 102, 150}
	expect(t, "sampled", boxes(mustView(t, New(p), ViewRequest{Timeline: new(TimelineRequest)}).Timeline), "a0:0-3 b1:0-2 a0:50-51")
	request := ViewRequest{Selection: Selection{Range: []Number{1.5, 6}}, Timeline: new(TimelineRequest)}
	expect(t, "traced", boxes(mustView(t, New(traced("a b ) b ) ) c )")), request).Timeline), "a0:1.5-5 b1:1.5-2 b1:3-4")
}

// Every call that is wide enough must show with its exact ends, wherever it
// lies among narrow ones, and boxes of one row must not overlap.
func TestTimelineLosesNoWideCall(t *testing.T) {
	var events strings.Builder
	for i := range 300 {
		events.WriteString("outer inner " + strings.Repeat("tiny ) ", i*i%211) + ") ) ")
	}
	p := traced("main " + events.String() + ")")
	s, calls := New(p), p.Threads[0].Calls
	for _, v := range []Viewport{{End: 64000, Width: 500}, {Start: 777, End: 9000, Width: 300}, {Start: 5000, End: 5400, Width: 900, FirstDepth: 2}} {
		chart := mustView(t, s, ViewRequest{Timeline: &TimelineRequest{Viewport: v}}).Timeline
		got, ends, want := map[string]float64{}, map[int32]float64{}, map[string]float64{}
		for _, box := range chart.Boxes {
			if box.Start < ends[box.Depth] {
				t.Fatalf("%+v overlaps the box before it", box)
			}
			if ends[box.Depth] = box.End; box.Label != none {
				got[fmt.Sprint(box.Depth, box.Start, box.End)]++
			}
		}
		for i, start := range calls.Start {
			depth, end := int32(strings.Count(profiletest.Path(p, calls.Stack[i]), ";")), calls.End[i]
			key := fmt.Sprint(depth, start, end)
			if end-start >= float64((v.End-v.Start)/v.Width) && depth >= v.FirstDepth && end > float64(v.Start) && start < float64(v.End) {
				want[key]++
			}
		}
		expectSums(t, fmt.Sprint(v), got, want)
	}
}

func TestTotalsAndCategoriesKeepTheRecordedCategory(t *testing.T) {
	p := inLibrary(profiletest.FromStacks("main poll", "main poll", "main paint 0x1f", "main 0x2e"), "lib", "0x1f")
	categorize(p, "Idle", profile.IdleColor, "poll")
	categorize(p, "Graphics", "green", "paint")
	s := New(p)
	view := mustView(t, s, ViewRequest{Selection: steps("merge func=poll")})
	expect(t, "totals", view.Totals, Totals{Total: 4, Idle: 2, Unsymbolized: 1})
	expect(t, "categories", fmt.Sprint(view.Categories), "[{1 2} {0 1} {2 1}]")
	expect(t, "without idle", mustView(t, s, ViewRequest{Selection: Selection{HideIdle: true}}).Totals, Totals{Total: 2, Unsymbolized: 1})
}

func TestUnlikeUnitsAreNotAdded(t *testing.T) {
	p := profiletest.FromStacks("a", "b")
	other := split(p, 1, "timed", "2")
	other.Samples.Weight, other.Samples.WeightType = []float64{7}, profile.WeightTime
	view := mustView(t, New(p), ViewRequest{})
	expect(t, "view", fmt.Sprint(view.Unit, view.Total, view.Threads, view.LeftOut, len(view.Notices)), "ms7 [1] [0] 1")
}

func TestNativeAllocationTables(t *testing.T) {
	p := profiletest.FromStacks("new a", "new b", "free c", "new d")
	thread := p.Threads[0]
	thread.NativeAllocations, thread.Samples = thread.Samples, profile.Samples{}
	rows := &thread.NativeAllocations
	rows.Weight, rows.MemoryAddress, rows.WeightType = []float64{8, 16, -8, 4}, []float64{1, 2, 1, 1}, profile.WeightBytes
	s := New(p)
	for want, sel := range map[string]Selection{
		"a 8/8, b 16/16, d 4/4, new 0/28": {},
		"c 8/8, free 0/8":                 {Table: TableDeallocations},
		"b 16/16, d 4/4, new 0/20":        {Table: TableRetained},
		"a 8/8, b 16/16, new 0/24":        {Table: TableRetained, Range: []Number{0, 2}},
	} {
		expect(t, sel.Table, functions(t, s, sel), want)
		expect(t, "exported "+sel.Table, functions(t, New(mustProfile(t, s, sel)), Selection{}), want)
	}
}

func TestActivityFollowsCPUUse(t *testing.T) {
	p := profiletest.FromStacks("w", "w", "w", "poll", "w", "w", "w", "w", "w")
	categorize(p, "Idle", profile.IdleColor, "poll")
	p.Meta.Extra.Set("sampleUnits", []byte(`{"threadCPUDelta":"µs"}`))
	split(p, 5, "waiting", "2").Samples.CPUDelta = []float64{0, 0, 500, math.NaN()}
	s := New(p)
	summary := s.Summary()
	expect(t, "summary", fmt.Sprint(summary.Duration, summary.Busiest, summary.Threads[0].Busy, summary.Threads[1].Busy, summary.Threads[1].Weight), "8 0 4 2.5 4")
	activity := mustView(t, s, ViewRequest{Activity: &ActivityRequest{End: 10, Width: 5}}).Activity
	expect(t, "graphs", fmt.Sprint(activity[0].Graphs, activity[1].Graphs), "[{0 [255 128 128 0 0]}] [{0 [0 0 128 64 128]}]")
}

func TestMarkersHaveTheStepsApplied(t *testing.T) {
	p := profiletest.FromStacks("a b c", "a b d")
	addMarker(p, p.Threads[0], "Reflow", 0, 1, 2)
	addMarker(p, split(p, 1, "other", "2"), "Paint", 0, 1, 3)
	request := ViewRequest{Selection: steps("merge func=b"), Markers: &marker.Query{Rows: new(marker.RowsRequest), Marker: &marker.ID{Thread: 1}}}
	request.Threads = []string{"main"}
	markers := mustView(t, New(p), request).Markers
	expect(t, "stacks", fmt.Sprint(markers.Count, markers.Rows[0].Stack, markers.Marker.Stack), "1 [a c] [a d]")
}

func TestCompletions(t *testing.T) {
	s := New(profiletest.FromStacks("main xmalloc Malloc", "main xmalloc"))
	for text, want := range map[string]string{
		"?cut":                    "[{?cut-callees  cut-callees false} {?cut-callers  cut-callers false}]",
		"merge re":                "[{merge resource= resource false} {merge regex= regex false}]",
		"merge func=mal":          "[{merge func=Malloc Malloc true} {merge func=xmalloc xmalloc true}]",
		"merge-node path=main;xm": "[{merge-node path=main;xmalloc xmalloc true}]",
		"merge type=n":            "[{merge type=native native true} {merge type=unaccounted unaccounted true}]",
		"nothing f":               "[]",
	} {
		expect(t, text, fmt.Sprint(mustView(t, s, ViewRequest{TreeParts: TreeParts{Complete: &text}}).Completions), want)
	}
}

func TestShortAndPlainNames(t *testing.T) {
	for name, want := range map[string]string{
		"void std::vector<int, std::allocator<int> >::push_back<int>(int const&) const": "std::vector::push_back",
		"(anonymous namespace)::run(char const*)":                                       "(anonymous namespace)::run",
		"a::operator()(int) const":                                                      "a::operator()",
		"bool operator<(A const&, A const&)":                                            "operator<",
		"bool std::operator< <char>(A const&, A const&)":                                "std::operator<",
		"slices.sort[go.shape.[]int].func1":                                             "slices.sort[...].func1",
		"operator new(unsigned long)":                                                   "operator new",
		"f(int) const::{lambda(int)#1}::operator()(int) const":                          "f::{lambda(int)#1}::operator()",
		"<Vec<T> as Drop>::drop":                                                        "<Vec<T> as Drop>::drop",
		"core::ptr::drop_in_place::<alloc::string::String>":                             "core::ptr::drop_in_place",
		"main.(*Server).run":                                                            "main.(*Server).run",
		"linux:schedule (pre-empted)":                                                   "linux:schedule (pre-empted)",
		"(root)":                                                                        "(root)",
		"a::b<":                                                                         "a::b<",
	} {
		expect(t, name, shortName(name), want)
	}
	for name, want := range map[string]string{
		"work.llvm.1234567": "work", "work.isra.0.constprop.3": "work", "work.cold.1": "work", "a::b::h0123456789abcdef": "a::b",
		"a::b::h0123456789abcdef.llvm.99": "a::b", "f(int) [clone .part.0] [clone .cold]": "f(int)", "f(int) (.llvm.77)": "f(int)",
		"main.func1": "main.func1", "main.func1.2": "main.func1.2", "main.part": "main.part", "a::handle": "a::handle", "f (.js)": "f (.js)",
	} {
		expect(t, name, plainName(name), want)
	}
}

func TestARangeBeforeTheSamplesSaysWhereTheyAre(t *testing.T) {
	p := traced("a )")
	addMarker(p, p.Threads[0], "early", -100, -90, none)
	view := mustView(t, New(p), ViewRequest{Selection: Selection{Range: []Number{0, 50}}})
	expect(t, "notices", fmt.Sprint(view.Notices), "[The range has no samples, which run from 100 to 101 ms.]")
}
