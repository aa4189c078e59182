package edit_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/edit"
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format"
	"github.com/tracefold/tracefold/core/format/processed"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/marker"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

func written(t testing.TB, p *profile.Profile) string {
	t.Helper()
	if err := p.Validate(); err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := processed.Write(&out, p); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// edited runs an edit, and checks that its result reads back and its inputs stay as they were.
func edited(t testing.TB, run func() *profile.Profile, inputs ...*profile.Profile) *profile.Profile {
	t.Helper()
	snapshot := func() (text string) {
		for _, p := range inputs {
			text += written(t, p)
			for _, thread := range p.Threads {
				text += fmt.Sprint(thread.Calls, p.Payloads.Len())
			}
		}
		return text
	}
	before, out := snapshot(), run()
	if _, err := processed.Read(input.FromBytes("out", []byte(written(t, out))), input.Options{}); err != nil {
		t.Fatal(err)
	}
	if snapshot() != before {
		t.Fatal("the edit changed its input")
	}
	return out
}

func expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func object(text string) profile.Object { return profile.ParseObject([]byte(text)) }

// markersOf returns the markers of one thread as a user sees them.
func markersOf(t testing.TB, p *profile.Profile, thread int) (lines []string) {
	t.Helper()
	scope := marker.Scope{Threads: []int32{int32(thread)}, Range: &marker.Span{Start: -1e12, End: 1e15}}
	result, err := marker.NewIndex(p).List(scope, marker.Query{Rows: &marker.RowsRequest{Page: marker.Page{Count: -1}}})
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range result.Rows {
		lines = append(lines, fmt.Sprint(row.Name, " ", row.Duration, " ", row.CategoryName, " ", row.Fields, row.Stack))
	}
	return lines
}

func corpus(t *testing.T, test func(*testing.T, *profile.Profile), morePatterns ...string) {
	var paths []string
	for _, pattern := range append(morePatterns, "gecko/*.expected.json.gz", "processed/*.expected.json.gz") {
		paths = append(paths, profiletest.Corpus(t, pattern)...)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			p, _, err := format.Open([]input.File{input.FromBytes(path, profiletest.ReadFile(t, path))}, input.Options{})
			if err != nil {
				t.Fatal(err)
			}
			test(t, p)
		})
	}
}

const flowSchema = `{"name":"Flow","fields":[{"key":"flow","format":"flow-id"},{"key":"at","format":"time"}]}`

// twoProcesses gives each process one of everything, named "kept…" and "dropped…".
func twoProcesses() *profile.Profile {
	b := profile.NewBuilder(profile.New())
	profiletest.AddSchemas(b.Profile, flowSchema)
	for i, name := range []string{"dropped", "kept"} {
		fn := profile.FuncNamed(b.Strings.Intern(name + "Func"))
		fn.Source, fn.Resource = b.File(name+"File"), b.LibraryResource(name+"Resource")
		frame := profile.FrameOf(b.Func(fn))
		frame.Lib = b.Lib(profile.Lib{Name: name + "Lib", DebugName: name + "Lib"})
		frame.Symbol = b.Symbols.Add(frame.Lib, b.Strings.Intern(name+"Symbol"), 0, 1)
		cause := b.Stack(profile.None, b.Frame(profile.FrameOf(b.Func(profile.FuncNamed(b.Strings.Intern(name+"Cause"))))))
		thread := profile.NewThread(name+"Thread", fmt.Sprint(i+1), fmt.Sprint(i+1))
		thread.Samples.Time, thread.Samples.Stack = []float64{0}, []int32{b.Stack(profile.None, b.Frame(frame))}
		profiletest.AddMarkers(b.Profile, thread,
			fmt.Sprintf(`%[1]sMarker 1..2 {"type":"Flow","flow":$(%[1]sFlow),"note":"%[1]sNote","innerWindowID":%d,"cause":{"time":1,"stack":null}}`, name, i+1),
			`stray 3 {"type":"Flow","flow":9999}`)
		thread.Markers.Cause[0] = cause
		b.Threads = append(b.Threads, thread)
		b.Counters = append(b.Counters, &profile.Counter{Name: name + "Counter", PID: thread.PID, MainThread: int32(i),
			Samples: profile.CounterSamples{Time: []float64{0, 5}, Count: []float64{1, 2}}})
	}
	b.Extra = object(`{"pages":[{"innerWindowID":1,"url":"droppedPage"},{"innerWindowID":2,"embedderInnerWindowID":3,"url":"keptPage"},
		{"innerWindowID":3,"url":"keptEmbedder"}],"profilingLog":{"1":{"droppedLog":1},"2":{"keptLog":1}}}`)
	b.Meta.Extra = object(`{"initialSelectedThreads":[1],"initialVisibleThreads":[0]}`)
	return b.Profile
}

