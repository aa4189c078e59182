package calls_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/calls"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

// base is far beyond what a float64 holds exactly.
const base = 1<<62 + 1

type fixture struct {
	*calls.Thread
	b     *profile.Builder
	trace *calls.Trace
}

func newFixture() fixture {
	b := profile.NewBuilder(profile.New())
	b.Threads = append(b.Threads, profile.NewThread("main", "1", "1"))
	trace := calls.NewTrace(b)
	return fixture{trace.Thread(b.Threads[0]), b, trace}
}

func (f fixture) frame(name string) int32 {
	return f.b.Frame(f.b.Label(name))
}

func (f fixture) finish(t *testing.T, perMs float64) *profile.Profile {
	t.Helper()
	f.trace.Finish(calls.Clock{Base: base, PerMs: perMs})
	if err := f.b.Validate(); err != nil {
		t.Fatal(err)
	}
	return f.b.Profile
}

func samplesOf(p *profile.Profile) string {
	var rows []string
	s := p.Threads[0].Samples
	for i, stack := range s.Stack {
		rows = append(rows, fmt.Sprintf("%s@%v+%v", profiletest.Path(p, stack), s.Time[i], s.Weight[i]))
	}
	return strings.Join(rows, " ")
}

func TestEvents(t *testing.T) {
	for _, c := range []struct{ name, events, samples, calls string }{
		{"nesting and a gap", "+a 0 +b 1 - 3 - 4 +a 6 - 7", "a@0+1 a;b@1+2 a@3+1 @4+2 a@6+1 @7+0", "a 0-4, a;b 1-3, a 6-7"},
		{"a call of no length", "+a 0 +b 1 - 1 - 2", "a@0+2 @2+0", "a 0-2, a;b 1-1"},
		{"calls back to back", "+a 0 - 1 +a 1 - 2", "a@0+2 @2+0", "a 0-1, a 1-2"},
		{"left open", "+a 0 +b 1 +c 2 - 5", "a@0+1 a;b@1+1 a;b;c@2+3 @5+0", "a 0-5, a;b 1-5, a;b;c 2-5"},
		{"an exit too many", "- 0 +a 1 - 2 - 3", "a@1+1 @2+0", "a 1-2"},
		{"backwards", "+a 0 +b 5 - 3 +c 4 - 6 - 7", "a@0+5 a;c@5+1 a@6+1 @7+0", "a 0-7, a;b 5-5, a;c 5-6"},
		{"inherited", "=a 0 =fork 0 - 1 +b 2 - 3 - 4", "a;fork@0+1 a@1+1 a;b@2+1 a@3+1 @4+0", "a;b 2-3"},
		{"unwound", "+a 0 +b 1 +c 2 <b 4 - 5", "a@0+1 a;b@1+1 a;b;c@2+2 a@4+1 @5+0", "a 0-5, a;b 1-4, a;b;c 2-4"},
		{"ended in the middle", "+a 0 +b 1 +c 2 !b 3 - 5 - 6", "a@0+1 a;b@1+1 a;b;c@2+1 a;c@3+2 a@5+1 @6+0", "a 0-6, a;b 1-3, a;b;c 2-5"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture()
			for event := range slices.Chunk(strings.Fields(c.events), 2) {
				frame, ticks := f.frame(event[0][1:]), base+int64(event[1][0]-'0')
				switch event[0][0] {
				case '+':
					f.Enter(frame, ticks)
				case '=':
					f.Inherit(frame, ticks)
				case '-':
					f.Exit(ticks)
				case '<':
					f.Unwind(f.Find(frame), ticks)
				case '!':
					f.End(f.Find(frame), ticks)
				}
			}
			p := f.finish(t, 1)
			var rows []string
			table := p.Threads[0].Calls
			for i, stack := range table.Stack {
				rows = append(rows, fmt.Sprintf("%s %v-%v", profiletest.Path(p, stack), table.Start[i], table.End[i]))
			}
			if got := strings.Join(rows, ", "); got != c.calls || samplesOf(p) != c.samples {
				t.Errorf("calls %q, want %q\nsamples %q, want %q", got, c.calls, samplesOf(p), c.samples)
			}
			if (len(p.Notices) > 0) != (c.name == "backwards") {
				t.Errorf("notices: %q", p.Notices)
			}
		})
	}
}

