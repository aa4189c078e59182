package traceevent_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/calls"
	"github.com/tracefold/tracefold/core/edit"
	"github.com/tracefold/tracefold/core/format"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

var nestings = []struct{ name, events, calls string }{
	{"pairs and complete events", "B a 0, X b 1 2, B c 4, E c 5, E a 6", "a 0-6, a;b 1-3, a;c 4-5"},
	{"out of order", "E b 9, B b 1, X c 2 1, E a 10, B a 0", "a 0-10, a;b 1-9, a;b;c 2-3"},
	{"callees first", "X c 0 1, X b 0 2, X d 2 1, X a 0 3", "a 0-3, a;b 0-2, a;b;c 0-1, a;d 2-3"},
	{"equal times", "B a 0, B b 0, E b 0, B c 0, E c 1, B d 1, E d 1, E a 1, B e 1, E e 1", "a 0-1, a;b 0-0, a;c 0-1, a;d 1-1, e 1-1"},
	{"equal lengths", "X a 0 2, B b 0, E b 2, X c 0 2", "a 0-2, a;b 0-2, a;b;c 0-2"},
	{"a longer pair", "X b 0 1, B a 0, E a 2", "a 0-2, a;b 0-1"},
	{"a longer complete event", "B b 0, E b 1, X a 0 2", "a 0-2, a;b 0-1"},
	{"no length", "X z 0 0, X y 0 0, X a 0 1", "a 0-1, a;z 0-0, a;y 0-0"},
	{"ends with no name", "B a 0, B b 1, E - 2, E - 3", "a 0-3, a;b 1-2"},
	{"ends with other names", "B a 0, E done 1, B b 2, E done 3", "a 0-1, b 2-3"},
	{"too many ends", "E x 0, B a 0, E y 2, E a 3, E a 4, E - 5", "a 0-3"},
	{"never closed", "B a 0, X b 1, X c 2 1, i mark 7", "a 0-7, a;b 1-7, a;b;c 2-3"},
	{"a pre-emption", "B a 0, E linux:schedule 1, i mark 3", "a 0-3"},
	{"longjmp", "B a 0, B b 1, B longjmp 2, E setjmp 3, E a 4, B b 5, E b 6", "a 0-4, a;b 1-4, a;b;longjmp 2-4, b 5-6"},
	{"a begin before the end", "B a 0, B b 5, E a 5, E b 9", "a 0-5, b 5-9"},
	{"ends swapped", "B a 0, B b 1, E a 2, E b 2", "a 0-2, a;b 1-2"},
	{"a negative duration", "X a 0 -5, X b 1 1", "a 0-0, b 1-2"},
	{"no name at all", "X - 0 1", "(unnamed) 0-1"},
}

func TestNesting(t *testing.T) {
	for _, c := range nestings {
		p := open(t, traceOf(c.events))
		expect(t, c.name, callsOf(p), c.calls)
		expect(t, c.name+", exported", callsOf(open(t, export(t, p))), c.calls)
	}
}

func TestNotices(t *testing.T) {
	p := open(t, traceOf("B a 0, X b 1, E c 2, E linux:schedule 3"))
	expect(t, "notices", strings.Join(p.Notices, "\n"), `End events that were left out because no such call had begun: 1.
Calls that never end, and count until the last event of their thread: 2.
Pre-emptions that have no start in the file, and count as time in the function they interrupted: 1.`)
}

func TestOverlap(t *testing.T) {
	for _, events := range []string{"X a 0 10, X b 5 10, X c 11 1", "B a 0, B b 5, E a 10, B c 11, E c 12, E b 15", "X a 0 10, B b 5, X c 11 1, E b 15"} {
		p := open(t, traceOf(events))
		expect(t, events, callsOf(p), "a 0-10, a;b 5-15, b;c 11-12")
		expect(t, events, profiletest.Folded(open(t, export(t, p))), "a 5\na;b 5\nb 4\nb;c 1\n")
	}
}

