package art

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/formattest"
	"github.com/tracefold/tracefold/core/profile"
)

var format = formattest.Format{Name: "art", Detect: Detect, Read: Read}

// pack writes each number in as many bytes as the one before it says.
func pack(pairs ...int) string {
	var data []byte
	for i := 0; i < len(pairs); i += 2 {
		data = append(data, le.AppendUint64(nil, uint64(pairs[i+1]))[:pairs[i]]...)
	}
	return string(data)
}

func header(version, recordSize int) string {
	return binaryMagic + pack(2, version, 2, 32, 8, 1234, 2, recordSize, 6, 0, 8, 0)
}

const (
	run, step           = 0, 4
	enter, exit, unwind = 0, 1, 2
)

var methods = []string{"0\tcom/app/Main\trun\t()V\tMain.java\n", "0x4\tcom.app.Main\tstep\t(I)V\tMain.java\n"}

func text(clock string) string {
	return fmt.Sprintf("*version\n3\nclock=%s\npid=70000\n*threads\n70000\tmain\n*methods\n%s*end\n", clock, strings.Join(methods, ""))
}

// records takes a method with its action, then a time for each clock.
func records(rows ...[]int) (data string) {
	for _, row := range rows {
		data += pack(2, 70000)
		for _, cell := range row {
			data += pack(4, cell)
		}
	}
	return data
}

var dual = records([]int{run | enter, 0, 1000}, []int{step | enter, 100, 2000}, []int{step | unwind, 300, 5000}, []int{run | exit, 400, 5500})

func TestBothFormsAndClocks(t *testing.T) {
	streaming := header(0xf3, 14) + pack(2, 0, 1, newThread, 2, 70000, 2, 4) + "main"
	for _, method := range methods {
		streaming += pack(2, 0, 1, newMethod, 2, len(method)) + method
	}
	const summaryText = "*version\n3\nclock=dual\npid=70000\n*threads\n70000\tmain\n*methods\n*end\n"
	for _, data := range []string{text("dual") + header(3, 14) + dual, streaming + dual + pack(2, 0, 1, summary, 4, len(summaryText)) + summaryText} {
		p := format.Open(t, data, "")
		formattest.WantThreads(t, p, "main 70000/70000")
		formattest.WantNotices(t, p)
		formattest.WantStacks(t, p, profile.WeightTime, "com.app.Main.run 1.5", "com.app.Main.run;com.app.Main.step 3")
		formattest.WantStacks(t, format.Open(t, data, "cpu"), profile.WeightTime, "com.app.Main.run 0.2", "com.app.Main.run;com.app.Main.step 0.2")
	}
	cut := format.Open(t, streaming+dual[:len(dual)-3], "")
	formattest.WantStacks(t, cut, profile.WeightTime, "com.app.Main.run 1", "com.app.Main.run;com.app.Main.step 3")
	formattest.WantNotices(t, cut, "cut off")
}

func TestMethodsThatWereRunningAndAWrappingClock(t *testing.T) {
	const late = 1<<32 - 1000
	p := format.Open(t, text("wall")+header(2, 0)+records([]int{8 | enter, late}, []int{8 | exit, late + 500}, []int{step | exit, 1000}, []int{run | exit, 4000}), "")
	formattest.WantStacks(t, p, profile.WeightTime, "com.app.Main.run 3", "com.app.Main.run;com.app.Main.step 1.5", "com.app.Main.run;com.app.Main.step;(method 0x8) 0.5")
	if calls := p.Threads[0].Calls.Len(); calls != 1 {
		t.Errorf("there are %d calls", calls)
	}
}

func TestRefusals(t *testing.T) {
	format.Refuses(t, header(0xf5, 0), "", fault.Unsupported, "version 5")
	format.Refuses(t, text("dual")[:30], "", fault.Truncated, "methods")
	format.Refuses(t, text("dual")+header(3, 14), "", fault.Empty, "no records")
	format.Refuses(t, text("dual")+header(3, 2)+dual, "", fault.Malformed, "too short")
	format.Refuses(t, text("wall")+header(2, 0)+records([]int{run, 0}), "cpu", fault.NotFound, "wall")
}

func FuzzRead(f *testing.F) { format.Fuzz(f) }
