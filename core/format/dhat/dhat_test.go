package dhat

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/formattest"
	"github.com/tracefold/tracefold/core/profile"
)

var format = formattest.Format{Name: "dhat", Read: Read}

const points = `"pps":[{"tb":100,"tbk":4,"gb":50,"acc":[-3,4],"fs":[1,2]},{"tb":7,"tbk":1,"gb":0,"fs":[]}],"ftbl":["[root]","0x10: malloc (m.c:1)","0x20: main (a.c:2)"]}`

func TestWeights(t *testing.T) {
	p := format.Open(t, `{"dhatFileVersion":2,"cmd":"./a x","pid":12,`+points, "")
	formattest.WantThreads(t, p, "./a x 12/12")
	formattest.WantStacks(t, p, profile.WeightBytes, "[unknown] 7", "main;malloc 100")
	if !slices.Equal(p.Weights, []string{"total-bytes", "total-blocks", "peak-bytes"}) {
		t.Errorf("the weights are %q", p.Weights)
	}
	formattest.WantStacks(t, format.Open(t, "{"+points, "total-blocks"), profile.WeightSamples, "[unknown] 1", "main;malloc 4")
	formattest.WantStacks(t, format.Open(t, "{"+points, "peak-bytes"), profile.WeightBytes, "main;malloc 50")
	formattest.WantStacks(t, format.Open(t, `{"mode":"ad-hoc","bsu":"units",`+points, ""), profile.WeightSamples, "[unknown] 7", "main;malloc 100")
}

func TestPointsOfManyShapes(t *testing.T) {
	const same, other = `{"tb":1234567,"tbk":1,"fs":[1]},`, `{"fs":[1],"tbk":1,"tb":1},`
	p := format.Open(t, `{"pps":[`+strings.Repeat(same+same+other, 10_000)+`{"tb":5,"fs":[0]}],"ftbl":["a","b"]}`, "")
	formattest.WantStacks(t, p, profile.WeightBytes, "a 5", "b 24691350000")
}

func TestFrames(t *testing.T) {
	for text, want := range map[string]string{
		"0x58E297: io::load(void const*) (binary.cpp:74)":   "io::load(void const*)||binary.cpp:74:-1",
		"0x1084: <T as a::B>::to_vec (src/slice.rs:207:25)": "<T as a::B>::to_vec||src/slice.rs:207:25",
		"0x484DE30: memalign (in /my (lib)/preload.so)":     "memalign|preload.so|:-1:-1",
		"0x4A9B: ??? (in /lib/libc.so.6)":                   "0x4a9b|libc.so.6|:-1:-1",
		"0x4A9B: ???":                                       "0x4a9b||:-1:-1",
		"0x4A9B: start (???:0:0)":                           "start||:-1:-1",
		"0x4A9B: (below main) (start.c:3)":                  "(below main)||start.c:3:-1",
		"0x4A9B: f(void (*) (int))":                         "f(void (*) (int))||:-1:-1",
	} {
		p := format.Open(t, fmt.Sprintf(`{"ftbl":[%q]}`, text), "")
		f := p.Frames.Row(0)
		if got := fmt.Sprintf("%s|%s|%s:%d:%d", p.FuncName(f.Func), p.ResourceName(f.Func), p.FileName(f.Func), f.Line, f.Column); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	format.Refuses(t, `{"dhatFileVersion":3,`+points, "", fault.Unsupported, "version 3")
	format.Refuses(t, `{"pps":[{"tb":1,"fs":[1]}],"ftbl":["[root]"]}`, "", fault.Malformed, "frame 1")
	format.Refuses(t, "{"+points, "end-bytes", fault.NotFound, "peak-bytes")
}

func FuzzRead(f *testing.F) { format.Fuzz(f) }