func TestExtremeShapes(t *testing.T) {
	const n = 100_000
	for name, event := range map[string]func(i int) string{
		"deep":      func(i int) string { return fmt.Sprintf(`{"ph":"X","name":"f","ts":%d,"dur":%d}`, n-i, 2*i) },
		"tied":      func(i int) string { return fmt.Sprintf(`{"ph":"X","name":"f","ts":0,"dur":%d}`, i) },
		"staggered": func(i int) string { return fmt.Sprintf(`{"ph":"X","name":"f%d","ts":%d,"dur":%d}`, i%7, i, n) },
		"never ends": func(i int) string {
			return fmt.Sprintf(`{"ph":"B","name":"f","ts":%d},{"ph":"E","name":"g","ts":%[1]d},{"ph":"E","name":"h","ts":%[1]d}`, i)
		},
	} {
		events := make([]string, n)
		for i := range events {
			events[i] = event(i)
		}
		p := open(t, "["+strings.Join(events, ","))
		thread := p.Threads[0]
		if kept := thread.Calls.Len() + thread.Markers.Len(); kept != n || (thread.Markers.Len() > 0) != (name == "staggered") {
			t.Errorf("%s: %d calls and %d markers", name, thread.Calls.Len(), thread.Markers.Len())
		}
	}
}

// randomTrace returns the events of two threads, with no two at the same time,
// and the microseconds of each path.
func randomTrace(random *rand.Rand, steps int) (events []string, want map[string]float64) {
	want = map[string]float64{}
	for tid := 1; tid <= 2; tid++ {
		var names []string
		var starts []int
		for step, now := 0, tid*100; step < steps || len(names) > 0; step++ {
			wait := 1 + random.IntN(9)
			want[strings.Join(names, ";")] += float64(wait)
			now += wait
			if step < steps && random.IntN(6) >= len(names) {
				names, starts = append(names, string(rune('a'+random.IntN(3)))), append(starts, now)
				continue
			}
			top := len(names) - 1
			common := fmt.Sprintf(`{"name":%q,"pid":1,"tid":%d,`, names[top], tid)
			if random.IntN(3) == 0 {
				events = append(events, fmt.Sprintf(`%s"ph":"X","ts":%d,"dur":%d}`, common, starts[top], now-starts[top]))
			} else {
				events = append(events, fmt.Sprintf(`%s"ph":"B","ts":%d}`, common, starts[top]), fmt.Sprintf(`%s"ph":"E","ts":%d}`, common, now))
			}
			names, starts = names[:top], starts[:top]
		}
	}
	delete(want, "")
	return events, want
}

func TestAnyOrderGivesOneTree(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	events, want := randomTrace(random, 12000)
	random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	p := open(t, "["+strings.Join(events, ",")+"]")
	got := profiletest.Fold(p)
	for path, micros := range want {
		if profile.RoundTime(got[path]) != micros/1000 {
			t.Fatalf("%s has %v ms, want %v µs", path, got[path], micros)
		}
	}
	expect(t, "exported", callsOf(open(t, export(t, p))), callsOf(p))
	coarse := open(t, export(t, calls.Coarsen(p, 10)))
	expect(t, "at a resolution", profiletest.Folded(coarse), profiletest.Folded(p))
}

func TestKeep(t *testing.T) {
	unmatched := traceOf("B b 0, E b 2, B b 4, E a 4, B a 6, E c 6")
	expect(t, "pairing", profiletest.Folded(openWith(t, unmatched, input.Options{Keep: input.Keep{Range: &[2]float64{4, 7}}})), "b 2\n")

	events, _ := randomTrace(rand.New(rand.NewPCG(5, 6)), 400)
	const name = `,{"ph":"M","name":"thread_name","pid":1,"tid":2,"args":{"name":"worker"}}]`
	whole := open(t, "["+strings.Join(events, ",")+name)
	want := edit.Range(edit.KeepThreads(whole, whole.Threads[1:]), 0.5, 1.2)
	for _, text := range []string{"[" + strings.Join(events, ",") + name, export(t, whole)} {
		p := openWith(t, text, input.Options{Keep: input.Keep{Threads: []string{"worker"}, Range: &[2]float64{0.5, 1.2}}})
		expect(t, "calls", callsOf(p), callsOf(want))
		expect(t, "tree", profiletest.Folded(p), profiletest.Folded(want))
	}
}

