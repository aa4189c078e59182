package query

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
	"github.com/tracefold/tracefold/core/transform"
)

var someFuncs = []plainFrame{
	{name: "a", resource: "libx.so"}, {name: "a", resource: "liby.so"}, {name: "Ab", resource: "libx.so", file: "src/Main.c"},
	{name: "b", resource: "https://site.example", file: "main.js", js: true}, {name: "c", js: true},
	{name: "tag"}, {name: "event", relevant: true}, {name: "0x1f"}, {name: "0x2e", resource: "liby.so"},
}

var someValues = map[string][]string{
	"func":     {"a", "Ab", "b", "c", "tag", "event", "0x1f"},
	"resource": {"libx.so", "liby.so", "https://site.example"},
	"category": {"Other", "Layout", "Idle"},
	"type":     {"js", "native", "label", "unaccounted"},
	"search":   {"A", "MAIN", "liby", "nothing"},
	"regex":    {"^[ab]$", "e", "^0x"},
	"marker":   {"Paint", "GC"},
}

type plainSample struct {
	stack        []plainFrame
	time, weight float64
}

var markerTimes = map[string][][2]float64{"Paint": {{3, 12}, {10, 20}, {40, 45}}, "GC": {{15, 42}}}

func pick[T any](r *rand.Rand, choices []T) T { return choices[r.IntN(len(choices))] }

// randomProfile has each stack as a sample, an allocation and a marker's cause.
func randomProfile(r *rand.Rand) (*profile.Profile, []plainSample) {
	b := profile.NewBuilder(profile.New())
	b.Meta.Category("Layout", "purple")
	b.Meta.Category("Idle", profile.IdleColor)
	var funcs []int32
	for _, f := range someFuncs {
		fn := profile.FuncNamed(b.Strings.Intern(f.name))
		if fn.IsJS, fn.RelevantForJS, fn.Source = f.js, f.relevant, b.File(f.file); f.js && f.resource != "" {
			fn.Resource = b.URLResource(f.resource)
		} else if f.resource != "" {
			fn.Resource = b.LibraryResource(f.resource)
		}
		funcs = append(funcs, b.Func(fn))
	}
	t := profile.NewThread("main", "1", "1")
	var samples []plainSample
	var stacks []int32
	for i := range 60 {
		// Each stack goes on from part of the one before, as real ones do.
		sample := plainSample{time: float64(i), weight: float64(1 + r.IntN(3))}
		if stacks = stacks[:r.IntN(len(stacks)+1)]; i > 0 {
			sample.stack = slices.Clone(samples[i-1].stack[:len(stacks)])
		}
		stack, category := int32(none), "Other"
		if n := len(stacks); n > 0 {
			stack, category = stacks[n-1], sample.stack[n-1].category
		}
		for fn := r.IntN(len(funcs)); r.IntN(4) > 0; {
			if r.IntN(3) > 0 {
				fn = r.IntN(len(funcs))
			}
			frame, plain := profile.FrameOf(funcs[fn]), someFuncs[fn]
			if frame.Line = int32(r.IntN(2)); r.IntN(4) == 0 {
				frame.Category, frame.Subcategory = int32(r.IntN(3)), 0
				category = b.Meta.Categories[frame.Category].Name
			}
			stack, plain.category = b.Stack(stack, b.Frame(frame)), category
			stacks, sample.stack = append(stacks, stack), append(sample.stack, plain)
		}
		samples = append(samples, sample)
		t.Samples.Time, t.Samples.Stack = append(t.Samples.Time, sample.time), append(t.Samples.Stack, stack)
		t.Samples.Weight = append(t.Samples.Weight, sample.weight)
		addMarker(b.Profile, t, "cause", sample.time, sample.time, stack)
	}
	t.JSAllocations, t.JSAllocations.WeightType = t.Samples, profile.WeightBytes
	for _, name := range someValues["marker"] {
		for _, span := range markerTimes[name] {
			addMarker(b.Profile, t, name, span[0], span[1], none)
		}
	}
	b.Threads = append(b.Threads, t)
	return b.Profile, samples
}

func randomStep(r *rand.Rand, op, kind string, samples []plainSample) transform.Step {
	step := transform.Step{Op: op, Kind: kind, Value: "a;a"}
	if all := names(pick(r, samples).stack); kind != "path" {
		step.Value = pick(r, someValues[kind])
	} else if n := 1 + r.IntN(3); n <= len(all) && strings.HasSuffix(op, "-suffix") {
		step.Value = strings.Join(all[len(all)-n:], ";")
	} else if n <= len(all) {
		step.Value = strings.Join(all[:n], ";")
	}
	if op == "focus-self" && r.IntN(2) == 0 {
		within := pick(r, transform.Kinds(op))
		step.Within = within + "=" + pick(r, someValues[within])
	}
	return step
}

// plainSelect also returns every stack after the steps, whatever its time.
func plainSelect(samples []plainSample, sel *Selection) (kept []plainSample, causes []string) {
	for _, sample := range samples {
		keep := len(sel.Range) == 0 || (sample.time >= float64(sel.Range[0]) && sample.time < float64(sel.Range[1]))
		if n := len(sample.stack); sel.HideIdle && n > 0 && sample.stack[n-1].category == "Idle" {
			sample.stack = nil
		}
		for _, step := range sel.Transforms {
			if step.Kind != "marker" {
				sample.stack = plainStep(sample.stack, step)
				continue
			}
			during := func(span [2]float64) bool { return sample.time >= span[0] && sample.time < span[1] }
			keep = keep && slices.ContainsFunc(markerTimes[step.Value], during) == (step.Op == "keep-samples")
		}
		if causes = append(causes, strings.Join(names(sample.stack), ";")); keep && len(sample.stack) > 0 {
			kept = append(kept, sample)
		}
	}
	return kept, causes
}

