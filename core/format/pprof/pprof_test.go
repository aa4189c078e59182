package pprof

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	library "github.com/google/pprof/profile"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/formattest"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

var format = formattest.Format{Name: "pprof", Detect: Detect, Read: Read, Write: Write}

// heap returns a profile in which alloc is inlined into work, which main calls.
func heap() *library.Profile {
	m := &library.Mapping{ID: 1, Start: 0x400000, Limit: 0x500000, Offset: 0x1000, File: "/bin/app", BuildID: "abcd"}
	main, work := &library.Function{ID: 1, Name: "main", Filename: "a.cc"}, &library.Function{ID: 2, SystemName: "_Z4worki"}
	alloc := &library.Function{ID: 1 << 40, Name: "alloc[struct { a; b }]"}
	root := &library.Location{ID: 7, Mapping: m, Address: 0x400010, Line: []library.Line{{Function: main, Line: 3}}}
	inlined := &library.Location{ID: 1 << 40, Mapping: m, Address: 0x400020, Line: []library.Line{{Function: alloc, Line: 9}, {Function: work, Line: 5}}}
	bare := &library.Location{ID: 9, Mapping: m, Address: 0x400030}
	return &library.Profile{
		SampleType: []*library.ValueType{{Type: "objects", Unit: "count"}, {Type: "space", Unit: "kilobytes"}, {Type: "delay", Unit: "microseconds"}},
		Mapping:    []*library.Mapping{m}, Function: []*library.Function{main, work, alloc}, Location: []*library.Location{root, inlined, bare},
		Sample: []*library.Sample{
			{Location: []*library.Location{inlined, root}, Value: []int64{1, 2, 1500}, NumLabel: map[string][]int64{"bytes": {64}}},
			{Location: []*library.Location{bare, root}, Value: []int64{3, 0, -250}, Label: map[string][]string{"worker": {"a"}, "job": {"x", "y"}}},
			{Value: []int64{5, 0, 0}},
		},
	}
}

func encode(t *testing.T, p *library.Profile) string {
	var data strings.Builder
	if err := p.WriteUncompressed(&data); err != nil {
		t.Fatal(err)
	}
	return data.String()
}

const inlinedPath = "main;work(int);alloc[struct { a; b }] "

func TestSampleTypes(t *testing.T) {
	source := heap()
	formattest.WantStacks(t, format.Open(t, encode(t, source), ""), profile.WeightTime, "main;0x1030 -0.25", inlinedPath+"1.5")
	source.DefaultSampleType = "space"
	p := format.Open(t, encode(t, source), "")
	formattest.WantStacks(t, p, profile.WeightBytes, inlinedPath+"2048")
	if !slices.Equal(p.Weights, []string{"space", "objects", "delay"}) {
		t.Errorf("the weights are %q", p.Weights)
	}
	formattest.WantStacks(t, format.Open(t, encode(t, source), "objects"), profile.WeightSamples, "[unknown] 5", "main;0x1030 3", inlinedPath+"1")
	format.Refuses(t, encode(t, source), "spaec", fault.NotFound, `did you mean "space"`)
	source.Sample = nil
	formattest.WantStacks(t, format.Open(t, encode(t, source), ""), profile.WeightBytes)
}

func TestFramesKeepTheirPlaces(t *testing.T) {
	p := format.Open(t, encode(t, heap()), "")
	for _, p := range []*profile.Profile{p, format.Open(t, format.Export(t, p), "")} {
		leaf := p.Frames.Row(p.Stacks.Frame[p.Threads[0].Samples.Stack[0]])
		if leaf.InlineDepth != 1 || leaf.Line != 9 || leaf.Address != 0x1020 || p.Libs[leaf.Lib].CodeID != "abcd" || !p.Libs[leaf.Lib].HasFileOffsets() || p.Meta.Symbolicated {
			t.Errorf("the leaf is %+v in %+v", leaf, p.Libs)
		}
		formattest.WantThreads(t, p, "main 0/0", "job=x,y worker=a 0/1")
	}
}

