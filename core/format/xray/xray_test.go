package xray

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

func mustRead(t *testing.T, log input.File, symbols ...input.File) *profile.Profile {
	t.Helper()
	if head, _ := log.ReadAll(); !detect(head) {
		t.Fatal("not detected")
	}
	p, err := read(log, input.Options{Symbols: symbols})
	if err == nil {
		err = p.Validate()
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func checkRefused(t *testing.T, log input.File, code fault.Code, text string, symbols ...input.File) {
	t.Helper()
	head, _ := log.ReadAll()
	_, err := read(log, input.Options{Symbols: symbols})
	if found, ok := errors.AsType[*fault.Error](err); !detect(head) || !ok || found.Code != code || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %s with %q", err, code, text)
	}
}

func check(t *testing.T, p *profile.Profile, folded string, notices ...string) {
	t.Helper()
	if got := strings.ReplaceAll(strings.TrimSpace(profiletest.Folded(p)), "\n", ", "); got != folded {
		t.Errorf("got  %s\nwant %s", got, folded)
	}
	if !slices.EqualFunc(p.Notices, notices, strings.Contains) {
		t.Errorf("the notices are %q, want %q", p.Notices, notices)
	}
}

// The test logs have 10,000 ticks a ms, from a base that float64 cannot hold.
const tick, base = 10_000, 1<<62 + 1

func pack(order binary.ByteOrder, size int, fields ...any) (data []byte) {
	for _, field := range fields {
		data, _ = binary.Append(data, order, field)
	}
	return append(data, make([]byte, size-len(data))...)
}

func logOf(order binary.ByteOrder, version, mode uint16, parts ...[]byte) input.File {
	head := pack(order, headerSize, version, mode, uint32(3), uint64(tick*1000), uint64(128))
	return input.FromBytes("log", append(head, slices.Concat(parts...)...))
}

type call struct {
	kind   eventKind
	id, ms uint32
}

func basicLog(order binary.ByteOrder, records ...call) input.File {
	var data []byte
	for _, c := range records {
		if c.kind == argument {
			data = append(data, pack(order, 32, uint32(0), c.id, uint32(8), uint32(7), uint64(c.ms))...)
			order.PutUint16(data[len(data)-32:], basicArgument)
		} else {
			data = append(data, pack(order, 32, uint16(0), uint8(0), c.kind, c.id, base+tick*uint64(c.ms), uint32(8), uint32(7))...)
		}
	}
	return logOf(order, 3, modeBasic, data)
}

var le = binary.LittleEndian

func meta(kind uint8, fields ...any) []byte {
	return pack(le, 16, append([]any{kind<<1 | 1}, fields...)...)
}

// after is an FDR record that comes ms after the one before.
func after(ms uint32, kind eventKind, id uint32) []byte {
	return pack(le, 8, id<<4|uint32(kind)<<1, ms*tick)
}

func fdrBufferOf(tid uint32, seconds uint64, micros uint32, ms uint64, records ...[]byte) []byte {
	body := slices.Concat(meta(fdrBuffer, tid), meta(fdrWallTime, seconds, micros), meta(fdrProcess, uint32(7)), meta(fdrCPU, uint16(1), base+ms*tick))
	body = append(body, slices.Concat(records...)...)
	return append(meta(fdrExtents, uint64(len(body))), body...)
}

const yamlMap = `---
- { id: 1, address: 0x10, function: 0x10, kind: function-enter, always-instrument: true, function-name: main, version: 2 }
- { id: 1, address: 0x18, function: 0x10, kind: function-exit, always-instrument: true, function-name: main, version: 2 }
- { id: 2, address: 0x20, function: 0x20, kind: log-args-enter, always-instrument: true, function-name: 'f<''}'', 1>', version: 2 }
- { id: 2, address: 0x28, function: 0x20, kind: tail-exit, always-instrument: true,
    function-name: 'f<''}'', 1>', version: 2 }
- { id: 3, address: 0x30, function: 0x30, kind: function-enter, always-instrument: true, function-name: "gr\u00fcn", version: 2 }
- { id: 3, address: 0x38, function: 0x30, kind: function-exit, always-instrument: true, function-name: "gr\u00fcn", version: 2 }
...
`

func mapFile(name, text string) input.File { return input.FromBytes(name, []byte(text)) }

func markersOf(p *profile.Profile) (list []string) {
	for m, i := &p.Threads[0].Markers, 0; i < m.Len(); i++ {
		o := profile.ParseObject(p.Payloads.Bytes(m.Payload[i]))
		list = append(list, fmt.Sprintf("%s %v %s%s", p.Strings.Get(m.Name[i]), m.Start[i], o.Text("text"), o.Text("arguments")))
	}
	return list
}

var tailCalls = []call{{entry, 1, 0}, {entryWithArguments, 2, 1}, {argument, 2, 42}, {tailExit, 2, 3}, {entry, 3, 3}, {exit, 3, 7}, {exit, 1, 8}}

func TestBasic(t *testing.T) {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		p := mustRead(t, basicLog(order, tailCalls...), mapFile("map", "\ufeff"+strings.ReplaceAll(yamlMap, "\n", "\r\n")))
		check(t, p, "main 2, main;f<'}', 1> 2, main;grün 4")
		if got := markersOf(p); !slices.Equal(got, []string{"f<'}', 1> 1 42"}) || p.Threads[0].TID != "8" || p.Threads[0].PID != "7" {
			t.Errorf("thread %s has the markers %q", p.Threads[0].TID, got)
		}
	}
	check(t, mustRead(t, basicLog(le, tailCalls...)), "#1 2, #1;#2 2, #1;#3 4", "XRay ids")
}

