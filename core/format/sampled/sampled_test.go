package sampled

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/formattest"
)

func TestLinesOfAnyLength(t *testing.T) {
	var want []string
	for _, length := range []int{0, 1, 7, 8, 9, chunkSize - 40, chunkSize, 3 * chunkSize, 5} {
		want = append(want, strings.Repeat("\x8a", length)) // which differs from a line end in one bit
	}
	lines := NewLines(iotest.HalfReader(strings.NewReader(strings.Join(want, "\r\n"))))
	for i, line := range want {
		if !lines.Next() || string(lines.Line) != line || lines.Unended != (i == len(want)-1) {
			t.Fatalf("line %d has %d bytes, want %d", i, len(lines.Line), len(line))
		}
	}
	if lines.Next() || lines.Err() != nil {
		t.Errorf("there is more: %q, %v", lines.Line, lines.Err())
	}
}

func TestFailedReadGivesNoPartOfALine(t *testing.T) {
	lines := NewLines(io.MultiReader(strings.NewReader("a 1\nb 2"), iotest.ErrReader(fault.New(fault.IO, "gone"))))
	if !lines.Next() || lines.Next() {
		t.Errorf("the last line is %q", lines.Line)
	}
	formattest.WantFault(t, lines.Err(), fault.IO, "gone")
}

func TestBareEvent(t *testing.T) {
	for name, want := range map[string]string{
		"cycles:uppp": "cycles", "cpu-clock/freq=999/": "cpu-clock", "cpu_core/cycles/P": "cycles", "cpu/cycles,period=9/u": "cycles",
		"sched:sched_switch": "sched:sched_switch", "task-clock:HG": "task-clock", "page-faults/no-inherit/": "page-faults",
	} {
		if got := bareEvent(name); got != want {
			t.Errorf("%s gives %s, want %s", name, got, want)
		}
	}
}
