package symbolize

import (
	"debug/macho"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

const breakpadText = "MODULE Linux x86_64 " + breakpadID + ` program
INFO CODE_ID 00112233445566778899AABBCCDDEEFF01234567
FILE 0 /src/main file.c
FILE 7 /src/inner.h
INLINE_ORIGIN 0 middle(int, char)
INLINE_ORIGIN 1 inner()
FUNC m 1000 40 0 outer(char const*)
INLINE 0 11 0 0 1010 10 1030 8
INLINE 1 21 7 1 1014 4
1000 10 10 0
1010 4 20 7
1014 4 30 7
1030 8 22 7
FUNC 3000 10 0 no lines
PUBLIC 1000 0 same_as_outer
PUBLIC m 2000 0 _Z8exportedv
STACK CFI INIT 1000 40 .cfa: $rsp 8 +
`

func TestBreakpad(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(breakpadText)
	for _, text := range []string{breakpadText, "\ufeff" + strings.ReplaceAll(breakpadText, "\n", "\r\n"), utf16, strings.ReplaceAll(breakpadText, "\n", "  \n \n")} {
		s := NewSession(sampled(library("other name", breakpadID), 0xfff, 0x1000, 0x1015, 0x1037, 0x1038, 0x1040, 0x2fff, 0x3001, 0x3010))
		wantSamples(t, attach(t, s, textFile("x", text)),
			"0xfff",
			"outer(char const*) main file.c:10",
			"outer(char const*) main file.c:11 > middle(int, char) inner.h:21 > inner() inner.h:30",
			"outer(char const*) main file.c:11 > middle(int, char) inner.h:22",
			"outer(char const*)", "0x1040", "exported()", "no lines", "0x3010")
		checkRepeatable(t, s, textFile("x", text))
	}
}

func TestDamagedBreakpadTellsThePlace(t *testing.T) {
	text := strings.Replace(breakpadText, "FUNC 3000", "FUNC 30zz", 1)
	_, err := NewSession(sampled(library("program", ""), 0x1000)).Attach([]input.File{textFile("p.sym", text)})
	if wantFault(t, err, fault.Malformed, "p.sym"); fault.From(err, "").Offset != int64(strings.Index(text, "FUNC 30zz")) {
		t.Errorf("wrong place: %v", err)
	}
}

func TestBreakpadCannotPlaceFileOffsets(t *testing.T) {
	lib := library("program", breakpadID)
	lib.SetFileOffsets(true)
	s := NewSession(sampled(lib, 0x1000))
	wantSamples(t, attach(t, s, textFile("p.sym", breakpadText)), "0x1000")
	if status := s.Modules()[0]; status.State != Missing || !strings.Contains(status.Message, "Give the binary") {
		t.Errorf("got %+v", status)
	}
}

const samplySyms = `{"data":[{"debug_name":"program","debug_id":"33221100-5544-7766-8899-aabbccddeeff","code_id":"",
"known_addresses":[[4097,0],[4100,0],[8192,1]],"symbol_table":[
{"rva":4096,"size":64,"symbol":1,"frames":[{"function":2,"file":3,"line":5},{"function":null,"file":null,"line":null}]},
{"rva":8192,"symbol":2}]}],"string_table":["UNKNOWN","outer","inner","/src/a.rs"]}`

func TestSamplySyms(t *testing.T) {
	opened := sampled(library("program", breakpadID), 4097, 4098, 8192)
	wantSamples(t, attach(t, NewSession(opened), textFile("p.syms.json", samplySyms)), "outer > inner a.rs:5", "0x1002", "inner")
	for _, change := range [][2]string{{"[8192,1]", "[8192,2]"}, {`"symbol":2`, `"symbol":4`}, {"[4097,0]", "[-1,0]"}, {"[4097,0]", "[4097]"}} {
		_, err := NewSession(opened).Attach([]input.File{textFile("bad", strings.Replace(samplySyms, change[0], change[1], 1))})
		wantFault(t, err, fault.Malformed, "bad")
	}
}

const perfMapText = `7f0000001000 100 JS:~old file.js:1
7f0000002000 20 JS:other
0x7f0000001040 0x10 JS:*new file.js:9
7f00000030`

func jitProfile(pids ...string) *profile.Profile {
	b := profile.NewBuilder(profile.New())
	var stacks []int32
	for _, address := range []uint64{0x7f0000001000, 0x7f000000104f, 0x7f0000002020} {
		stacks = append(stacks, b.Stack(profile.None, b.Frame(b.AddressFrame(profile.None, address))))
	}
	for _, pid := range pids {
		addThread(b, pid, stacks...)
	}
	return b.Profile
}

func TestPerfMapsServeTheirProcesses(t *testing.T) {
	first := []string{"JS:~old file.js:1", "JS:*new file.js:9", "0x7f0000002020"}
	maps := []input.File{textFile("/tmp/perf-1.map", perfMapText), textFile("perf-2.map", "7f0000002000 21 second\n")}
	s := NewSession(jitProfile("1", "2", "3", "1"))
	wantSamples(t, attach(t, s, maps...), slices.Concat(first,
		[]string{"0x7f0000001000", "0x7f000000104f", "second"}, []string{"0x7f0000001000", "0x7f000000104f", "0x7f0000002020"}, first)...)
	checkRepeatable(t, s, maps...)

	// In a container, the process knows itself by another id.
	wantSamples(t, attach(t, NewSession(jitProfile("77")), maps[0]), first...)
}

func TestManyOverlappingEntries(t *testing.T) {
	const count = 100_000
	addresses := make([]uint64, count)
	var text strings.Builder
	for i := range addresses {
		addresses[i] = 0x100000 + uint64(i)
		fmt.Fprintf(&text, "100000 %x f%d\n", count-i, i)
	}
	symbols, err := perfMap{textFile("map", text.String())}.resolve(addresses)
	if err != nil || symbols[0].outer().Function != fmt.Sprint("f", count-1) || symbols[count-1].outer().Function != "f0" {
		t.Errorf("got %v and %v, %v", symbols[0], symbols[count-1], err)
	}
}

func FuzzAttach(f *testing.F) {
	for _, seed := range []string{breakpadText, samplySyms, perfMapText, string(universal()), string(machO(macho.CpuAmd64, 1, true))} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		checkAnyFile(t, sampled(library("program", ""), 0x1001, 0x1015, 0x2000), data)
		checkAnyFile(t, jitProfile("1"), data)
	})
}

func TestPerfMapMayHaveBlankLines(t *testing.T) {
	if !IsSymbolFile([]byte("7f001000 10 a\n  \n7f002000 10 b\n\n\n")) {
		t.Error("it is not recognized")
	}
}

func TestLimitOfALine(t *testing.T) {
	file := textFile("p.sym", breakpadText+"PUBLIC 1 0 "+strings.Repeat("x", maxLine))
	_, err := NewSession(sampled(library("program", breakpadID), 0x1000)).Attach([]input.File{file})
	wantFault(t, err, fault.Limit, "p.sym")
}
