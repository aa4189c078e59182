package main

import (
	"bytes"
	"log"
	"slices"
)

const (
	globalSection = 6
	typeI32       = 0x7f
	// firstSpare is the least that memory grows by, in pages of 64 KiB.
	firstSpare = 4096
)

// growInSteps makes memory grow by half, and serves Go's small requests from
// the spare pages. Each growth detaches the host's views and prompts its
// collector, while a page that nothing touches costs no real memory.
func (m *module) growInSteps() {
	globals := &m.sections[slices.IndexFunc(m.sections, func(s section) bool { return s.id == globalSection })]
	c := cursor{data: globals.content}
	count := c.unsigned()
	zero := []byte{typeI32, 1, opI32Const, 0, opEnd}
	globals.content = slices.Concat(appendUnsigned(nil, count+2), globals.content[c.at:], zero, zero)

	// Local 0, the pc, is free to hold the number of pages that Go asks for.
	asked := []byte{opLocalGet, 0}
	spare, setSpare := []byte{opGlobalGet, byte(count)}, []byte{opGlobalSet, byte(count)}
	extra, setExtra := []byte{opGlobalGet, byte(count + 1)}, []byte{opGlobalSet, byte(count + 1)}
	halve := []byte{opI32Const, 1, opI32ShrU}
	tooFew := slices.Concat(spare, asked, []byte{opI32LtU})
	grow := slices.Concat(
		[]byte{opLocalSet, 0}, tooFew, []byte{opIf, noResult},
		[]byte{opMemorySize, 0}, halve, appendSigned([]byte{opI32Const}, firstSpare), []byte{opI32Add}, setExtra,
		[]byte{opLoop, noResult},
		asked, spare, []byte{opI32Sub}, extra, []byte{opI32Add, opMemoryGrow, 0},
		[]byte{opI32Const, 1, opI32Add, opIf, noResult}, // a failure is -1
		asked, extra, []byte{opI32Add}, setSpare,
		[]byte{opElse}, extra, extra, halve, setExtra, []byte{opBrIf, 1}, // try again with less
		[]byte{opEnd, opEnd, opEnd},
		tooFew, []byte{opIf, typeI32}, appendSigned([]byte{opI32Const}, -1),
		[]byte{opElse}, spare, asked, []byte{opI32Sub}, setSpare, []byte{opI32Const, 0, opEnd},
	)
	body := &m.bodies[m.index("runtime.growMemory")-m.imports]
	if bytes.Count(*body, []byte{opMemoryGrow, 0}) != 1 {
		log.Fatal("runtime.growMemory has changed")
	}
	*body = bytes.Replace(*body, []byte{opMemoryGrow, 0}, grow, 1)
}