func TestUnmatchedRecords(t *testing.T) {
	// An exception, an exit of nothing, an outer call that began earlier, and one that never ends.
	log := basicLog(le, call{entry, 1, 0}, call{entry, 2, 1}, call{entry, 2, 2}, call{exit, 9, 3}, call{exit, 1, 4},
		call{exit, 3, 6}, call{entry, 1<<24 | 5, 7}, call{entry, 1, 9})
	check(t, mustRead(t, log), "#3 2, #3;#1 1, #3;#1;#2 1, #3;#1;#2;#2 2, #5 in object 1 2", "XRay ids", "1 exits")
}

func TestFDR(t *testing.T) {
	// The later buffer comes first, and has the smaller fraction of a second.
	log := logOf(le, 5, modeFDR,
		fdrBufferOf(70000, 2, 1, 5, after(0, exit, 3), meta(fdrWrap, uint64(base+8*tick)), after(1, exit, 1)),
		meta(fdrExtents, uint64(0)),
		fdrBufferOf(70000, 1, 900, 0, after(0, entryWithArguments, 2), meta(fdrArgument, uint64(1)), meta(fdrArgument, uint64(1<<53+1)),
			meta(fdrCustom, uint32(3), uint32(tick)), []byte("a\x00b"), after(1, tailExit, 2),
			meta(fdrTyped, uint32(2), uint32(tick), uint16(9)), []byte{0xff, 1}, after(0, entry, 3)))
	p := mustRead(t, log, mapFile("map", yamlMap))
	check(t, p, "main 5, main;f<'}', 1> 2, main;grün 2")
	if got := markersOf(p); !slices.Equal(got, []string{"Custom event 1 a\x00b", "f<'}', 1> 0 1, 9007199254740993", "Typed event 9 3 ff 01"}) {
		t.Errorf("the markers are %q", got)
	}
	if thread := p.Threads[0]; thread.TID != "70000" || thread.Calls.Len() != 2 {
		t.Errorf("thread %s has %d calls", thread.TID, thread.Calls.Len())
	}
}

func TestFDRVersion1(t *testing.T) {
	buffer := func(ms uint64, record []byte) []byte {
		data := slices.Concat(meta(fdrBuffer, uint16(8), uint16(0xeeee)), meta(fdrWallTime, ms), meta(fdrCPU, uint16(0), base+ms*tick), record, meta(fdrEnd))
		return append(data, strings.Repeat("x", 128-len(data))...)
	}
	p := mustRead(t, logOf(le, 1, modeFDR, buffer(0, after(0, entry, 1)), buffer(3, after(1, exit, 1))), mapFile("map", yamlMap))
	if check(t, p, "main 4"); p.Threads[0].TID != "8" {
		t.Errorf("the thread is %s", p.Threads[0].TID)
	}
}

func TestCutOff(t *testing.T) {
	fdr := logOf(le, 5, modeFDR, fdrBufferOf(8, 0, 0, 0, after(0, entry, 1), after(1, entry, 3), after(2, exit, 3), after(1, exit, 1)))
	for _, log := range []input.File{fdr, basicLog(le, call{entry, 1, 0}, call{entry, 3, 1}, call{exit, 3, 3}, call{exit, 1, 4})} {
		data, _ := log.ReadAll()
		check(t, mustRead(t, input.FromBytes("log", data[:len(data)-3]), mapFile("map", yamlMap)), "main 1, main;grün 2", "log: the XRay log is cut off")
	}
}

