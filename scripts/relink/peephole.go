package main

import "slices"

// Go computes in 64 bits, also the addresses of its own stack, which have 32.
// Shortening these sequences spares every engine a tenth of the code.

func (s step) instruction() instruction {
	if s.kind != plain {
		return instruction{op: opBr}
	}
	return (&cursor{data: s.code}).instruction()
}

func code(bytes ...byte) step { return step{code: bytes} }

// opposite pairs the comparisons of whole numbers.
var opposite = map[byte]byte{}

func init() {
	for _, eq := range []byte{opI32Eq, opI64Eq} {
		// After eq and ne come lt, gt, le and ge, each signed and unsigned.
		for _, pair := range [][2]byte{{0, 1}, {2, 8}, {3, 9}, {4, 6}, {5, 7}} {
			opposite[eq+pair[0]], opposite[eq+pair[1]] = eq+pair[1], eq+pair[0]
		}
	}
}

// shorten rewrites the end of its output after each step that it copies.
func shorten(steps []step) (out []step) {
	endsWith := func(ops ...byte) bool {
		return len(out) >= len(ops) && slices.EqualFunc(out[len(out)-len(ops):], ops, func(s step, op byte) bool { return s.kind == plain && s.code[0] == op })
	}
	back := func(n int) instruction { return out[len(out)-n].instruction() }
	replace := func(n int, with ...step) { out = append(out[:len(out)-n], with...) }
	for i, s := range steps {
		out = append(out, steps[i])
		switch {
		case endsWith(opLocalGet, opExtend, opI64Const, opI64Add, opWrap) && back(5).operand == localSP && back(3).operand >= 0:
			if access := accessOf(steps[i+1:]); access != nil {
				c := cursor{access.code, 1}
				alignment, offset := c.unsigned(), c.unsigned()
				access.code = appendUnsigned([]byte{access.code[0], byte(alignment)}, offset+back(3).operand)
				replace(4)
			}
		case endsWith(opExtend, opWrap):
			replace(2)
		case endsWith(opExtend, opI64Eqz):
			replace(2, code(opI32Eqz))
		case endsWith(opI64Const, opWrap):
			replace(2, code(appendSigned([]byte{opI32Const}, int(int32(back(2).operand)))...))
		case endsWith(opI32Eqz) && len(out) > 1 && opposite[back(2).op] != 0:
			replace(2, code(opposite[back(2).op]))
		case s.kind == plain && s.code[0] == opLocalGet && len(out) > 1 && back(2).op == opLocalSet && back(2).operand == back(1).operand:
			replace(2, code(appendUnsigned([]byte{opLocalTee}, back(1).operand)...))
		}
	}
	return out
}

// accessOf returns the load or store that takes the value on top of the stack
// as its address, if only plain arithmetic comes between.
func accessOf(steps []step) *step {
	above := 0
	for i, s := range steps {
		op := s.instruction().op
		takes := 1
		switch {
		case op >= opFirstLoad && op < opFirstStore:
			if above == 0 {
				return &steps[i]
			}
		case op >= opFirstStore && op <= opLastStore && above == 1:
			return &steps[i]
		case op == opLocalGet, op == opGlobalGet, op >= opI32Const && op <= opF64Const:
			takes = 0
		case op == opI64Add, op == opI64Sub, op == opI64Mul:
			takes = 2
		case op != opWrap && op != opExtend:
			return nil
		}
		if takes > above {
			return nil
		}
		above += 1 - takes
	}
	return nil
}
