package main

import (
	"encoding/binary"
	"log"
)

// The instructions that relink has to know.
const (
	opUnreachable = 0x00
	opBlock       = 0x02
	opLoop        = 0x03
	opIf          = 0x04
	opElse        = 0x05
	opEnd         = 0x0b
	opBr          = 0x0c
	opBrIf        = 0x0d
	opBrTable     = 0x0e
	opReturn      = 0x0f
	opCall        = 0x10
	opCallTable   = 0x11
	opLocalGet    = 0x20
	opLocalSet    = 0x21
	opLocalTee    = 0x22
	opGlobalGet   = 0x23
	opGlobalSet   = 0x24
	opFirstLoad   = 0x28
	opFirstStore  = 0x36
	opI64Store    = 0x37
	opLastStore   = 0x3e
	opMemorySize  = 0x3f
	opMemoryGrow  = 0x40
	opI32Const    = 0x41
	opI64Const    = 0x42
	opF32Const    = 0x43
	opF64Const    = 0x44
	opI32Eqz      = 0x45
	opI32Eq       = 0x46
	opI32LtU      = 0x49
	opI64Eqz      = 0x50
	opI64Eq       = 0x51
	opI32Add      = 0x6a
	opI32Sub      = 0x6b
	opI32ShrU     = 0x76
	opI64Add      = 0x7c
	opI64Sub      = 0x7d
	opI64Mul      = 0x7e
	opWrap        = 0xa7
	opExtend      = 0xad
	opLastNumeric = 0xc4
	opPrefixed    = 0xfc

	noResult = 0x40
	// localSP is the local that holds a copy of Go's stack pointer.
	localSP = 1
)

// cursor reads a module that Go's linker has written, and so trusts it.
type cursor struct {
	data []byte
	at   int
}

func (c *cursor) done() bool { return c.at == len(c.data) }

func (c *cursor) take(n int) []byte {
	c.at += n
	return c.data[c.at-n : c.at : c.at]
}

func (c *cursor) unsigned() int {
	value, n := binary.Uvarint(c.data[c.at:])
	c.at += n
	return int(value)
}

func (c *cursor) signed() (value int) {
	for shift := 0; ; shift += 7 {
		b := int(c.take(1)[0])
		if value |= (b & 0x7f) << shift; b < 0x80 {
			return value - (b&0x40)<<(shift+1)
		}
	}
}

func (c *cursor) sized() []byte { return c.take(c.unsigned()) }

func appendUnsigned(dst []byte, value int) []byte { return binary.AppendUvarint(dst, uint64(value)) }

func appendSigned(dst []byte, value int) []byte {
	for ; value < -0x40 || value >= 0x40; value >>= 7 {
		dst = append(dst, byte(value)|0x80)
	}
	return append(dst, byte(value)&0x7f)
}

func appendSized(dst, data []byte) []byte { return append(appendUnsigned(dst, len(data)), data...) }

// instruction is an opcode, its first operand, and all its bytes.
type instruction struct {
	op      byte
	operand int
	code    []byte
}

func (c *cursor) instruction() instruction {
	start := c.at
	in := instruction{op: c.take(1)[0]}
	switch op := in.op; {
	case op == opI32Const, op == opI64Const:
		in.operand = c.signed()
	case op >= opBlock && op <= opIf, op == opBr, op == opBrIf, op == opCall, op >= opLocalGet && op <= opGlobalSet, op == opMemorySize, op == opMemoryGrow:
		in.operand = c.unsigned()
	case op == opCallTable, op >= opFirstLoad && op <= opLastStore:
		in.operand, _ = c.unsigned(), c.unsigned()
	case op == opBrTable:
		for range c.unsigned() + 1 {
			c.unsigned()
		}
	case op == opF32Const:
		c.take(4)
	case op == opF64Const:
		c.take(8)
	case op == opPrefixed:
		const memoryCopy, memoryFill = 10, 11
		c.take(map[int]int{memoryCopy: 2, memoryFill: 1}[c.unsigned()])
	case op > opLastNumeric:
		log.Fatalf("relink does not know instruction %#x", op)
	}
	in.code = c.data[start:c.at:c.at]
	return in
}
