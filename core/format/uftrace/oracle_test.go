package uftrace

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/calls"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/symbolize/demangle"
)

// opened is a recording with the means to compare it with uftrace's output.
type opened struct {
	*profile.Profile
	t *testing.T
	// short maps our names to uftrace's.
	short map[string]string
	// shared marks names, such as a destructor's, that several symbols have. Uftrace adds up their totals.
	shared map[string]bool
}

func open(t *testing.T, files []input.File) opened {
	t.Helper()
	o := opened{mustRead(t, files), t, map[string]string{calls.Scheduled: calls.Scheduled, calls.Preempted: calls.Preempted}, map[string]bool{}}
	for _, file := range files {
		if data, _ := file.ReadAll(); strings.HasSuffix(file.Name, ".sym") {
			seen := map[string]bool{}
			for _, s := range parseSymbols(strings.SplitSeq(string(data), "\n")) {
				name := demangle.Name(s.name)
				o.short[name] = shortName(s.name)
				o.shared[o.short[name]], seen[name] = o.shared[o.short[name]] || seen[name], true
			}
		}
	}
	return o
}

func mustRead(t *testing.T, files []input.File) *profile.Profile {
	t.Helper()
	if !detect(files) {
		t.Fatal("not detected")
	}
	p, err := read(files, input.Options{})
	if err == nil {
		err = p.Validate()
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func (o opened) funcOf(stack int32) int32  { return o.Frames.Func[o.Stacks.Frame[stack]] }
func (o opened) nameOf(stack int32) string { return o.short[o.FuncName(o.funcOf(stack))] }

type figures struct {
	total, self float64
	calls       int
	// funcs holds our functions of this name. Of several, uftrace adds up the totals.
	funcs map[int32]bool
}

func (o opened) figures() map[string]*figures {
	all := map[string]*figures{}
	of := func(stack int32) *figures {
		name := o.nameOf(stack)
		if all[name] == nil {
			all[name] = &figures{funcs: map[int32]bool{}}
		}
		all[name].funcs[o.funcOf(stack)] = true
		return all[name]
	}
	for _, thread := range o.Threads {
		for _, stack := range thread.Calls.Stack {
			of(stack).calls++
		}
		for i, stack := range thread.Samples.Stack {
			seen := map[*figures]bool{}
			for s := stack; s != profile.None; s = o.Stacks.Prefix[s] {
				if f := of(s); !seen[f] {
					seen[f] = true
					f.total += thread.Samples.Weight[i]
				}
			}
			if stack != profile.None {
				of(stack).self += thread.Samples.Weight[i]
			}
		}
	}
	return all
}

// agrees compares ms with a time that uftrace cut at three decimals.
func agrees(ms float64, number, unit string) bool {
	scale := map[string]float64{"us": 1e-3, "ms": 1, "s": 1e3}[unit]
	shown, _ := strconv.ParseFloat(number, 64)
	return math.Floor(ms/scale*1000+1e-4) == math.Round(shown*1000)
}

var reportRow = regexp.MustCompile(`(?m)^ *([\d.]+) +(\w+) +([\d.]+) +(\w+) +(\d+)  (.*)$`)

// checkReport compares every function but those that uftrace gets wrong.
func (o opened) checkReport(report string, wrong ...string) {
	o.t.Helper()
	ours, rows := o.figures(), reportRow.FindAllStringSubmatch(report, -1)
	if len(rows) == 0 {
		o.t.Fatalf("no rows in the report:\n%s", report)
	}
	for _, row := range rows {
		f := ours[row[6]]
		delete(ours, row[6])
		if slices.Contains(wrong, row[6]) {
			continue
		}
		if f == nil || strconv.Itoa(f.calls) != row[5] || !agrees(f.self, row[3], row[4]) || len(f.funcs) == 1 && !o.shared[row[6]] && !agrees(f.total, row[1], row[2]) {
			o.t.Errorf("got %+v, want%s", f, row[0])
		}
	}
	for name, f := range ours {
		// The report leaves out what took no time.
		if f.total > 0 && !slices.Contains(wrong, name) {
			o.t.Errorf("uftrace has no %q: %+v", name, f)
		}
	}
}

// replayed is one call, as either side has it.
type replayed struct {
	depth                   int
	name, arguments, retval string
	duration                float64
	number, unit            string
}

var (
	replayLine = regexp.MustCompile(`(?m)^ *(?:([\d.]+) +(\w+))? *\[ *(\d+)\] \| ( *)(.*)$`)
	replayCall = regexp.MustCompile(`^(.*?operator ?(?:\(\)|\(cast\))|[^(]+)\((.*?)\)(?: \{|;| = (.*);)$`)
	replayExit = regexp.MustCompile(`^\}(?: = (.*);)? /\* (.*) \*/$`)
)

func parseReplay(replay string) map[string][]*replayed {
	byTask, innermost := map[string][]*replayed{}, map[string]map[int]*replayed{}
	for _, line := range replayLine.FindAllStringSubmatch(strings.ToValidUTF8(replay, "\ufffd"), -1) {
		tid, depth := line[3], len(line[4])/2
		if innermost[tid] == nil {
			innermost[tid] = map[int]*replayed{}
		}
		if exit := replayExit.FindStringSubmatch(line[5]); exit != nil {
			if c := innermost[tid][depth]; c != nil && c.name == exit[2] && c.unit == "" {
				c.number, c.unit, c.retval = line[1], line[2], exit[1]
			}
		} else if call := replayCall.FindStringSubmatch(line[5]); call != nil && !strings.HasPrefix(line[5], "/*") {
			c := &replayed{depth: depth, name: call[1], arguments: call[2], retval: call[3], number: line[1], unit: line[2]}
			// With no arguments, replay adds no parentheses to a name that ends in one.
			if strings.HasSuffix(c.name, "::operator") {
				c.name, c.arguments = c.name+"("+c.arguments+")", ""
			}
			byTask[tid], innermost[tid][depth] = append(byTask[tid], c), c
		}
	}
	return byTask
}

var symbolValue, floatValue = regexp.MustCompile(`&.*`), regexp.MustCompile(`\d+\.\d+(e[-+]\d+)?`)

// plain removes what we show in another way: symbols, line ends and decimals.
func plain(values string) string {
	values = symbolValue.ReplaceAllString(strings.ReplaceAll(values, "\n", `\n`), "&")
	return floatValue.ReplaceAllStringFunc(values, func(number string) string {
		value, _ := strconv.ParseFloat(number, 64)
		return strconv.FormatFloat(math.Round(value*1e6)/1e6, 'g', 6, 64)
	})
}

// checkReplay compares each call's name, depth, duration and values.
func (o opened) checkReplay(replay string) {
	o.t.Helper()
	theirs := parseReplay(replay)
	if len(theirs) == 0 {
		o.t.Fatalf("no calls in the replay:\n%s", replay)
	}
	for _, thread := range o.Threads {
		got, want := o.calls(thread), theirs[thread.TID]
		delete(theirs, thread.TID)
		if len(got) != len(want) {
			o.t.Errorf("task %s has %d calls, want %d", thread.TID, len(got), len(want))
		}
		for i, w := range want[:min(len(got), len(want))] {
			if g := got[i]; g.name != w.name || g.depth != w.depth || w.unit != "" && !agrees(g.duration, w.number, w.unit) ||
				plain(g.arguments) != plain(w.arguments) || plain(g.retval) != plain(w.retval) {
				o.t.Errorf("call %d of task %s is %+v, want %+v", i, thread.TID, g, *w)
				break
			}
		}
	}
	if len(theirs) > 0 {
		o.t.Errorf("%d tasks are missing", len(theirs))
	}
}

func (o opened) calls(thread *profile.Thread) (list []replayed) {
	values := map[[2]float64]profile.Object{}
	for i, payload := range thread.Markers.Payload {
		values[[2]float64{thread.Markers.Start[i], thread.Markers.End[i]}] = profile.ParseObject(o.Payloads.Bytes(payload))
	}
	for i, stack := range thread.Calls.Stack {
		start, end := thread.Calls.Start[i], thread.Calls.End[i]
		payload := values[[2]float64{start, end}]
		c := replayed{name: o.nameOf(stack), duration: end - start, arguments: payload.Text("arguments"), retval: payload.Text("retval")}
		for s := o.Stacks.Prefix[stack]; s != profile.None; s = o.Stacks.Prefix[s] {
			c.depth++
		}
		if !strings.HasPrefix(c.name, calls.Scheduled) {
			list = append(list, c)
		}
	}
	return list
}
