package folded

import (
	"io"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/formattest"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

var format = formattest.Format{Name: "folded", Detect: Detect, Read: Read, Write: Write}

func TestRead(t *testing.T) {
	p := format.Open(t, "# made in 2024\n// by hand 7\n\nmain;run loop 2\nmain;run loop\t0.5 \nmain;run loop;x 1e2\n"+
		"main;run;y; 3\nmain;;z 1\n 4\n#tick;/a.js 5\n/a.js -1\nno weight\nmain NaN\nmain -Inf\nmain;run loop 1", "")
	formattest.WantStacks(t, p, profile.WeightSamples,
		"#tick;/a.js 5", "/a.js -1", "[unknown] 4", "main;[unknown];z 1", "main;run loop 3.5", "main;run loop;x 100", "main;run;y 3")
	formattest.WantNotices(t, p, `3 lines that are not a stack with a weight. The first is line 12: "no weight"`)
}

func TestKernelAnnotationIsACategory(t *testing.T) {
	p := format.Open(t, "main;read_[k] 1\n", "")
	if got := p.Meta.Categories[p.Frames.Category[1]].Name; got != "Kernel" {
		t.Errorf("the category is %s", got)
	}
}

func TestOtherTextIsNotDetected(t *testing.T) {
	for _, text := range []string{"", "# only a remark\n", "Version 2\nAll rights reserved.\n", "a,b\n1,2\n", "int a;\nint b;\nreturn 0\n", "a;b 1\x00"} {
		if Detect([]byte(text)) {
			t.Errorf("%q is taken for stacks", text)
		}
	}
}

func TestDeepAndWide(t *testing.T) {
	deep := strings.Repeat("recurse;", 100_000) + "leaf 3\n"
	if got := format.Export(t, format.Open(t, deep+deep, "")); got != strings.Replace(deep, " 3", " 6", 1) {
		t.Errorf("got %d bytes that end in %q", len(got), got[len(got)-20:])
	}
	formattest.WantFault(t, Write(io.Discard, formattest.Recursion(100_000)), fault.Limit, "collapse-recursion")
}

func TestSeparatorsInNames(t *testing.T) {
	p := format.Open(t, format.Export(t, formattest.WithNames("# not a remark", "a;b", "two\r\nlines", "", "ends in 7")), "")
	formattest.WantStacks(t, p, profile.WeightSamples, "# not a remark;a:b;two  lines;[unknown];ends in 7 1")
}

func TestWriteSortsAndKeepsUnits(t *testing.T) {
	p := profiletest.FromStacks("b", "a c", "a", "a b", "a c")
	if got := format.Export(t, p); got != "a 1\na;b 1\na;c 2\nb 1\n" {
		t.Errorf("got %q", got)
	}
	samples := &p.Threads[0].Samples
	samples.Weight, samples.WeightType = []float64{0.000001, 0.1, 0, 1e6, 0.2}, profile.WeightTime
	text := format.Export(t, p)
	if text != "# unit: nanoseconds\na;b 1000000000000\na;c 300000\nb 1\n" {
		t.Errorf("got %q", text)
	}
	formattest.WantStacks(t, format.Open(t, text, ""), profile.WeightTime, "a;b 1000000", "a;c 0.3", "b 0.000001")

	p.Threads = append(p.Threads, profiletest.FromStacks("b").Threads...)
	formattest.WantFault(t, Write(io.Discard, p), fault.Mismatch, "one unit")
}

func FuzzRead(f *testing.F) { format.Fuzz(f, "a 0\n") }