// randomTrace checks Find on its way, and returns the nanoseconds of each path.
func randomTrace(t *testing.T, events int) (*profile.Profile, map[string]int64) {
	t.Helper()
	random, f := rand.New(rand.NewPCG(1, 2)), newFixture()
	want, now := map[string]int64{}, int64(base)
	var open []string
	for range events {
		step := random.Int64N(3) * random.Int64N(500)
		want[strings.Join(open, ";")] += step
		now += step
		name := string(rune('a' + random.IntN(3)))
		depth := len(open) - 1
		for depth >= 0 && open[depth] != name {
			depth--
		}
		if got := f.Find(f.frame(name)); got != depth {
			t.Fatalf("Find(%s) in %v is %d", name, open, got)
		}
		switch choice := random.IntN(4 + len(open)); {
		case choice < 3 || depth < 0:
			f.Enter(f.frame(name), now)
			open = append(open, name)
		case choice == 3:
			f.End(depth, now)
			open = slices.Delete(open, depth, depth+1)
		default:
			f.Exit(now)
			open = open[:len(open)-1]
		}
	}
	delete(want, "")
	return f.finish(t, 1e6), want
}

func TestTotalsAreExactAtAnyResolution(t *testing.T) {
	p, want := randomTrace(t, 40000)
	before := samplesOf(p)
	rows := p.Threads[0].Samples.Len() + 1
	for _, resolution := range []float64{0, 0.01, 1, 1000} {
		coarse := calls.Coarsen(p, resolution)
		got := profiletest.Fold(coarse)
		for path, ns := range want {
			if math.Abs(got[path]*1e6-float64(ns)) > 1e-3 {
				t.Fatalf("at %v ms, %s has %v ms, want %d ns", resolution, path, got[path], ns)
			}
		}
		s := coarse.Threads[0].Samples
		for i := 1; i < s.Len(); i++ {
			if math.Abs(s.Time[i-1]+s.Weight[i-1]-s.Time[i]) > 1e-9 {
				t.Fatalf("at %v ms, sample %d does not start where the one before ends", resolution, i)
			}
		}
		if s.Len() >= rows || coarse.Validate() != nil {
			t.Errorf("at %v ms: %d samples after %d, error %v", resolution, s.Len(), rows, coarse.Validate())
		}
		rows = s.Len()
	}
	if samplesOf(p) != before {
		t.Error("Coarsen changed its input")
	}
}

func TestCoarsenSampled(t *testing.T) {
	p := profiletest.FromStacks("a", "b", "a", "a", "a")
	p.Threads[0].Samples.CPUDelta = []float64{math.NaN(), 1, 2, 4, 8}
	coarse := calls.Coarsen(p, 4)
	if got, cpu := samplesOf(coarse), coarse.Threads[0].Samples.CPUDelta; got != "b@1+1 a@3+3 a@4+1" || !slices.Equal(cpu, []float64{1, 6, 8}) {
		t.Errorf("samples %q, CPU %v", got, cpu)
	}
}

func TestReserveIsExact(t *testing.T) {
	f := newFixture()
	f.Reserve(1000)
	for i := range int64(1000) {
		f.Enter(calls.OffCPUFrame(f.b, calls.Scheduled), base+2*i)
		f.Exit(base + 2*i + 1)
	}
	p := f.finish(t, 1)
	if thread := p.Threads[0]; cap(thread.Samples.Time) != 2000 || cap(thread.Calls.End) != 1000 {
		t.Errorf("room for %d samples and %d calls", cap(thread.Samples.Time), cap(thread.Calls.End))
	}
	if category := p.Meta.Categories[p.Frames.Category[0]]; category.Color != profile.IdleColor {
		t.Errorf("time off the CPU is in %v", category)
	}
}
