// Package dwarftest writes a little DWARF 4, for tests that have no compiler.
package dwarftest

import (
	"debug/dwarf"
	"encoding/binary"
	"fmt"
)

// UnitSize is the size of the code that each unit describes.
const UnitSize = 0x20

// Sections returns the sections, by names such as "info", of some units whose
// code follows one another from start on. Unit N has a function outerN at line 10
// of /src/main.c. From offset 8 up to 0x10 it is at line 3 of /src/inner.h, in a
// call of innerN that is inlined at line 11. After that it is at line 12. A string
// of some padding makes each unit longer.
func Sections(start uint64, units, padding int) map[string][]byte {
	const formAddr, formString, formData1, formData4, formStrp, formRef4, formSecOffset = 1, 8, 0x0b, 6, 0x0e, 0x13, 0x17
	name, low, high := byte(dwarf.AttrName), byte(dwarf.AttrLowpc), byte(dwarf.AttrHighpc)
	abbrev := []byte{
		1, byte(dwarf.TagCompileUnit), 1, low, formAddr, high, formData1,
		byte(dwarf.AttrStmtList), formSecOffset, byte(dwarf.AttrCompDir), formString, byte(dwarf.AttrProducer), formString, 0, 0,
		2, byte(dwarf.TagSubprogram), 0, name, formStrp, 0, 0,
		3, byte(dwarf.TagSubprogram), 1, name, formStrp, low, formAddr, high, formData4, 0, 0,
		4, byte(dwarf.TagInlinedSubroutine), 0, byte(dwarf.AttrAbstractOrigin), formRef4, low, formAddr, high, formData1,
		byte(dwarf.AttrCallFile), formData1, byte(dwarf.AttrCallLine), formData1, 0, 0,
		0,
	}
	filler := make([]byte, padding)
	for i := range filler {
		filler[i] = 'x'
	}
	var info, line, str []byte
	text := func(text string) uint32 {
		str = append(append(str, text...), 0)
		return uint32(len(str) - len(text) - 1)
	}
	for i := range units {
		address := start + uint64(i)*UnitSize
		unit := Pack(uint16(4), uint32(0), 8, 1, address, UnitSize, uint32(len(line)), "/src\x00", filler, 0)
		inner := uint32(4 + len(unit))
		unit = Pack(unit, 2, text(fmt.Sprint("inner", i)), 3, text(fmt.Sprint("outer", i)), address, uint32(UnitSize),
			4, inner, address+8, 8, 1, 11, 0, 0)
		info = append(info, sized(unit)...)

		const setAddress, row, advance, addLine, setFile, end = "\x00\x09\x02", 1, 2, 3, 4, "\x00\x01\x01"
		header := Pack(1, 1, 1, -5, 14, 10, []byte{0, 1, 1, 1, 1, 0, 0, 0, 1}, 0, "main.c\x00\x00\x00\x00inner.h\x00\x00\x00\x00", 0)
		line = append(line, sized(Pack(uint16(4), sized(header), setAddress, address, addLine, 9, row,
			advance, 8, setFile, 2, addLine, -7&0x7f, row, advance, 8, setFile, 1, addLine, 9, row, advance, 0x10, end))...)
	}
	return map[string][]byte{"abbrev": abbrev, "info": info, "line": line, "str": str}
}

func sized(content []byte) []byte { return Pack(uint32(len(content)), content) }

// Pack joins values in little-endian order. An int takes one byte.
func Pack(values ...any) (packed []byte) {
	for _, value := range values {
		switch value := value.(type) {
		case int:
			packed = append(packed, byte(value))
		case string:
			packed = append(packed, value...)
		default:
			var err error
			if packed, err = binary.Append(packed, binary.LittleEndian, value); err != nil {
				panic(err)
			}
		}
	}
	return packed
}
