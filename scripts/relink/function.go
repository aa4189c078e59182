package main

import (
	"bytes"
	"slices"
)

// Go gives a function this shape, where local 0 is the "pc" to start at, and
// the outer block and the loop are there only if something branches to them:
//
//	block            ; branching here returns 1, which unwinds the stack
//	  loop           ; a jump sets the pc and branches here
//	    block ... block
//	      br_table   ; on the pc
//	    end  SEGMENT 0  end  SEGMENT 1 ... end  SEGMENT n
//	  end
//	  unreachable
//	end
//	i32.const 1

type runtimeFuncs struct {
	sigpanic, deferreturn int
	// boundsPanics holds the functions whose calls may become the nil panic.
	boundsPanics []int
}

// The kinds of step.
const (
	plain = iota
	jump
	jumpIf
)

// A step is a run of code, or a jump to the segment that has a pc.
type step struct {
	kind       int
	code       []byte
	pc, target int
	// depth counts the segment's own blocks that are open.
	depth int
}

type function struct {
	prologue []byte
	// segmentOf is indexed by pc.
	segmentOf []int
	segments  [][]step
	// resumable holds each pc other than 0 that the function may be called with.
	resumable []int
	// nilPanic is the code that one failed nil check runs.
	nilPanic []byte
}

// loadSP starts each function that follows Go's calling convention.
var loadSP = []byte{opGlobalGet, 0, opLocalSet, 1}

func parseFunction(body []byte, known runtimeFuncs) (*function, bool) {
	c := cursor{data: body}
	for range c.unsigned() {
		c.unsigned()
		c.take(1)
	}
	if !bytes.HasPrefix(body[c.at:], loadSP) {
		return nil, false
	}
	f := &function{prologue: body[: c.at+len(loadSP) : c.at+len(loadSP)]}
	var code []instruction
	for c.take(len(loadSP)); !c.done(); {
		code = append(code, c.instruction())
	}
	opened := slices.IndexFunc(code, func(in instruction) bool { return in.op != opBlock && in.op != opLoop })
	if !matches(code[opened:], opLocalGet, opBrTable, opEnd) || code[opened].operand != 0 {
		return nil, false
	}
	table := cursor{data: code[opened+1].code[1:]}
	for range table.unsigned() + 1 {
		f.segmentOf = append(f.segmentOf, table.unsigned())
	}
	p := parser{function: f, known: known, code: code[opened+3:]}
	p.hasLoop = slices.ContainsFunc(code[:opened], func(in instruction) bool { return in.op == opLoop })
	p.count = f.segmentOf[len(f.segmentOf)-1] + 1
	for len(f.segments) < p.count {
		if !p.segment() {
			return nil, false
		}
	}
	f.finish(known)
	return f, true
}

func matches(code []instruction, ops ...byte) bool {
	return len(code) >= len(ops) && slices.EqualFunc(code[:len(ops)], ops, func(in instruction, op byte) bool { return in.op == op })
}

type parser struct {
	*function
	known   runtimeFuncs
	code    []instruction
	hasLoop bool
	count   int
	steps   []step
	depth   int
}

// outer returns the branch depth of the first label outside the segments.
func (p *parser) outer() int { return p.depth + p.count - 1 - len(p.segments) }

func (p *parser) isJump(code []instruction, extraDepth int) bool {
	return p.hasLoop && matches(code, opI32Const, opLocalSet, opBr) && code[1].operand == 0 && code[2].operand == p.outer()+extraDepth
}

func (p *parser) addJump(kind, pc int) {
	p.steps = append(p.steps, step{kind: kind, pc: pc, target: p.segmentAt(pc), depth: p.depth})
}

// segment parses up to the end of a segment.
func (p *parser) segment() bool {
	p.steps = nil
	for ended := false; ; {
		in, used := p.code[0], 1
		switch {
		case in.op == opEnd && p.depth == 0:
			if next := len(p.segments) + 1; !ended && next < p.count {
				p.addJump(jump, slices.Index(p.segmentOf, next))
			} else if !ended {
				p.steps = append(p.steps, step{code: []byte{opUnreachable}})
			}
			p.segments, p.code = append(p.segments, p.steps), p.code[1:]
			return true
		case ended:
			// Dead code, which must be flat for the segment's end to be found.
			if in.op >= opBlock && in.op <= opIf {
				return false
			}
		case p.isJump(p.code, 0):
			p.addJump(jump, in.operand)
			used, ended = 3, p.depth == 0
		case in.op == opIf && p.isJump(p.code[1:], 1) && p.code[4].op == opEnd:
			p.addJump(jumpIf, p.code[1].operand)
			used = 5
		case in.op == opIf && p.nilCheck() > 0:
			p.steps = append(p.steps, step{kind: jumpIf, target: p.count, depth: p.depth})
			used = p.nilCheck()
		case (in.op == opBr || in.op == opBrIf) && in.operand >= p.depth, in.op == opBrTable:
			if in.op != opBrIf || !p.unwinds(in) {
				return false
			}
			p.steps = append(p.steps, step{code: unwindIf})
		default:
			p.plain(in)
			ended = p.depth == 0 && (in.op == opReturn || in.op == opUnreachable)
		}
		p.code = p.code[used:]
	}
}