func TestAnExportHoldsOnlyWhatItRefersTo(t *testing.T) {
	p := twoProcesses()
	out := edited(t, func() *profile.Profile { return edit.Compact(edit.KeepThreads(p, p.Threads[1:])) }, p)
	text := written(t, out)
	if strings.Contains(text, "dropped") {
		t.Errorf("the other process left something behind:\n%s", text)
	}
	for part := range strings.FieldsSeq("Func File Resource Lib Symbol Cause Thread Marker Flow Note Counter Page Embedder Log") {
		expect(t, "kept"+part, strings.Contains(text, "kept"+part), true)
	}
	expect(t, "markers", markersOf(t, out, 0)[0], markersOf(t, p, 1)[0])
	expect(t, "an index of no string", out.Payloads.Get(1), `{"type":"Flow","flow":null}`)
	expect(t, "thread lists", string(out.Meta.Extra.JSON()), `{"initialSelectedThreads":[0]}`)
}

func TestCompactSharesWhatLosesNothing(t *testing.T) {
	p := twoProcesses()
	out := edited(t, func() *profile.Profile { return edit.Compact(p) }, p)
	if out.Strings != p.Strings || out.Payloads != p.Payloads || &out.Threads[0].Samples.Stack[0] != &p.Threads[0].Samples.Stack[0] {
		t.Error("tables were copied")
	}
}

func TestRange(t *testing.T) {
	p := profiletest.FromStacks("a", "b", "c", "d")
	profiletest.AddMarkers(p, p.Threads[0], "early 0", "long 0..", "in 2", "late 3", "long ..4")
	out := edited(t, func() *profile.Profile { return edit.Compact(edit.Range(p, 1, 3)) }, p)
	expect(t, "samples", profiletest.Folded(out), "b 1\nc 1\n")
	expect(t, "markers", fmt.Sprint(markersOf(t, out, 0)), "[long 4 Other [] [] in 0 Other [] []]")
	expect(t, "meta", string(out.Meta.Extra.JSON()), `{"profilingStartTime":1,"profilingEndTime":3}`)
	p = twoProcesses()
	expect(t, "counter", fmt.Sprint(edit.Range(p, 1, 9).Counters[0].Samples.Count), "[2]")
}

func TestRangeClipsTracedTime(t *testing.T) {
	p := profiletest.FromStacks("a", "a b", "a")
	samples := &p.Threads[0].Samples
	samples.Weight, samples.WeightType = []float64{1, 1, 1}, profile.WeightTime
	p.Threads[0].Calls = profile.Calls{Stack: []int32{0, 1}, Start: []float64{0, 1}, End: []float64{3, 2}}
	for _, c := range []struct {
		start, end float64
		want       string
	}{
		{0.5, 2.25, "a 0.75\na;b 1\n[0 1] [0.5 1] [2.25 2]"}, {1.25, 1.5, "a;b 0.25\n[0 1] [1.25 1.25] [1.5 1.5]"},
		{2, 9, "a 1\n[0] [2] [3]"}, {3, 9, "[] [] []"},
	} {
		out := edited(t, func() *profile.Profile { return edit.Range(p, c.start, c.end) }, p)
		expect(t, fmt.Sprint(c.start, c.end), profiletest.Folded(out)+fmt.Sprint(out.Threads[0].Calls.Stack, out.Threads[0].Calls.Start, out.Threads[0].Calls.End), c.want)
	}
}

func TestMergePutsProfilesOnOneClock(t *testing.T) {
	late, early := profiletest.FromStacks("main a", "main b"), profiletest.FromStacks("x", "main a")
	late.Meta.StartTime, early.Meta.StartTime, early.Meta.Interval = 1100, 1000, 2
	profiletest.AddSchemas(late, flowSchema, `{"name":"T","fields":[{"key":"v","format":"bytes"}]}`, `{"name":"Text","fields":[{"key":"name","format":"string"}]}`)
	profiletest.AddSchemas(early, `{"name":"T","fields":[{"key":"v","format":"duration"}]}`, `{"name":"Text","fields":[{"key":"name","format":"unique-string"}]}`)
	profiletest.AddMarkers(late, late.Threads[0], `f 1 {"type":"Flow","flow":$(id),"at":2}`, `t 1 {"type":"T","v":1}`)
	profiletest.AddMarkers(early, early.Threads[0], `t 1 {"type":"T","v":1}`, `n 1 {"type":"Text","name":$(hello)}`)
	early.Threads[0].Markers.Category[0] = early.Meta.Category("DOM", "blue")
	out := edited(t, func() *profile.Profile { return edit.Merge([]*profile.Profile{late, early}) }, late, early)

	expect(t, "times", fmt.Sprint(out.Meta.StartTime, out.Threads[0].Samples.Time, out.Threads[1].Samples.Time), "1000 [100 101] [0 1]")
	expect(t, "samples", profiletest.Folded(out), "main;a 2\nmain;b 1\nx 1\n")
	expect(t, "shared rows", fmt.Sprint(out.Funcs.Len(), out.Stacks.Len()), "4 4")
	expect(t, "ids", out.Threads[0].PID+" "+out.Threads[1].PID+" "+out.Threads[1].TID, "1 1.1 1.1")
	expect(t, "later markers", fmt.Sprint(markersOf(t, out, 0)), "[f 0 Other [{flow flow id} {at at 102 ms}] [] t 0 Other [{v v 1 B}] []]")
	expect(t, "earlier markers", fmt.Sprint(markersOf(t, out, 1)), "[t 0 DOM [{v v 1 ms}] [] n 0 Other [{name name hello}] []]")
	expect(t, "notices", len(out.Notices), 1)
}

