package speedscope

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/calls"
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/formattest"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

var format = formattest.Format{Name: "speedscope", Read: Read, Write: Write}

// file puts the frames last, and each profile's unit after its data.
func file(profiles ...string) string {
	return `{"profiles":[{` + strings.Join(profiles, "},{") + `}],"shared":{"frames":[{"name":"a","line":null},{"name":"b;c","file":"b.py","line":4}]}}`
}

func TestUnits(t *testing.T) {
	for unit, want := range map[string][2]string{
		"none": {profile.WeightSamples, "1500"}, "bytes": {profile.WeightBytes, "1500"}, "seconds": {profile.WeightTime, "1500000"},
		"milliseconds": {profile.WeightTime, "1500"}, "microseconds": {profile.WeightTime, "1.5"}, "nanoseconds": {profile.WeightTime, "0.0015"},
	} {
		for _, data := range []string{
			`"type":"sampled","samples":[[0,1],[],[0, 1]],"weights":[1000,7,500]`,
			`"type":"evented","startValue":1e15,"events":[{"type":"O","frame":0,"at":1e15},{"at":1e15,"frame":1,"type":"O"},
				{"type":"C","frame":1,"at":1000000000001500},{"type":"C","frame":0,"at":1000000000001500}]`,
		} {
			formattest.WantStacks(t, format.Open(t, file(data+`,"unit":"`+unit+`"`), ""), want[0], "a;b;c "+want[1])
		}
	}
}

func TestUnbalancedEvents(t *testing.T) {
	const events = `"type":"evented","endValue":10,"events":[{"type":"C","frame":1,"at":0},{"type":"O","frame":0,"at":1},{"type":"O","frame":1,"at":2},
		{"type":"C","frame":0,"at":4},{"type":"O","frame":1,"at":7}],"unit":`
	for unit, weightType := range map[string]string{`"none"`: profile.WeightSamples, `"milliseconds"`: profile.WeightTime} {
		p := format.Open(t, file(events+unit), "")
		formattest.WantStacks(t, p, weightType, "a 1", "a;b;c 2", "b;c 3")
		formattest.WantNotices(t, p, "1 events")
	}
}

func TestProfilesShareAClock(t *testing.T) {
	const rest = `,"type":"sampled","unit":"seconds","samples":[[0],[1]],"weights":[1,1]`
	p := format.Open(t, file(`"name":"late","startValue":12`+rest, `"startValue":10`+rest), "")
	formattest.WantThreads(t, p, "late 0/0", "profile 1 0/1")
	if times := p.Threads[0].Samples.Time; !slices.Equal(times, []float64{2000, 3000}) {
		t.Errorf("the times are %v", times)
	}
}

func TestDamagedFiles(t *testing.T) {
	for data, phrase := range map[string]string{
		`"type":"sampled","samples":[[2]],"weights":[1]`:                  "frame 2",
		`"type":"sampled","samples":[[-1]],"weights":[1]`:                 "index",
		`"type":"sampled","samples":[[0]],"weights":[]`:                   "1 samples and 0 weights",
		`"type":"evented","events":[{"type":"O","frame":2,"at":0}]`:       "frame 2",
		`"type":"evented","events":[{"type":"X","frame":0,"at":0}]`:       `"O" or "C"`,
		`"type":"evented","events":[{"type":"O","frame":0,"at":"later"}]`: "a time",
	} {
		format.Refuses(t, file(data), "", fault.Malformed, phrase)
	}
	format.Refuses(t, file(`"type":"other"`), "", fault.Unsupported, `"other"`)
}

func TestTracedThreadKeepsItsCalls(t *testing.T) {
	b := profile.NewBuilder(profiletest.FromStacks("a b"))
	trace := calls.NewTrace(b)
	thread := trace.Thread(b.Threads[0])
	thread.Enter(0, 100)
	for _, call := range [][2]int64{{110, 120}, {120, 150}, {150, 150}, {170, 170}} { // adjoining, and of no length
		thread.Enter(1, call[0])
		thread.Exit(call[1])
	}
	thread.Exit(200)
	for range 100_000 {
		thread.Enter(1, 300)
	}
	thread.Unwind(0, 301)
	trace.Finish(calls.Clock{Base: 100, PerMs: 1e3})
	again := format.Open(t, format.Export(t, b.Profile), "")
	if profiletest.Folded(again) != profiletest.Folded(b.Profile) {
		t.Error("the weights have changed")
	}
	if got, want := again.Threads[0].Calls, b.Threads[0].Calls; !slices.Equal(got.Start, want.Start) || !slices.Equal(got.End, want.End) {
		t.Errorf("got %d calls from %v to %v", got.Len(), got.Start[:5], got.End[:5])
	}
}

func TestWriteRefuses(t *testing.T) {
	p := profiletest.FromStacks("a")
	p.Threads[0].Samples.Weight = []float64{-1}
	formattest.WantFault(t, Write(io.Discard, p), fault.Unsupported, "negative")
	formattest.WantFault(t, Write(io.Discard, formattest.Recursion(100_000)), fault.Limit, "collapse-recursion")
}

func FuzzRead(f *testing.F) { format.Fuzz(f) }