func (p *parser) unwinds(branch instruction) bool {
	if p.hasLoop {
		return branch.operand == p.outer()+1
	}
	return branch.operand == p.outer()
}

func (p *parser) plain(in instruction) {
	switch {
	case in.op >= opBlock && in.op <= opIf:
		p.depth++
	case in.op == opEnd:
		p.depth--
	case in.op == opCall && in.operand == p.known.deferreturn:
		// A recovered panic resumes at the start of this segment.
		for pc, segment := range p.segmentOf {
			if segment == len(p.segments) {
				p.resumable = append(p.resumable, pc)
			}
		}
	case matches(p.code, opI64Const, opI64Store) && p.pushesReturnAddress():
		p.resumable = append(p.resumable, in.operand&0xffff)
	}
	p.steps = append(p.steps, step{code: in.code})
}

// unwindIf follows each call, after SP has been loaded again.
var unwindIf = []byte{opIf, noResult, opI32Const, 1, opReturn, opEnd}

// makeRoom precedes the return address of each call: SP -= 8, then get SP.
var makeRoom = []byte{opLocalGet, 1, opI32Const, 8, opI32Sub, opLocalTee, 1, opGlobalSet, 0, opLocalGet, 1}

func (p *parser) pushesReturnAddress() bool {
	const instructions = 6
	var before []byte
	for _, s := range p.steps[max(len(p.steps)-instructions, 0):] {
		before = append(before, s.code...)
	}
	return bytes.Equal(before, makeRoom)
}

// nilCheck returns the length of an "if" that calls sigpanic, or 0. All of a
// function's can share one call: the frame never resumes there, and the runtime
// uses its return address only to find the frame's size and a line number.
func (p *parser) nilCheck() int {
	const call, length = 10, 15
	code := p.code
	if len(code) < length || code[call].op != opCall || code[call].operand != p.known.sigpanic || code[length-1].op != opEnd {
		return 0
	}
	if p.nilPanic == nil {
		for _, in := range code[1 : call+1] {
			p.nilPanic = append(p.nilPanic, in.code...)
		}
	}
	return length
}

// shareBoundsPanics makes a failed bounds check panic as a failed nil check does.
// Only the text of the panic differs.
func (f *function) shareBoundsPanics(known runtimeFuncs) {
	// A call ends with the return address, the pc, the call itself, the load of SP, unwindIf and a jump.
	const callLength, afterCall = 10, 4
	for i, steps := range f.segments {
		call := len(steps) - afterCall - 1
		if call < callLength-1 || slices.ContainsFunc(steps[:call], func(s step) bool { return s.instruction().op <= opCallTable }) {
			continue
		}
		if in := steps[call].instruction(); in.op != opCall || !slices.Contains(known.boundsPanics, in.operand) {
			continue
		}
		if f.nilPanic == nil {
			for _, s := range steps[call-callLength+1 : call] {
				f.nilPanic = append(f.nilPanic, s.code...)
			}
			f.nilPanic = appendUnsigned(append(f.nilPanic, opCall), known.sigpanic)
		}
		f.segments[i] = []step{{kind: jump, target: len(f.segments)}}
	}
}

// finish adds the shared nil panic, lets jumps skip the segments that only jump
// on, and forgets the resume points after calls that never return.
func (f *function) finish(known runtimeFuncs) {
	f.shareBoundsPanics(known)
	f.segments = append(f.segments, []step{{code: append(f.nilPanic, opReturn)}})
	final := func(segment int) int {
		for range f.segments {
			if steps := f.segments[segment]; segment != 0 && steps[0].kind == jump {
				segment = steps[0].target
			} else {
				break
			}
		}
		return segment
	}
	for pc, segment := range f.segmentOf {
		f.segmentOf[pc] = final(segment)
	}
	for _, steps := range f.segments {
		for i, s := range steps {
			if s.kind != plain {
				steps[i].target = final(s.target)
			}
		}
	}
	for i, steps := range f.segments {
		// A call that never returns can only unwind: there is no need to test for it.
		if n := len(steps); n > 4 && steps[n-1].kind == jump && f.isDeadEnd(steps[n-1].target) && bytes.Equal(steps[n-2].code, unwindIf) {
			steps = append(steps[:n-4], step{code: []byte{opReturn}})
		}
		f.segments[i] = shorten(steps)
	}
	f.resumable = slices.DeleteFunc(f.resumable, func(pc int) bool { return pc == 0 || f.isDeadEnd(f.segmentAt(pc)) })
}

func (f *function) isDeadEnd(segment int) bool {
	return bytes.Equal(f.segments[segment][0].code, []byte{opUnreachable})
}

func (f *function) segmentAt(pc int) int { return f.segmentOf[min(pc, len(f.segmentOf)-1)] }