func TestStepsAgreeWithPlainModel(t *testing.T) {
	for seed := range uint64(5) {
		r := rand.New(rand.NewPCG(seed, 4))
		p, samples := randomProfile(r)
		// One session answers them all, so a wrong cache key shows too.
		s, before := New(p), profiletest.Folded(p)
		for _, op := range transform.Operations() {
			for _, kind := range transform.Kinds(op) {
				checkSelection(t, s, samples, Selection{Transforms: []transform.Step{randomStep(r, op, kind, samples)}})
			}
		}
		var chain []transform.Step
		for range 150 {
			op := pick(r, transform.Operations())
			chain = append(chain[:max(0, len(chain)-r.IntN(2)*r.IntN(6))], randomStep(r, op, pick(r, transform.Kinds(op)), samples))
			sel := Selection{Transforms: chain, HideIdle: r.IntN(4) == 0}
			if start := Number(r.IntN(30)); r.IntN(3) == 0 {
				sel.Range = []Number{start, start + Number(r.IntN(40))}
			}
			checkSelection(t, s, samples, sel)
		}
		expect(t, "the session's own profile", profiletest.Folded(p), before)
	}
}

func checkSelection(t *testing.T, s *Session, samples []plainSample, sel Selection) {
	t.Helper()
	kept, causes := plainSelect(samples, &sel)
	what := fmt.Sprintf("%+v: ", sel)
	checkExport(t, what, mustProfile(t, s, sel), kept, causes, len(sel.Range) > 0)

	want := map[string]float64{}
	for _, sample := range kept {
		path := names(sample.stack)
		want["self "+strings.Join(path, ";")] += sample.weight
		seen := map[string]bool{}
		for i, f := range sample.stack {
			want["total "+strings.Join(path[:i+1], ";")] += sample.weight
			inverted := slices.Clone(path[i:])
			slices.Reverse(inverted)
			want["inverted "+strings.Join(inverted, ";")] += sample.weight
			seen[fmt.Sprint("function ", f.name, f.resource, f.file, f.js)] = true
			if i > 0 && f.name == "tag" {
				seen[fmt.Sprint("caller ", path[i-1], sample.stack[i-1].resource, sample.stack[i-1].file, sample.stack[i-1].js)] = true
			}
			if i > 0 && path[i-1] == "tag" {
				seen[fmt.Sprint("callee ", f.name, f.resource, f.file, f.js)] = true
			}
		}
		for key := range seen {
			want[key] += sample.weight
		}
		want["all"] += sample.weight
		want[fmt.Sprint("at ", sample.time, " ", strings.Join(path, ";"))] = 1
	}

	request := ViewRequest{Selection: sel, TreeParts: wholeTree(false), Timeline: new(TimelineRequest), Neighbors: &NeighborsRequest{Name: "tag"}}
	request.Functions = &FunctionsRequest{Page: everyRow}
	view := mustView(t, s, request)
	got := map[string]float64{"all": view.Total}
	treePaths(view.Tree, func(path string, row *TreeRow) {
		got["self "+path] += row.Self
		got["total "+path] += row.Total
	})
	treePaths(mustView(t, s, ViewRequest{Selection: sel, TreeParts: wholeTree(true)}).Tree, func(path string, row *TreeRow) {
		got["inverted "+path] += row.Total
	})
	for kind, rows := range map[string][]Row{"function ": view.Functions.Rows, "caller ": view.Neighbors.Callers.Rows, "callee ": view.Neighbors.Callees.Rows} {
		for _, row := range rows {
			got[fmt.Sprint(kind, row.Name, row.Resource, row.File, row.IsJS)] += row.Total
		}
	}
	for _, sample := range samples {
		if path := stackAt(view.Timeline, sample.time+0.5); path != "" {
			got[fmt.Sprint("at ", sample.time, " ", path)] = 1
		}
	}
	expectSums(t, what+"view", got, want)
}

// stackAt reads the boxes that cover a time.
func stackAt(chart *Chart, time float64) string {
	var path []string
	for _, box := range chart.Boxes {
		if box.Start <= time && time < box.End {
			path = append(path, make([]string, max(0, int(box.Depth)+1-len(path)))...)
			if box.Label == none {
				path[box.Depth] += "*"
			} else {
				path[box.Depth] += chart.Funcs[box.Label].Name
			}
		}
	}
	return strings.Join(path, ";")
}

func checkExport(t *testing.T, what string, p *profile.Profile, kept []plainSample, causes []string, cut bool) {
	t.Helper()
	want := map[string]float64{}
	for _, sample := range kept {
		var text string
		for _, f := range sample.stack {
			text += f.name + "/" + f.resource + "/" + f.category + ";"
		}
		want[text] += sample.weight
	}
	thread, category := p.Threads[0], transform.NewSource(p).Category
	for _, table := range []*profile.Samples{&thread.Samples, &thread.JSAllocations} {
		got := map[string]float64{}
		for i, stack := range table.Stack {
			var text string
			for ; stack != none; stack = p.Stacks.Prefix[stack] {
				fn := p.Frames.Func[p.Stacks.Frame[stack]]
				text = p.FuncName(fn) + "/" + p.ResourceName(fn) + "/" + p.Meta.Categories[category[stack]].Name + ";" + text
			}
			got[text] += table.Weight[i]
		}
		delete(got, "")
		expectSums(t, what+table.WeightType, got, want)
	}
	for i := 0; i < len(causes) && !cut; i++ {
		expect(t, what+"cause", profiletest.Path(p, thread.Markers.Cause[i]), causes[i])
	}
}
