package perf

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/formattest"
	"github.com/tracefold/tracefold/core/profile"
)

var format = formattest.Format{Name: "perf", Detect: Detect, Read: Read}

const chain = "\n\t            116b work+0x25 (/bin/a)\n\t            1191 main+0x1a (/bin/a)\n\n"

func TestHeaders(t *testing.T) {
	for _, c := range []struct{ header, thread, unit, weight string }{
		{"hot 18996  1916.839491:    1001001 cpu-clock: ", "hot 18996/18996", profile.WeightTime, "1.001001"},
		{"Web Content 2 70/71 [003]  1.000000001:          7 cycles:uppp: ", "Web Content 2 70/71", profile.WeightSamples, "7"},
		{"kworker/0:1 12 [000] K     5.000001:     250000 task-clock:ppp:", "kworker/0:1 12/12", profile.WeightTime, "0.25"},
		{"v 1.5: x 12  5.000001: cpu-clock: ", "v 1.5: x 12/12", profile.WeightSamples, "1"},
		{"#1 S 12  5.000001:          3 cpu_core/cycles/P: ", "#1 S 12/12", profile.WeightSamples, "3"},
		{":-1    -1 [001]  5.000001:          3 cycles: ", ":-1 -1/-1", profile.WeightSamples, "3"},
		{"a 12 [001]  5.000001: sched:sched_switch: prev_comm=a 1.000000: prev_pid=12", "a 12/12", profile.WeightSamples, "1"},
		{"my (a) 1 14427 ", "my (a) 1 14427/14427", profile.WeightSamples, "1"},
		{"14427    2000000 cpu-clock: ", "14427 14427/14427", profile.WeightTime, "2"},
		{"java 14427 cycles: ", "java 14427/14427", profile.WeightSamples, "1"},
		{"java   348.540129: ", "java 0/0", profile.WeightSamples, "1"},
		{"", "0 0/0", profile.WeightSamples, "1"},
		{"Warning:\nProcessed 9 events and lost 1\na 12  5.000001: cycles: ", "a 12/12", profile.WeightSamples, "1"},
	} {
		t.Run(c.header, func(t *testing.T) {
			p := format.Open(t, c.header+chain, "")
			formattest.WantThreads(t, p, c.thread)
			formattest.WantStacks(t, p, c.unit, "main;work "+c.weight)
		})
	}
}

// describe lists the frames of the last sample, root first.
func describe(p *profile.Profile) string {
	var frames []string
	stacks := p.Threads[len(p.Threads)-1].Samples.Stack
	for stack := stacks[len(stacks)-1]; stack != profile.None; stack = p.Stacks.Prefix[stack] {
		f := p.Frames.Row(p.Stacks.Frame[stack])
		text := strings.Repeat(">", int(f.InlineDepth)) + p.FuncName(f.Func) + "|" + p.ResourceName(f.Func)
		if f.Lib != profile.None {
			text += fmt.Sprintf("+%x", uint64(f.Address))
		}
		if f.Line != profile.None {
			text += fmt.Sprintf("|%s:%d", p.FileName(f.Func), f.Line)
		}
		frames = append(frames, text)
	}
	slices.Reverse(frames)
	return strings.Join(frames, "; ")
}

