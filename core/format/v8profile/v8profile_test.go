package v8profile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format"
	"github.com/tracefold/tracefold/core/format/v8profile"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

func open(text, weight string) (*profile.Profile, error) {
	p, _, err := format.Open([]input.File{input.FromBytes("x", []byte(text))}, input.Options{Weight: weight})
	return p, err
}

const (
	root  = `"callFrame":{"functionName":"(root)","url":"","lineNumber":-1}`
	outer = `"callFrame":{"functionName":"","url":"https://example.org/a.js","lineNumber":0,"columnNumber":4}`
	idle  = `"callFrame":{"functionName":"(idle)"}`
	times = `"startTime":1000,"endTime":7500,"samples":[2,3,2,3],"timeDeltas":[1000,3000,-1000,3000]`

	withChildren = `{"nodes":[{"children":[2],"id":1,` + root + `},{"id":2,"children":[3],` + outer + `},{"id":3,` + idle + `}],` + times + `}`
	withParents  = `{` + times + `,"nodes":[{"id":3,"parent":2,` + idle + `},{"id":2,"parent":1,` + outer + `},{"id":1,` + root + `}]}`
	nested       = `{"head":{"functionName":"(root)","id":1,"hitCount":0,"children":[{"url":"https://example.org/a.js","lineNumber":1,"columnNumber":5,` +
		`"id":2,"children":[{"functionName":"(idle)","id":3}]}]},"samples":[2,3,2,3],"timestamps":[2000,5000,4000,7000],"endTime":7500}`
	onlyHits = `{"nodes":[{"id":2,"hitCount":6,` + outer + `},{"id":3,"parent":2,"hitCount":5,` + idle + `}],"startTime":0,"endTime":5500}`
	heap     = `{"head":{` + root + `,"selfSize":0,"children":[{"selfSize":3,"children":[{"selfSize":2.5,` + idle + `}],` + outer + `}]},"samples":[{"size":3}]}`
)

func TestShapes(t *testing.T) {
	for text, kind := range map[string]string{
		withChildren: "cpuprofile tracing-ms", withParents: "cpuprofile tracing-ms", nested: "cpuprofile tracing-ms",
		onlyHits: "cpuprofile tracing-ms", heap: "heapprofile bytes",
	} {
		p, err := open(text, "")
		if err != nil {
			t.Fatalf("%v in %s", err, text)
		}
		samples := p.Threads[0].Samples
		fn := p.Frames.Func[p.Stacks.Frame[samples.Stack[0]]]
		got := fmt.Sprintln(p.Format, samples.WeightType, p.ResourceName(fn), p.Funcs.Line[fn], p.Funcs.Column[fn], p.Funcs.IsJS[fn]) + profiletest.Folded(p)
		if got != kind+" https://example.org 1 5 1\n(anonymous) 3\n(anonymous);(idle) 2.5\n" {
			t.Errorf("%s gives %s", text, got)
		}
	}
}

func TestDetection(t *testing.T) {
	long := strings.Replace(withChildren, `"id":3,`, `"id":3,"deoptReason":"`+strings.Repeat("x", input.HeadSize)+`",`, 1)
	for text, want := range map[string]string{long: "cpuprofile", strings.Replace(heap, "(idle)", "hitCount", 1): "heapprofile"} {
		if p, err := open(text, ""); err != nil || p.Format != want {
			t.Errorf("not opened as %s: %v", want, err)
		}
	}
	if _, err := open(`{"nodes":[{"id":"callFrame"}]}`, ""); fault.From(err, "").Code != fault.UnknownFormat {
		t.Errorf("a graph gives %v", err)
	}
}

func TestCounts(t *testing.T) {
	p, err := open(withChildren, "samples")
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(p.Threads[0].Samples.Time, p.Weights, profiletest.Fold(p)); got != "[0 2 3 5] [samples time] map[(anonymous):2 (anonymous);(idle):2]" {
		t.Error(got)
	}
	if _, err := open(withChildren, "bytes"); err == nil {
		t.Error("an unknown weight is accepted")
	}
}

func TestDeepHeap(t *testing.T) {
	const depth = 100_000
	p, err := open(`{"head":`+strings.Repeat(`{"selfSize":1,`+idle+`,"children":[`, depth)+strings.Repeat("]}", depth)+"}", "")
	if err != nil || p.Stacks.Len() != depth {
		t.Fatal(err)
	}
}

func TestBadProfiles(t *testing.T) {
	for text, want := range map[string]string{
		strings.Replace(withChildren, "[2,3,2,3]", "[2,3,2,9]", 1):       "samples[3] is 9",
		strings.Replace(withChildren, "[2,3,2,3]", "[2,3,2]", 1):         "3 samples, but 4 times",
		strings.Replace(withChildren, "[3]", "[8]", 1):                   "parent of node 8",
		strings.Replace(withParents, `"parent":1`, `"parent":3`, 1):      "its own ancestor",
		strings.Replace(onlyHits, `"hitCount":6`, `"hitCount":1e12`, 1):  "limit",
		withChildren[:len(withChildren)-5]:                               "cut off",
		`{"nodes":[{"id":1,` + root + `}],"samples":[],"timeDeltas":[]}`: "no samples",
	} {
		if _, err := open(text, ""); err == nil || !strings.Contains(err.Error(), want) || fault.From(err, "").Code == "" {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range []string{withChildren, withParents, nested, onlyHits, heap} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, kind := range []input.Format{v8profile.CPU, v8profile.Heap} {
			if p, err := kind.Read(input.FromBytes("x", data), input.Options{}); err == nil && p.Stacks.ValidateOrder() != nil {
				t.Fatal(p.Stacks.ValidateOrder())
			}
		}
	})
}