func TestKeep(t *testing.T) {
	one := func(tid uint32) []byte { return fdrBufferOf(tid, 0, 0, 0, after(0, entry, tid), after(1, exit, tid)) }
	p, err := read(logOf(le, 5, modeFDR, one(1), one(2)), input.Options{Keep: input.Keep{Threads: []string{"2"}}})
	if err != nil {
		t.Fatal(err)
	}
	check(t, p, "#2 1", "XRay ids")
}

func TestRefusals(t *testing.T) {
	log, good := basicLog(le, tailCalls...), mapFile("good", yamlMap)
	changed := func(from, to string) input.File { return mapFile("other", strings.ReplaceAll(yamlMap, from, to)) }
	checkRefused(t, basicLog(le), fault.Empty, "no records")
	checkRefused(t, logOf(le, 5, modeFDR, fdrBufferOf(1, 0, 0, 0)), fault.Empty, "no records")
	checkRefused(t, logOf(le, 6, modeFDR, fdrBufferOf(1, 0, 0, 0)), fault.Unsupported, "version 6")
	checkRefused(t, logOf(le, 5, modeFDR, meta(fdrExtents, uint64(1<<60))), fault.Truncated, "cut off")
	checkRefused(t, input.FromBytes("log", pack(le, 32, uint64(0x7872617970726f66))), fault.Unsupported, "profiling mode")
	checkRefused(t, log, fault.Mismatch, "other: this XRay map cannot belong to log: the log has function 3", changed("id: 3", "id: 4"))
	checkRefused(t, log, fault.Mismatch, "a tail call of function 2", changed("tail-exit", "function-exit"))
	checkRefused(t, log, fault.Mismatch, "an entry with arguments", changed("log-args-enter", "function-enter"))
	checkRefused(t, log, fault.Truncated, "ends within an entry", mapFile("cut", yamlMap[:200]))
	checkRefused(t, log, fault.Usage, "both good and other", good, changed("0x30", "0x40"))
	check(t, mustRead(t, log, changed("id: 3", "id: 4"), changed("main", "''"), good), "main 2, main;f<'}', 1> 2, main;grün 4")
}

func TestFreshRecording(t *testing.T) {
	dir := t.TempDir()
	source := "int leaf(int n) { return n; }\nint twice(int n) { return leaf(n) + leaf(n); }\nint main() { return twice(0); }\n"
	for _, flags := range []string{"-fpie -pie", "-fno-pie -no-pie"} {
		program := filepath.Join(dir, flags)
		compile := exec.Command("clang++", append(strings.Fields(flags+" -fxray-instrument -fxray-instruction-threshold=1 -x c++ - -o"), program)...)
		compile.Stdin = strings.NewReader(source)
		if out, err := compile.CombinedOutput(); err != nil {
			t.Skipf("no clang++ with XRay: %v %s", err, out)
		}
		record := exec.Command(program)
		record.Dir, record.Env = dir, append(os.Environ(), "XRAY_OPTIONS=patch_premain=true xray_mode=xray-basic", "XRAY_BASIC_OPTIONS=func_duration_threshold_us=0")
		out, err := record.CombinedOutput()
		logs, _ := filepath.Glob(filepath.Join(dir, "xray-log."+flags+".*"))
		if err != nil || len(logs) != 1 {
			t.Fatalf("%v %s", err, out)
		}
		p := mustRead(t, load(t, logs[0]), load(t, program))
		var got []string
		for _, stack := range p.Threads[0].Calls.Stack {
			got = append(got, profiletest.Path(p, stack))
		}
		if want := []string{"main", "main;twice(int)", "main;twice(int);leaf(int)", "main;twice(int);leaf(int)"}; !slices.Equal(got, want) {
			t.Errorf("with %s the calls are %q", flags, got)
		}
		checkRefused(t, load(t, logs[0]), fault.Mismatch, "no xray_instr_map", load(t, "/bin/sh"))
	}
}

func FuzzRead(f *testing.F) {
	basic, _ := basicLog(le, tailCalls...).ReadAll()
	fdr, _ := logOf(le, 5, modeFDR, fdrBufferOf(1, 0, 0, 0, after(0, entryWithArguments, 2), meta(fdrArgument, uint64(1)),
		meta(fdrCustom, uint32(1)), []byte("x"), after(1, tailExit, 2), after(1, exit, 1))).ReadAll()
	f.Add(basic, yamlMap)
	f.Add(fdr, "")
	f.Fuzz(func(t *testing.T, data []byte, symbols string) {
		detect(data)
		p, err := read(input.FromBytes("log", data), input.Options{Symbols: []input.File{mapFile("map", symbols)}})
		if err == nil {
			if err := p.Validate(); err != nil {
				t.Fatal(err)
			}
		}
	})
}