func TestFrames(t *testing.T) {
	const sample = "a 7/7  5.000001:          1 cycles: "
	mapped := func(pid int, region, path string) string {
		return fmt.Sprintf("a %d/%d  5.000000: PERF_RECORD_MMAP2 %[1]d/%[1]d: [%[3]s fe:00 1 0]: r-xp %s\n", pid, pid, region, path)
	}
	// The offsets of this program's code lie among its addresses too.
	large := mapped(7, "0x400000(0x900000) @ 0", "/bin/node") + mapped(7, "0x7f0000026000(0x9000) @ 0x26000", "/lib/libc.so.6")
	for name, c := range map[string]struct{ text, want string }{
		"callers point into the call": {sample + chain, "main|a+1190; work|a+116b"},
		"an interrupted frame does not": {
			sample + "\n\tffffffff81000010 page_fault+0x1 ([kernel.kallsyms])\n\tffffffffc0000010 [unknown] ([xfs])\n\t 1000 f (/bin/a)\n\t 2000 [unknown] (/bin/a)\n",
			"0x1fff|a+1fff; f|a+1000; 0xffffffffc0000010|[xfs]; page_fault|[kernel.kallsyms]",
		},
		"parentheses and spaces": {
			sample + "\n\t 10 f(void (*)(int)) const+0x4 (/my (a) 1/lib x.so (deleted))\n\t 21 _Z4betav (/odd) name)\n\t 31 g(int (&)[2])\n",
			"g(int (&)[2])|; beta()|odd) name+20; f(void (*)(int)) const|lib x.so+10",
		},
		"no library": {sample + "\n\t 7f10 JS:*f /a.js:4:19+0x490 (/tmp/perf-7.map)\n\t 7f20 [unknown] (/tmp/perf-7.map)\n\t 0 [unknown] ([unknown])\n", "0x0|; 0x7f20|; JS:*f /a.js:4:19|"},
		"inlines": {
			sample + "\n\t 131f rotate+0x2f (inlined)\n\t 131f step+0x2f (inlined)\n\t 131f sum+0x2f (/bin/a)\n\t 1400 sum+0x1 (inlined)\n\t 1400 sum+0x1 (inlined)\n\t 10f2 main (/bin/a)\n",
			"main|a+10f1; sum|a; sum|a; sum|a+131f; >step|a+131f; >>rotate|a+131f",
		},
		"source lines": {
			sample + "\n\t 131f step+0x2f\n  hot.h:2 (inlined)\n\t 131f sum+0x2f (/bin/a)\n  my hot.c:16\n\t 10f2 main (/bin/a)\n  a[10f2]",
			"main|a+10f1; sum|a+131f|my hot.c:16; >step|a+131f|hot.h:2",
		},
		"spaces for tabs":    {"a\t7 [007] 5.9540:\t\t1 cycles:\n        6c4\tLock::unlock() (/libc.so)\n        535\tmain (/libc.so)\n", "main|libc.so+534; Lock::unlock()|libc.so+6c4"},
		"no call graph":      {"      " + sample + "     5559f868331f sum+0x2f (/bin/a)\n", "sum|a"},
		"after an address":   {"      " + sample + "     7ffc00001000 [unknown] ([stack])           401234 sum (/bin/a)\n  a.c:3\n", "sum|a|a.c:3"},
		"no frame at all":    {"      " + sample + "prev_pid=12 prio=120\n", "[unknown]|"},
		"offsets":            {large + sample + "\n\t 500000 [unknown] (/bin/node)\n\t 27001 start (/lib/libc.so.6)\n", "start|libc.so.6+27000; 0x500000|node+500000"},
		"absolute":           {large + sample + "\n\t 500000 [unknown] (/bin/node)\n\t 7f0000027001 start (/lib/libc.so.6)\n", "start|libc.so.6+27000; 0x100000|node+100000"},
		"absolute, unmapped": {sample + "\n\t aaaac1479980 [unknown] (/bin/a)\n", "0xaaaac1479980|a"},
		"dsoff":              {sample + "\n\t aaaac1479980 [unknown] (/bin/a+0x9980)\n", "0x9980|a+9980"},
		"its own process": {
			mapped(7, "0x55550000(0x9000) @ 0x1000", "/bin/a") + mapped(8, "0x55551000(0x9000) @ 0x1000", "/bin/a") + "      " + sample + "         55552010 [unknown] (/bin/a)\n",
			"0x3010|a+3010",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := format.Open(t, c.text, "")
			if got := describe(p); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			formattest.WantNotices(t, p)
		})
	}
}

