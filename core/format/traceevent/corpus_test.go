package traceevent_test

import (
	"encoding/json"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

type figures struct{ self, total, calls float64 }

func figuresOf(p *profile.Profile) map[string]*figures {
	byName := map[string]*figures{}
	for _, t := range p.Threads {
		for _, stack := range t.Calls.Stack {
			name := p.FuncName(p.Frames.Func[p.Stacks.Frame[stack]])
			if byName[name] == nil {
				byName[name] = new(figures)
			}
			byName[name].calls++
		}
	}
	for path, weight := range profiletest.Fold(p) {
		names := strings.Split(path, ";")
		byName[names[len(names)-1]].self += weight
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			byName[name].total += weight
		}
	}
	return byName
}

// agrees compares milliseconds with a figure that uftrace cut at three decimals.
func agrees(ms float64, figure, unit string) bool {
	value, _ := strconv.ParseFloat(figure, 64)
	over := ms/map[string]float64{"us": 1e-3, "ms": 1, "s": 1e3}[unit] - value
	return over > -1e-6 && over < 0.001+1e-6
}

func TestUftraceReports(t *testing.T) {
	for _, path := range profiletest.Corpus(t, "uftrace/*/chrome.json.gz") {
		dir := filepath.Dir(path)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			text := string(profiletest.ReadFile(t, path))
			got, calls := figuresOf(open(t, text)), 0.0
			for _, f := range got {
				calls += f.calls
			}
			if want := strings.Count(text, `"ph":"B"`); int(calls) != want {
				t.Errorf("%v calls, want %d", calls, want)
			}
			// These dumps lack what the report was made from.
			if slices.Contains([]string{"longjmp", "fork-exec", "sched", "sched-fork-exec"}, filepath.Base(dir)) {
				return
			}
			// These reports count time twice in the totals of names that stand for several functions.
			checksTotals := !strings.Contains(filepath.Base(dir), "cpp") && filepath.Base(dir) != "dlopen"
			for _, line := range strings.Split(strings.TrimSpace(string(profiletest.ReadFile(t, dir+"/report.txt"))), "\n")[2:] {
				cells := strings.Fields(line)
				if len(cells) == 2 { // a call of no length has no times
					cells = append([]string{"0", "us", "0", "us"}, cells...)
				}
				f := got[strings.Join(cells[5:], " ")]
				if f == nil || !agrees(f.self, cells[2], cells[3]) || strconv.Itoa(int(f.calls)) != cells[4] || (checksTotals && !agrees(f.total, cells[0], cells[1])) {
					t.Errorf("%+v for %s", f, line)
				}
			}
		})
	}
}

func TestCorpusSurvivesExport(t *testing.T) {
	for _, pattern := range []string{
		"public/speedscope/trace-event/*", "public/speedscope/chrome/*", "public/firefox-profiler/chrome-*",
		"other/chromium/*", "other/clang/*", "other/node/*", "xray/*/trace_event.json.gz", "uftrace/*/chrome.json.gz",
	} {
		for _, path := range profiletest.Corpus(t, pattern) {
			t.Run(filepath.Base(filepath.Dir(path))+"/"+filepath.Base(path), func(t *testing.T) {
				p := open(t, string(profiletest.ReadFile(t, path)))
				again := open(t, export(t, p))
				expect(t, "tree", profiletest.Folded(again), profiletest.Folded(p))
				if got, want := strings.Count(markersOf(again), "\n"), strings.Count(markersOf(p), "\n"); got != want {
					t.Errorf("%d markers, want %d", got, want)
				}
			})
		}
	}
}

func TestCompleteEventsKeepTheirLengths(t *testing.T) {
	for _, path := range slices.Concat(profiletest.Corpus(t, "other/chromium/js-*"), profiletest.Corpus(t, "other/clang/*")) {
		text, missing := profiletest.ReadFile(t, path), map[string]float64{}
		var trace struct {
			TraceEvents []struct {
				Ph, Name string
				Dur      float64
				Args     struct {
					Average *float64 `json:"avg ms"`
				}
			}
		}
		if err := json.Unmarshal(text, &trace); err != nil {
			t.Fatal(err)
		}
		for _, e := range trace.TraceEvents {
			switch {
			case e.Ph == "X" && e.Args.Average == nil:
				missing[e.Name] += e.Dur / 1000
			case e.Ph == "B":
				missing[e.Name] = math.NaN()
			}
		}
		p := open(t, string(text))
		for _, thread := range p.Threads {
			for i, stack := range thread.Calls.Stack {
				missing[p.FuncName(p.Frames.Func[p.Stacks.Frame[stack]])] -= thread.Calls.End[i] - thread.Calls.Start[i]
			}
		}
		for name, ms := range missing {
			if math.Abs(ms) > 1e-6 {
				t.Errorf("%s: %s lacks %v ms", path, name, ms)
			}
		}
	}
}