func TestMergeKeepsTheLabelsOfEachInput(t *testing.T) {
	var inputs []*profile.Profile
	for _, key := range []string{"a", "b"} {
		p := profiletest.FromStacks("main")
		profiletest.AddSchemas(p, `{"name":"Args1","tableLabel":"{marker.data.`+key+`}","fields":[{"key":"`+key+`"}]}`)
		profiletest.AddMarkers(p, p.Threads[0], `m 1 {"type":"Args1","`+key+`":"of `+key+`"}`)
		inputs = append(inputs, p)
	}
	result, _ := marker.NewIndex(edit.Merge(inputs)).List(marker.Scope{Threads: []int32{0, 1}}, marker.Query{})
	expect(t, "labels", result.Rows[0].Label+", "+result.Rows[1].Label, "of a, of b")
}

func TestMergeKeepsPagesAndCountersApart(t *testing.T) {
	p := twoProcesses()
	out := edited(t, func() *profile.Profile { return edit.Merge([]*profile.Profile{p, p}) }, p)
	expect(t, "counter", fmt.Sprint(out.Counters[3].MainThread, " ", out.Counters[3].PID), "3 2.1")
	last := edit.Compact(edit.KeepThreads(out, out.Threads[3:]))
	expect(t, "extra", string(last.Extra.JSON()), `{"pages":[{"innerWindowID":5,"embedderInnerWindowID":6,"url":"keptPage"},`+
		`{"innerWindowID":6,"url":"keptEmbedder"}],"profilingLog":{"2.1":{"keptLog":1}}}`)
}

func TestOpenMergesAndChoosesThreads(t *testing.T) {
	file := input.FromBytes("p.json", []byte(written(t, twoProcesses())))
	p, _, err := format.Open([]input.File{file, input.FromBytes("q.json", []byte(written(t, twoProcesses())))}, input.Options{Keep: input.Keep{Threads: []string{"2"}}})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "samples", profiletest.Folded(p), "keptFunc 2\n")
	_, _, err = format.Open([]input.File{file}, input.Options{Keep: input.Keep{Threads: []string{"keptThred"}}})
	if err == nil || fault.From(err, fault.Internal).Code != fault.NotFound {
		t.Errorf("a mistyped thread gave %v", err)
	}
}

func TestEditsKeepTheMeaningOfRealProfiles(t *testing.T) {
	corpus(t, func(t *testing.T, p *profile.Profile) {
		other := twoProcesses()
		other.Meta.Interval = p.Meta.Interval
		other.Threads[0].TID, other.Threads[1].TID, other.Threads[0].PID, other.Threads[1].PID = "a", "b", "a", "b"
		other.Meta.Schemas[0].Fields = other.Meta.Schemas[0].Fields[:1]
		out := edited(t, func() *profile.Profile {
			merged := edit.Merge([]*profile.Profile{other, p})
			return edit.Compact(edit.Range(edit.KeepThreads(merged, merged.Threads[2:]), -1e12, 1e15))
		}, p)
		for i := range p.Threads {
			expect(t, "samples", profiletest.Folded(out, out.Threads[i]), profiletest.Folded(p, p.Threads[i]))
			got, want := markersOf(t, out, i), markersOf(t, p, i)
			expect(t, "markers", len(got), len(want))
			for row := range min(len(got), len(want)) {
				if got[row] != want[row] {
					t.Fatalf("thread %d:\n got %s\nwant %s", i, got[row], want[row])
				}
			}
		}
	})
}

func TestKeepThreadsFollowsThreadsThatLookAlike(t *testing.T) {
	p := profiletest.FromStacks("a")
	p.Threads = append(p.Threads, new(*p.Threads[0]))
	p.Counters = []*profile.Counter{{MainThread: 1}}
	out := edit.KeepThreads(p, []*profile.Thread{new(*p.Threads[0]), new(*p.Threads[1])})
	expect(t, "the counter's thread", out.Counters[0].MainThread, 1)
}