func TestRecords(t *testing.T) {
	p := format.Open(t, `a 7  5.000000: PERF_RECORD_MMAP2 7/7: [0x401000(0x1000) @ 0x1000 <00112233445566778899aabbccddeeff01020304>]: r-xp /bin/a
a 7  5.000001: PERF_RECORD_FORK(7:8):(7:7)
a 7  5.000002: PERF_RECORD_LOST lost 12
PERF_RECORD_FINISHED_ROUND
a 8  5.000004: cycles: `+chain+"worker 8  5.000003: cycles: "+chain+"a 7  5.000005: cycles: \n\t 10 f (/other/a)\n", "")
	formattest.WantThreads(t, p, "worker 7/8", "a 7/7")
	formattest.WantNotices(t, p, "lost 12")
	if len(p.Libs) != 2 || p.Libs[0].CodeID != "00112233445566778899aabbccddeeff01020304" || !p.Libs[0].HasFileOffsets() || p.Libs[1].CodeID != "" {
		t.Errorf("the libraries are %+v", p.Libs)
	}
	if times := p.Threads[0].Samples.Time; !slices.Equal(times, []float64{0, 0.001}) {
		t.Errorf("the times are %v", times)
	}
}

func TestMicrosecondsWithoutLeadingZeros(t *testing.T) {
	p := format.Open(t, "a\t7 [007] 9.999000:\t\t1 cycles:"+chain+"a\t7 [007] 10.9540:\t\t1 cycles:"+chain, "")
	if times := p.Threads[0].Samples.Time; !slices.Equal(times, []float64{0, 10.54}) {
		t.Errorf("the times are %v", times)
	}
}

func TestEventsStayApart(t *testing.T) {
	text := "a 7  5.000001:          5 page-faults/period=5/: " + chain + "a 7  5.000002:    1000000 cpu-clock:u: " + chain + "a 7  5.000003:    3000000 cpu-clock:u: " + chain
	p := format.Open(t, text, "")
	formattest.WantStacks(t, p, profile.WeightTime, "main;work 4")
	formattest.WantNotices(t, p, "page-faults")
	if want := []string{"cpu-clock:u", "page-faults/period=5/", "samples"}; !slices.Equal(p.Weights, want) {
		t.Errorf("the weights are %q", p.Weights)
	}
	formattest.WantStacks(t, format.Open(t, text, "page-faults"), profile.WeightSamples, "main;work 5")
	formattest.WantStacks(t, format.Open(t, text, "samples"), profile.WeightSamples, "main;work 2")
	format.Refuses(t, text, "cycles", fault.NotFound, "page-faults/period=5/, cpu-clock:u, samples")

	const header = "# ========\n# captured on : today\n# event : name = dummy:u, , type = 1\n# event : name = page-faults/period=5/, , type = 1\n"
	formattest.WantStacks(t, format.Open(t, header+text, ""), profile.WeightSamples, "main;work 5")
	format.Refuses(t, header, "", fault.Empty, "no samples")
}

func TestCutOff(t *testing.T) {
	text := strings.Repeat("a 7  5.000001: cycles: "+chain, 2)
	whole := format.Open(t, strings.TrimSpace(text), "")
	formattest.WantStacks(t, whole, profile.WeightSamples, "main;work 2")
	formattest.WantNotices(t, whole)
	cut := format.Open(t, text[:len(text)-15], "")
	formattest.WantStacks(t, cut, profile.WeightSamples, "main;work 1")
	formattest.WantNotices(t, cut, "cut off")
}

func TestDeepStack(t *testing.T) {
	for _, frame := range []string{"\t 10 f (/bin/a)\n", "\t 10 f (inlined)\n"} {
		if p := format.Open(t, "a 7  5.000001: cycles: \n"+strings.Repeat(frame, 100_000)+"\t 10 main (/bin/a)\n", ""); p.Stacks.Len() != 100_001 {
			t.Errorf("there are %d stacks", p.Stacks.Len())
		}
	}
}

func TestOtherTextIsNotDetected(t *testing.T) {
	for _, text := range []string{"", "main;a 1\nmain;b 2\n", "[    1.000000] usb 1: found\n", "Chapter 1\n\nadd 2\n", "note 12 says: hello\n"} {
		if Detect([]byte(text)) {
			t.Errorf("%q is taken for perf's", text)
		}
	}
}

func FuzzRead(f *testing.F) {
	format.Fuzz(f, "a 1"+chain, "  a 7  5.000001: 1 cycles:      5559f868331f sum (/a)\n  a.c:1\n")
}
