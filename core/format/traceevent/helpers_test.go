package traceevent_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/format"
	"github.com/tracefold/tracefold/core/format/traceevent"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

func tryOpen(text string, options input.Options) (*profile.Profile, error) {
	p, _, err := format.Open([]input.File{input.FromBytes("trace", []byte(text))}, options)
	return p, err
}

func openWith(t testing.TB, text string, options input.Options) *profile.Profile {
	t.Helper()
	p, err := tryOpen(text, options)
	if err != nil {
		t.Fatalf("%v in %.300s", err, text)
	}
	return p
}

func open(t testing.TB, text string) *profile.Profile {
	t.Helper()
	return openWith(t, text, input.Options{})
}

// traceOf takes events as "phase name ms [duration]", with "-" for no name.
func traceOf(events string) string {
	var list []string
	for event := range strings.SplitSeq(events, ",") {
		var phase, name string
		var time, duration int
		n, _ := fmt.Sscan(event, &phase, &name, &time, &duration)
		text := fmt.Sprintf(`{"ph":%q,"pid":1,"tid":1,"ts":%d`, phase, time*1000)
		if name != "-" {
			text += fmt.Sprintf(`,"name":%q`, name)
		}
		if n == 4 {
			text += fmt.Sprintf(`,"dur":%d`, duration*1000)
		}
		list = append(list, text+"}")
	}
	return "[" + strings.Join(list, ",\n") + "]"
}

func callsOf(p *profile.Profile) string {
	var rows []string
	for _, t := range p.Threads {
		for i, stack := range t.Calls.Stack {
			rows = append(rows, fmt.Sprintf("%s %v-%v", profiletest.Path(p, stack), t.Calls.Start[i], t.Calls.End[i]))
		}
	}
	return strings.Join(rows, ", ")
}

// markersOf lists the markers, with the members of their payloads but the type.
func markersOf(p *profile.Profile) string {
	var rows []string
	for _, t := range p.Threads {
		t.Markers.Table().SortBy(t.Markers.Start)
		for i := range t.Markers.Len() {
			m := t.Markers.Row(i)
			payload := profile.ParseObject(p.Payloads.Bytes(m.Payload)).Without("type").JSON()
			rows = append(rows, fmt.Sprintf("%s: %s %v-%v %s", t.TID, p.Strings.Get(m.Name), m.Start, m.End, payload))
		}
	}
	return strings.Join(rows, "\n")
}

func threadsOf(p *profile.Profile) string {
	var rows []string
	for _, t := range p.Threads {
		rows = append(rows, fmt.Sprintf("%s/%s %s/%s", t.PID, t.TID, t.ProcessName, t.Name))
	}
	return strings.Join(rows, ", ")
}

// export writes a profile, and checks that the B and E events of each thread
// are balanced and in time order.
func export(t testing.TB, p *profile.Profile) string {
	t.Helper()
	var text bytes.Buffer
	var trace struct {
		TraceEvents []struct {
			Ph, Name string
			Pid, Tid any
			Ts       float64
		}
	}
	if err := traceevent.Format.Write(&text, p); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text.Bytes(), &trace); err != nil {
		t.Fatal(err)
	}
	stacks, times := map[[2]any][]string{}, map[[2]any]float64{}
	for _, e := range trace.TraceEvents {
		if e.Ph != "B" && e.Ph != "E" {
			continue
		}
		id := [2]any{e.Pid, e.Tid}
		stack := stacks[id]
		if last, ok := times[id]; (ok && e.Ts < last) || (e.Ph == "E" && (len(stack) == 0 || stack[len(stack)-1] != e.Name)) {
			t.Fatalf("%+v follows %q at %v", e, stack, last)
		}
		if times[id], stacks[id] = e.Ts, append(stack, e.Name); e.Ph == "E" {
			stacks[id] = stack[:len(stack)-1]
		}
	}
	for id, stack := range stacks {
		if len(stack) > 0 {
			t.Fatalf("%v leaves %q open", id, stack)
		}
	}
	return text.String()
}

func expect(t testing.TB, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n%.2000s\nwant:\n%.2000s", what, got, want)
	}
}
