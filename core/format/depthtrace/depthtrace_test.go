package depthtrace_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format"
	"github.com/tracefold/tracefold/core/format/depthtrace"
	"github.com/tracefold/tracefold/core/format/traceevent"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
	"github.com/tracefold/tracefold/core/query"
)

// base is far beyond what a float64 holds exactly.
const base = 1<<62 + 1

// columnsOf takes rows of "depth name start end [annotation]".
func columnsOf(rows ...string) (c depthtrace.Columns) {
	for _, row := range rows {
		var depth int32
		var name, annotation string
		var start, end int64
		_, _ = fmt.Sscan(row, &depth, &name, &start, &end, &annotation)
		c.Depth, c.StartTick, c.EndTick = append(c.Depth, depth), append(c.StartTick, base+start), append(c.EndTick, base+end)
		c.Name, c.Annotation = append(c.Name, int32(len(c.Strings))), append(c.Annotation, int32(len(c.Strings)+1))
		c.Strings = append(c.Strings, name, annotation)
	}
	return c
}

// export returns the B and E events of a profile, and the profile read back.
func export(t *testing.T, p *profile.Profile) (string, *profile.Profile) {
	t.Helper()
	var text bytes.Buffer
	var trace struct {
		TraceEvents []struct {
			Ph, Name string
			Ts       float64
			Args     struct{ Annotation string }
		}
	}
	if err := traceevent.Format.Write(&text, p); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text.Bytes(), &trace); err != nil {
		t.Fatal(err)
	}
	var events []string
	for _, e := range trace.TraceEvents {
		if e.Ph != "M" {
			events = append(events, strings.TrimSpace(fmt.Sprint(e.Ph, " ", e.Name, " ", e.Ts/1000, " ", e.Args.Annotation)))
		}
	}
	again, err := traceevent.Format.Read(input.FromBytes("x", text.Bytes()), input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(events, ", "), again
}

func TestTwoCalibratedFrames(t *testing.T) {
	c := columnsOf(
		"1 frame 0 1000", "2 update 100 400 n=3", "3 step 200 150", "2 draw 350 900",
		"1 frame 5000 6000", "2 update 5100 5300", "2 draw 4000 4200 late", "3 blit 4050 4100",
	)
	c.Frames = []depthtrace.Frame{
		{FirstRow: 0, StartTick: base, EndTick: base + 1000, StartTime: 100, EndTime: 110},
		{FirstRow: 4, StartTick: base + 5000, EndTick: base + 6000, StartTime: 120, EndTime: 160},
	}
	p, err := depthtrace.FromColumns(c)
	if err != nil {
		t.Fatal(err)
	}
	const tree = "frame 26\nframe;draw 11\nframe;draw;blit 2\nframe;update 11\n"
	const pairs = "B frame 0, B update 1 n=3, B step 2, E step 2, E update 4, B draw 4, E draw 9, E frame 10, " +
		"B frame 20, B update 24, E update 32, B draw 32 late, B blit 34, E blit 36, E draw 40, E frame 60"
	events, again := export(t, p)
	if got := profiletest.Folded(p); got != tree || profiletest.Folded(again) != tree || events != pairs {
		t.Errorf("tree:\n%sevents: %s", got, events)
	}
	if len(p.Notices) != 1 || p.Meta.Extra.Has("weightUnit") {
		t.Errorf("notices %q, meta %s", p.Notices, p.Meta.Extra.JSON())
	}
}

func TestTicksThatDisagreeWithDepths(t *testing.T) {
	for want, rows := range map[string][]string{
		"a 8\na;b 2\n":        {"1 a 0 10", "2 b 500 502"},
		"a 4\na;b 6\nc 1\n":   {"1 a 0 10", "2 b 4 900", "1 c 10 11"},
		"a 1\na;b 3\n":        {"1 a 10 2", "2 b 11 14"},
		"a 10\nb 2\n":         {"1 a 0 10", "1 b 3 5"},
		"a 8\na;b 1\na;c 1\n": {"0 a 0 10", "7 b 1 2", "3 c 3 4"},
	} {
		p, err := depthtrace.FromColumns(columnsOf(rows...))
		if err != nil {
			t.Fatal(err)
		}
		if got := profiletest.Folded(p); got != want || p.Meta.Extra.Text("weightUnit") != "ticks" {
			t.Errorf("%q gives:\n%s", rows, got)
		}
	}
}

