package main

import (
	"bytes"
	"encoding/binary"
	"log"
)

// The layout of Go's table of functions, as in runtime.pcHeader and runtime._func.
const (
	funcCountAt = 8
	offsetsAt   = 32
	pcspAt      = 16
	pcfileAt    = 20
	pclnAt      = 24
	npcdataAt   = 28
	cuOffsetAt  = 32
	startLineAt = 36
	pcdataAt    = 44
)

// tableMagic starts the table in this layout, for 8-byte pointers.
var tableMagic = []byte{0xf1, 0xff, 0xff, 0xff, 0, 0, 1, 8}

// dropLines blanks the file names and line numbers, which serve only the stack
// trace of a crash. The runtime takes an offset of 0 for no table.
func dropLines(image []byte) {
	if bytes.Count(image, tableMagic) != 1 {
		log.Fatal("Go's table of functions has changed")
	}
	table := image[bytes.Index(image, tableMagic):]
	word := func(data []byte, at int) int { return int(binary.LittleEndian.Uint32(data[at:])) }
	units, values, funcs := word(table, offsetsAt+8), word(table, offsetsAt+24), word(table, offsetsAt+32)
	// Functions share equal runs of values, so those to keep are copied.
	old, kept := table[values:funcs], make([]byte, funcs-values)
	keep := func(start int) {
		if c := (cursor{old, start}); start != 0 {
			// A run has pairs of changes to the value and the pc. Only the first value may be 0.
			for first := true; c.unsigned() != 0 || first; first = false {
				c.unsigned()
			}
			copy(kept[start:], old[start:c.at])
		}
	}
	for i := range word(table, funcCountAt) {
		f := table[funcs+word(table, funcs+8*i+4):]
		keep(word(f, pcspAt))
		for n := range word(f, npcdataAt) {
			keep(word(f, pcdataAt+4*n))
		}
		for _, at := range []int{pcfileAt, pclnAt, cuOffsetAt, startLineAt} {
			clear(f[at : at+4])
		}
	}
	clear(table[units:values])
	copy(old, kept)
}