func TestLabelsWithManyValuesAreLeftOut(t *testing.T) {
	source := heap()
	for i := range 2 * maxLabelSets {
		source.Sample = append(source.Sample, &library.Sample{
			Location: source.Location[:1], Value: []int64{0, 0, 1}, Label: map[string][]string{"span": {strconv.Itoa(i)}, "thread name": {"io"}},
		})
	}
	p := format.Open(t, encode(t, source), "")
	formattest.WantThreads(t, p, "main 0/0", "job=x,y worker=a 0/1", "io 0/2")
	formattest.WantNotices(t, p, "span")
	formattest.WantStacks(t, p, profile.WeightTime, "main 2", "main;0x1030 -0.25", inlinedPath+"1.5")
}

func TestDropFrames(t *testing.T) {
	source := heap()
	source.DropFrames = "main|work"
	formattest.WantStacks(t, format.Open(t, encode(t, source), "space"), profile.WeightBytes, inlinedPath+"2048")
	source.KeepFrames = "main"
	formattest.WantStacks(t, format.Open(t, encode(t, source), "space"), profile.WeightBytes, "main 2048")
}

func TestDamagedFiles(t *testing.T) {
	data := encode(t, heap())
	before, _, _ := strings.Cut(data, "kilobytes")
	format.Refuses(t, before, "", fault.Truncated, "ends in the middle")
	format.Refuses(t, data+"\x12\xff\xff\xff\xff\xff\xff\xff\x7f", "", fault.Truncated, "ends in the middle")
	format.Refuses(t, data+"\x07", "", fault.Malformed, "damaged")
	source := heap()
	source.Location = source.Location[1:]
	format.Refuses(t, encode(t, source), "", fault.Malformed, "location 7")
	source = heap()
	source.Sample[1].Value = []int64{1}
	format.Refuses(t, encode(t, source), "", fault.Malformed, "1 values")
}

func TestInlinesCannotMultiplyWithoutEnd(t *testing.T) {
	source := heap()
	inlined := source.Location[1]
	inlined.Line = slices.Repeat(inlined.Line, 5_000)
	source.Sample[0].Location = slices.Repeat(source.Location[1:2], 20_000)
	format.Refuses(t, encode(t, source), "", fault.Limit, "inlined")
}

func TestLibraryReadsOurOutput(t *testing.T) {
	p := format.Open(t, encode(t, heap()), "")
	counted := profile.NewThread("counted", "1", "2")
	counted.Samples.Time, counted.Samples.Stack, counted.Samples.Weight = []float64{0, 1}, []int32{0, 0}, []float64{0.25, 1}
	p.Threads = append(p.Threads, counted)
	data := format.Export(t, p)
	parsed, err := library.Parse(bytes.NewReader([]byte(data)))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range parsed.Sample {
		got = append(got, fmt.Sprint(s.Label["thread"], s.Value, len(s.Location), len(s.Location[0].Line)))
	}
	if want := []string{"[main] [1500000 0] 2 2", "[job=x,y worker=a] [-250000 0] 2 1", "[counted] [0 1250000] 1 1"}; !slices.Equal(got, want) || parsed.DefaultSampleType != "time" {
		t.Errorf("got %q, by default %s", got, parsed.DefaultSampleType)
	}
	formattest.WantStacks(t, format.Open(t, data, "samples"), profile.WeightSamples, "main 1.25")
}

func TestDeepStacks(t *testing.T) {
	p := formattest.WithNames(slices.Repeat([]string{"f"}, 100_000)...)
	if profiletest.Folded(format.Open(t, format.Export(t, p), "")) != profiletest.Folded(p) {
		t.Error("the stack has changed")
	}
	formattest.WantFault(t, Write(io.Discard, formattest.Recursion(100_000)), fault.Limit, "collapse-recursion")
}

func FuzzRead(f *testing.F) { format.Fuzz(f) }
