package symbolize

import (
	"debug/macho"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/symbolize/debuginfo/dwarftest"
)

const machOBase = 0x1_0000_0000

// machO returns a file with three functions of 0x20 bytes from 0x1000 on, of which
// the second is stripped. Its UUID repeats one byte. As a dSYM it also has DWARF
// for the first.
func machO(cpu macho.Cpu, uuid byte, dSYM bool) []byte {
	const dataOffset = 1024
	pack := dwarftest.Pack
	name := func(text string) (padded [16]byte) { copy(padded[:], text); return }
	var data []byte
	place := func(content []byte) (offset, size uint32) {
		data = append(data, content...)
		return uint32(dataOffset + len(data) - len(content)), uint32(len(content))
	}
	segment := func(title string, address uint64, sections ...macho.Section64) []byte {
		header := macho.Segment64{Cmd: macho.LoadCmdSegment64, Name: name(title), Addr: address, Memsz: 0x2000, Nsect: uint32(len(sections))}
		header.Len = uint32(binary.Size(header) + binary.Size(sections))
		return pack(header, sections)
	}
	symbols, _ := place(pack([]macho.Nlist64{
		{Name: 1, Type: 0x0f, Sect: 1, Value: machOBase + 0x1000},
		{Name: 12, Type: 0x0e, Sect: 1, Value: machOBase + 0x1040},
		{Name: 12, Type: 0x24, Sect: 1, Value: machOBase + 0x1020}, // a debugger's entry
	}))
	names, namesSize := place([]byte("\x00__Z5outerv\x00_last\x00"))
	starts, startsSize := place([]byte{0x80, 0x20, 0x20, 0x20, 0})
	commands := [][]byte{
		segment("__PAGEZERO", 0),
		segment("__TEXT", machOBase, macho.Section64{Name: name("__text"), Addr: machOBase + 0x1000, Size: 0x60, Flags: hasInstructions}),
		pack(uint32(loadUUID), uint32(24), slices.Repeat([]byte{uuid}, 16)),
		pack(macho.SymtabCmd{Cmd: macho.LoadCmdSymtab, Len: 24, Symoff: symbols, Nsyms: 3, Stroff: names, Strsize: namesSize}),
		pack(uint32(loadFunctionStarts), uint32(16), starts, startsSize),
	}
	if dSYM {
		var sections []macho.Section64
		dwarf := dwarftest.Sections(machOBase+0x1000, 1, 0)
		for _, title := range slices.Sorted(maps.Keys(dwarf)) {
			offset, size := place(dwarf[title])
			sections = append(sections, macho.Section64{Name: name("__debug_" + title), Offset: offset, Size: uint64(size)})
		}
		commands = append(commands, segment("__DWARF", machOBase+0x2000, sections...))
	}
	all := slices.Concat(commands...)
	head := pack(macho.FileHeader{Magic: macho.Magic64, Cpu: cpu, Type: macho.TypeExec, Ncmd: uint32(len(commands)), Cmdsz: uint32(len(all))}, uint32(0), all)
	return slices.Concat(head, make([]byte, dataOffset-len(head)), data)
}

// universal returns a fat file. Only its arm64 part, with the UUID of 0xbb, has DWARF.
func universal() []byte {
	intel, arm := machO(macho.CpuAmd64, 0xaa, false), machO(macho.CpuArm64, 0xbb, true)
	header, _ := binary.Append(nil, binary.BigEndian, []uint32{
		macho.MagicFat, 2,
		uint32(macho.CpuAmd64), 0, 48, uint32(len(intel)), 0,
		uint32(macho.CpuArm64), 0, uint32(48 + len(intel)), uint32(len(arm)), 0,
	})
	return slices.Concat(header, intel, arm)
}

func machOID(digit string) string { return strings.Repeat(digit, 32) + "0" }

func TestMachOAndItsDSYM(t *testing.T) {
	s := NewSession(sampled(library("app", machOID("A")), 0x1009, 0x1025, 0x105f, 0x1060))
	app := input.FromBytes("app", machO(macho.CpuAmd64, 0xaa, false))
	wantSamples(t, attach(t, s, app), "outer()", "0x1025", "last", "0x1060")
	bundle := []input.File{
		textFile("app.dSYM/Contents/Info.plist", "<?xml?>"),
		input.FromBytes("app.dSYM/Contents/Resources/DWARF/app", machO(macho.CpuAmd64, 0xaa, true)),
	}
	wantSamples(t, attach(t, s, bundle...), "outer() main.c:11 > inner0 inner.h:3", "0x1025", "last", "0x1060")
	checkRepeatable(t, s, append(bundle, app)...)
}

func TestFatFileGivesTheRightArchitecture(t *testing.T) {
	fat := input.FromBytes("app", universal())
	for _, c := range []struct{ id, arch, want, state string }{
		{machOID("A"), "", "outer()", Resolved},
		{machOID("B"), "", "outer() main.c:10", Resolved},
		{"", "arm64", "outer() main.c:10", Resolved},
		{"", "", "0x1000", Mismatched},
		{machOID("C"), "arm64", "0x1000", Mismatched},
	} {
		lib := library("app", c.id)
		lib.Arch = c.arch
		s := NewSession(sampled(lib, 0x1000))
		if wantSamples(t, attach(t, s, fat), c.want); s.Modules()[0].State != c.state {
			t.Errorf("%+v: %+v", c, s.Modules()[0])
		}
	}
	_, err := NewSession(sampled(library("app", ""), 0x1000)).Attach([]input.File{input.FromBytes("app", universal()[:2300])})
	wantFault(t, err, fault.Truncated, "app")
}
