package main

import (
	"bytes"
	"slices"
)

// A branch can enter a loop only at its start. So a loop that has other entries,
// such as the point after a call, starts with a table of its own. It looks there
// only if the pc is not 0, and each ordinary way to its start sets the pc to 0.

// The kinds of label.
const (
	before = iota
	intoTable
	again
)

type label struct {
	unit *unit
	kind int
}

type emitter struct {
	*function
	out    []byte
	unitOf map[int]*unit
	// open holds the labels that are in scope, the innermost last.
	open []label
	// used holds the labels that something branches to. A first pass finds them.
	used  map[label]bool
	first bool
}

func (f *function) emit() []byte {
	e := emitter{function: f, unitOf: map[int]*unit{}, used: map[label]bool{}}
	root := &unit{loop: f.arrange()}
	e.index(root)
	for _, pc := range f.resumable {
		e.enter(nil, f.segmentAt(pc), pc)
	}
	for segment, u := range e.unitOf {
		for _, s := range f.segments[segment] {
			if s.kind != plain {
				e.enter(u, s.target, s.pc)
			}
		}
	}
	for _, e.first = range []bool{true, false} {
		e.out = slices.Clone(f.prologue)
		e.units(root)
	}
	return append(e.out, opUnreachable, opEnd)
}

func (e *emitter) index(loop *unit) {
	for _, u := range loop.loop {
		if u.parent = loop; u.loop != nil {
			e.index(u)
		} else {
			e.unitOf[u.segment] = u
		}
	}
}

func (u *unit) contains(inner *unit) bool {
	for inner != nil && inner != u {
		inner = inner.parent
	}
	return inner == u
}

// enter notes a pc in the table of each loop that a way to a segment has to
// pass. A way from nowhere is one from outside the function.
func (e *emitter) enter(from *unit, segment, pc int) {
	for u := e.unitOf[segment].parent; u != nil && !u.contains(from); u = u.parent {
		if u.segment != segment || u.parent == nil {
			u.entries = append(u.entries, pc)
		}
	}
}

// labelOf returns the label that leads from within a loop to a segment.
func (e *emitter) labelOf(within *unit, segment int) label {
	u := e.unitOf[segment]
	if loop := u.parent; loop.segment == segment && loop.parent != nil && loop.contains(within) {
		return label{loop, again}
	}
	for !u.parent.contains(within) {
		u = u.parent
	}
	if u.segment != segment {
		return label{u, intoTable}
	}
	return label{u, before}
}

func (e *emitter) depthOf(l label) int {
	e.used[l] = true
	depth := 0
	for e.open[len(e.open)-1-depth] != l {
		depth++
	}
	return depth
}

func (e *emitter) begin(op byte, l label) {
	if e.first || e.used[l] || op == opLoop {
		e.out, e.open = append(e.out, op, noResult), append(e.open, l)
	}
}

func (e *emitter) end(l label) {
	if len(e.open) > 0 && e.open[len(e.open)-1] == l {
		e.out, e.open = append(e.out, opEnd), e.open[:len(e.open)-1]
	}
}

func (e *emitter) setPC(pc int) {
	e.out = append(appendSigned(append(e.out, opI32Const), pc), opLocalSet, 0)
}

func (e *emitter) units(loop *unit) {
	for _, u := range slices.Backward(loop.loop) {
		e.begin(opBlock, label{u, intoTable})
		e.begin(opBlock, label{u, before})
	}
	e.table(loop)
	for i, u := range loop.loop {
		e.end(label{u, before})
		if len(u.entries) > 0 {
			e.setPC(0)
		}
		e.end(label{u, intoTable})
		if u.loop != nil {
			e.begin(opLoop, label{u, again})
			e.units(u)
			e.end(label{u, again})
			continue
		}
		next := -1
		if i+1 < len(loop.loop) {
			next = loop.loop[i+1].segment
		}
		e.steps(loop, e.segments[u.segment], next)
	}
}

// table starts a loop or the function.
func (e *emitter) table(loop *unit) {
	start := loop.loop[slices.IndexFunc(loop.loop, func(u *unit) bool { return u.segment == loop.segment })]
	if len(loop.entries) == 0 {
		if start != loop.loop[0] {
			e.out = appendUnsigned(append(e.out, opBr), e.depthOf(label{start, before}))
		}
		return
	}
	e.out = appendUnsigned(append(e.out, opLocalGet, 0, opI32Eqz, opBrIf), e.depthOf(label{start, before}))
	slices.Sort(loop.entries)
	entries := slices.Compact(loop.entries)
	lowest, highest := entries[0], entries[len(entries)-1]
	e.out = append(appendSigned(append(e.out, opLocalGet, 0, opI32Const), lowest), opI32Sub, opBrTable)
	e.out = appendUnsigned(e.out, highest-lowest)
	pc := lowest
	for _, entry := range entries {
		// The cells for the pcs in between are never used.
		for depth := e.depthOf(e.labelOf(loop, e.segmentAt(entry))); pc <= entry; pc++ {
			e.out = appendUnsigned(e.out, depth)
		}
	}
	loop.entries = entries
}

// steps emits a segment. The segment next comes after it.
func (e *emitter) steps(within *unit, steps []step, next int) {
	if n := len(steps); n > 2 && steps[n-1].kind == jump && steps[n-2].kind == jumpIf && steps[n-2].target == next {
		// Turn the test round, so that one way needs no branch.
		taken, other := steps[n-2], steps[n-1]
		taken.kind, other.kind = jump, jumpIf
		steps = shorten(slices.Concat(steps[:n-2], []step{code(opI32Eqz), other, taken}))
	}
	for i := 0; i < len(steps); i++ {
		switch s := steps[i]; {
		case i+2 < len(steps) && isNot(s) && isNot(steps[i+1]) && (isNot(steps[i+2]) || steps[i+2].kind == jumpIf):
			i++
		case s.kind == plain:
			e.out = append(e.out, s.code...)
		case s.kind == jump && i == len(steps)-1 && s.target == next:
		default:
			e.branch(within, s)
		}
	}
}

func isNot(s step) bool { return bytes.Equal(s.code, []byte{opI32Eqz}) }

func (e *emitter) branch(within *unit, s step) {
	l := e.labelOf(within, s.target)
	if l.kind == intoTable {
		e.setPC(s.pc)
	} else if l.kind == again && len(l.unit.entries) > 0 {
		e.setPC(0)
	}
	op := byte(opBr)
	if s.kind == jumpIf {
		op = opBrIf
	}
	e.out = appendUnsigned(append(e.out, op), e.depthOf(l)+s.depth)
}