func TestBadColumns(t *testing.T) {
	for want, spoil := range map[string]func(*depthtrace.Columns){
		"differ in length":    func(c *depthtrace.Columns) { c.EndTick = nil },
		"name[0] is 2":        func(c *depthtrace.Columns) { c.Name[0] = 2 },
		"annotation[0] is -2": func(c *depthtrace.Columns) { c.Annotation[0] = -2 },
		"firstRow is 1":       func(c *depthtrace.Columns) { c.Frames = []depthtrace.Frame{{FirstRow: 1, EndTick: 1}} },
		"gives no clock":      func(c *depthtrace.Columns) { c.Frames = []depthtrace.Frame{{EndTime: 1}} },
		"limit of 2^60":       func(c *depthtrace.Columns) { c.EndTick[0] = 0 },
		"no calls":            func(c *depthtrace.Columns) { *c = depthtrace.Columns{} },
	} {
		c := columnsOf("1 a 0 1")
		spoil(&c)
		if _, err := depthtrace.FromColumns(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func reportText() string {
	rule := strings.Repeat("=", 68) + "\n"
	heading := rule + "label @@@frame0@@@\n\n   Address          Ticks   Percent      Function    [annotation...]\n" + strings.Repeat("-", 68) + "\n"
	row := func(address, ticks, depth int, name, annotation string) string {
		return fmt.Sprintf("0x%08X   %12d     %5.1f     %s%s %s\n", address, ticks, 100.0, strings.Repeat(" ", depth), name, annotation)
	}
	return "\nFrame#        Total Ticks      Capture size    Annotations   Label\n     0               1000                 4              2   @@@frame0@@@\n" +
		heading + row(0x10, 1000, 1, "main", "") + row(0x20, 300, 2, "void draw<int>()", "mesh 7") +
		row(0x30, 100, 3, "Vec::operator<(Vec const&, int) const", "a b") + row(0xA0, 50, 2, "(null)", "") +
		heading + row(0x20, 0, 2, "void draw<int>()", "") + row(0x40, 20, 3, "operator new(unsigned int)", "size=8") + rule
}

func TestReport(t *testing.T) {
	const tree = "main 650\nmain;0xa0 50\nmain;void draw<int>() 200\nmain;void draw<int>();Vec::operator<(Vec const&, int) const 100\n" +
		"void draw<int>();operator new(unsigned int) 20\n"
	for _, text := range []string{reportText(), strings.ReplaceAll(reportText(), "\n", "\r\n"), strings.ReplaceAll(reportText(), " \n", "   \n")} {
		p, err := depthtrace.Report.Read(input.FromBytes("x", []byte(text)), input.Options{})
		if err != nil || !depthtrace.Report.Detect([]byte(text)) {
			t.Fatal(err)
		}
		events, again := export(t, p)
		if got := profiletest.Folded(p); got != tree || profiletest.Folded(again) != tree || again.Meta.Extra.Text("weightUnit") != "ticks" {
			t.Errorf("tree:\n%s", got)
		}
		for _, want := range []string{"B void draw<int>() 0 mesh 7,", "const 0 a b,", "(unsigned int) 1000 size=8,"} {
			if !strings.Contains(events, want) {
				t.Errorf("no %q in %s", want, events)
			}
		}
	}
}

func TestTicksAreNoMilliseconds(t *testing.T) {
	report := input.FromBytes("report", []byte(reportText()))
	p, _, err := format.Open([]input.File{report}, input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"folded": "ticks\nmain 650\n", "pprof": "ticks", "speedscope": `"unit":"none"`, "firefox": `"weightUnit":"ticks"`} {
		var text bytes.Buffer
		write, _ := format.Writer(name)
		if err := write(&text, p); err != nil || !strings.Contains(text.String(), want) {
			t.Errorf("%s lacks %q (%v)", name, want, err)
		}
		again, _, err := format.Open([]input.File{input.FromBytes(name, text.Bytes())}, input.Options{})
		if err != nil || !again.Meta.InTicks() {
			t.Errorf("%s loses the unit (%v)", name, err)
		}
	}
	if view, err := query.New(p).View(query.ViewRequest{}); err != nil || view.Unit != "ticks" || view.Total != 1020 {
		t.Errorf("the view is %+v (%v)", view, err)
	}
	_, _, err = format.Open([]input.File{report, input.FromBytes("trace", []byte(`[{"ph":"X","ts":0,"dur":1}]`))}, input.Options{})
	if err == nil || fault.From(err, "").Code != fault.Mismatch {
		t.Errorf("merging with milliseconds gives %v", err)
	}
}

func TestBadReports(t *testing.T) {
	text := reportText()
	row := strings.Index(text, "0x00000020")
	for bad, want := range map[string]fault.Error{
		text[:row+20]:                        {Code: fault.Truncated, Offset: int64(row)},
		strings.Replace(text, "300", "?", 1): {Code: fault.Malformed, Offset: int64(row)},
		text[:100]:                           {Code: fault.Empty, Offset: fault.NoOffset},
	} {
		_, err := depthtrace.Report.Read(input.FromBytes("x", []byte(bad)), input.Options{})
		if got := fault.From(err, ""); got.Code != want.Code || got.Offset != want.Offset {
			t.Errorf("got %s: %v, want %s", got.Code, err, want.Code)
		}
	}
}

func FuzzReport(f *testing.F) {
	f.Add([]byte(reportText()))
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := depthtrace.Report.Read(input.FromBytes("x", data), input.Options{}); err == nil && p.Validate() != nil {
			t.Fatal(p.Validate())
		}
	})
}