// Any jumble of events gives a valid profile that loses no call, survives
// export, and is the same under a range as when it is cut afterwards.
func TestJumbles(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 200 {
		events, begun, now := []string{"X a 0 0"}, 1, 0
		for range random.IntN(14) {
			phase, name := "BBEEEXbei"[random.IntN(9)], "abc-"[random.IntN(4)]
			if now += random.IntN(3); random.IntN(20) == 0 {
				now = random.IntN(10)
			}
			events = append(events, fmt.Sprintf("%c %c %d %d", phase, name, now, random.IntN(6)))
			begun += int(profile.Flag(phase == 'B' || phase == 'X'))
		}
		what := strings.Join(events, ", ")
		p := open(t, traceOf(what))
		expect(t, what, fmt.Sprint(p.Threads[0].Calls.Len()), fmt.Sprint(begun))
		expect(t, what+", exported", profiletest.Folded(open(t, export(t, p))), profiletest.Folded(p))
		part := openWith(t, traceOf(what), input.Options{Keep: input.Keep{Range: &[2]float64{4, 7}}})
		expect(t, what+", in a range", profiletest.Folded(part), profiletest.Folded(edit.Range(p, 4, 7)))
	}
}

func TestClangsSumsAreMarkersAndNoCalls(t *testing.T) {
	p := open(t, `[{"ph":"X","pid":1,"tid":1,"ts":0,"dur":2000,"name":"Source"},
		{"ph":"X","pid":1,"tid":2,"ts":0,"dur":2000,"name":"Total Source","args":{"count":1,"avg ms":2}},
		{"ph":"X","pid":1,"tid":3,"ts":0,"dur":1000,"name":"Total Recall"}]`)
	expect(t, "calls", callsOf(p), "Source 0-2, Total Recall 0-1")
	expect(t, "markers", markersOf(p), `2: Total Source 0-2 {"count":1,"avg ms":2}`)
}

func TestCallsSurviveTheProcessedFormats(t *testing.T) {
	p := open(t, traceOf("X a 0 4, X b 1 1, X b 2 1, X c 3 0"))
	for _, name := range []string{"firefox", "jslb"} {
		write, err := format.Writer(name)
		if err != nil {
			t.Fatal(err)
		}
		for want, exported := range map[string]*profile.Profile{"a 0-4, a;b 1-2, a;b 2-3, a;c 3-3": p, "": edit.Sanitize(calls.Coarsen(p, 10))} {
			var text strings.Builder
			if err := write(&text, exported); err != nil {
				t.Fatal(err)
			}
			expect(t, name, callsOf(open(t, text.String())), want)
		}
	}
}

func TestNestedArgsAreTextForFirefoxProfiler(t *testing.T) {
	p := open(t, `[{"ph":"i","pid":1,"tid":1,"ts":0,"name":"m","args":{"a":{"cookie":"x"},"b":[{}],"c":[1],"d":"{"}}]`)
	write, _ := format.Writer("firefox")
	var text strings.Builder
	if err := write(&text, p); err != nil {
		t.Fatal(err)
	}
	again := open(t, text.String())
	expect(t, "read", markersOf(p), `1: m 0-NaN {"a":{"cookie":"x"},"b":[{}],"c":[1],"d":"{"}`)
	expect(t, "written", markersOf(again), `1: m 0-NaN {"a":"{\"cookie\":\"x\"}","b":"[{}]","c":[1],"d":"{"}`)
	expect(t, "sanitized", markersOf(edit.Sanitize(again)), `1: m 0-NaN {"a":"{\"cookie\":\"<removed>\"}","b":"[{}]","c":[1],"d":"{"}`)
}

func TestIDsMayBeSpelledAsFloats(t *testing.T) {
	p := open(t, `[{"ph":"B","pid":7.0,"tid":1e1,"ts":0,"name":"a"},{"ph":"E","pid":7,"tid":"10","ts":2000}]`)
	expect(t, "threads and calls", threadsOf(p)+" "+callsOf(p), "7/10 /Thread 10 a 0-2")
}
