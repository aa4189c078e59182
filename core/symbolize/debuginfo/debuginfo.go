// Package debuginfo finds the functions, inlined calls and lines of a batch of
// addresses in DWARF 2 to 5.
//
// It takes the place of debug/dwarf's Reader, which needs whole sections in
// memory and allocates for every entry: in WebAssembly, that alone takes several
// times as long as all of symbolizing may. Here sections are paged in, only the
// units that hold an address are walked, and most entries are skipped by size.
package debuginfo

import (
	"debug/dwarf"
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/profile"
)

// Frame is one function at an address.
type Frame struct {
	Function, File string
	// Line is 0 if unknown. In an outer frame it is the line of the inlined call.
	Line int32
}

// Location is what the debug information says of one address.
type Location struct {
	// Frames has the innermost first. A function whose name is unknown has "".
	Frames []Frame
	// Start and Size are those of the outer function's piece of code, or 0.
	Start, Size uint64
}

// Data is the debug information of one file.
type Data struct {
	// Supplement holds what dwz moved to a file that several binaries share.
	Supplement *Data

	info, abbrev, line, lineStr, str, strOffsets, addr, ranges, rnglists pages
	codeStart                                                            uint64

	units            []*unit
	scanned          uint64
	lastAbbrevs      *abbrevs
	lastAbbrevOffset uint64
	spans            []span
	budget           int64
}

// Sections are reached by offsets, so a damaged file can lead to the same bytes
// without end. The work that it may cause is bounded by these.
const (
	workPerByte    = 16
	workPerAddress = 4096
)

// New returns the debug information in the sections that find gives for names
// such as "info". No code lies below codeStart.
func New(find func(name string) Section, bigEndian bool, codeStart uint64) *Data {
	d := &Data{codeStart: codeStart, budget: 1 << 20}
	for name, p := range map[string]*pages{
		"info": &d.info, "abbrev": &d.abbrev, "line": &d.line, "line_str": &d.lineStr, "str": &d.str,
		"str_offsets": &d.strOffsets, "addr": &d.addr, "ranges": &d.ranges, "rnglists": &d.rnglists,
	} {
		*p = pages{Section: find(name), name: name, bigEndian: bigEndian}
		d.budget += workPerByte * int64(p.Size)
	}
	return d
}

func (d *Data) spend(work int) {
	if d.budget -= int64(work); d.budget < 0 {
		d.overspent()
	}
}

func (d *Data) overspent() {
	panic(failure{fault.New(fault.Malformed, "damaged debug information: it leads to the same entries again and again")})
}

// target is an address within one unit.
type target struct {
	address uint64
	index   int
	// scope indexes the innermost one, and code is the outer function's.
	scope  int
	code   span
	hasRow bool
	file   uint64
	line   int64
}

// scope is a function or an inlined call that holds a target.
type scope struct {
	caller             int
	entry              place
	callFile, callLine uint64
}

const noScope = -1

func firstTarget(targets []target, address uint64) int {
	low, high := 0, len(targets)
	for low < high {
		if middle := (low + high) / 2; targets[middle].address < address {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// Resolve returns the location of each of the sorted virtual addresses.
func (d *Data) Resolve(addresses []uint64) (locations []Location, err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case failure:
			locations, err = nil, problem.error
		default:
			panic(problem)
		}
	}()
	d.budget += workPerAddress * int64(len(addresses))
	if d.Supplement != nil {
		d.Supplement.budget += d.budget
	}
	locations = make([]Location, len(addresses))
	claimed, left := make([]bool, len(addresses)), len(addresses)
	var targets []target
	d.eachUnit(func(u *unit) bool {
		root := u.open()
		targets = targets[:0]
		// Each unit that had a copy of an inline function may claim it. The first wins.
		for _, s := range u.spans(&root) {
			i, _ := slices.BinarySearch(addresses, s.low)
			for ; i < len(addresses) && addresses[i] < s.high; i++ {
				if d.spend(1); !claimed[i] {
					claimed[i], targets = true, append(targets, target{address: addresses[i], index: i, scope: noScope})
				}
			}
		}
		if len(targets) > 0 {
			profile.SortStable(targets, func(a, b *target) int { return a.index - b.index })
			u.resolve(&root, targets, locations)
		}
		u.abbrevs = nil // they would add up to more than the pages do
		for _, p := range []*pages{&d.info, &d.line, &d.str, &d.strOffsets, &d.addr, &d.ranges, &d.rnglists} {
			p.recycle()
		}
		left -= len(targets)
		return left > 0
	})
	return locations, nil
}

func (u *unit) resolve(root *entry, targets []target, locations []Location) {
	lines := u.lineTable(root)
	lines.locate(targets)
	scopes := u.findScopes(targets)
	names := map[place]string{}
	var frames []Frame
	for _, t := range targets {
		var frame Frame
		if t.hasRow {
			frame = Frame{File: lines.path(t.file), Line: lineNumber(uint64(t.line))}
		}
		frames = frames[:0]
		if t.scope == noScope && t.hasRow {
			frames = append(frames, frame) // assembly has lines but no functions
		}
		for i := t.scope; i != noScope; i = scopes[i].caller {
			s := &scopes[i]
			u.data.spend(16)
			name, known := names[s.entry]
			if !known {
				name = nameAt(s.entry)
				names[s.entry] = name
			}
			frame.Function = name
			frames = append(frames, frame)
			if s.caller != noScope {
				frame = Frame{File: lines.path(s.callFile), Line: lineNumber(s.callLine)}
			}
		}
		locations[t.index] = Location{slices.Clone(frames), t.code.low, t.code.high - t.code.low}
	}
}

func lineNumber(line uint64) int32 {
	if line > math.MaxInt32 {
		return 0
	}
	return int32(line)
}

// walker passes over the entries of a unit.
type walker struct {
	*unit
	cursor  cursor
	targets []target
	scopes  []scope
	// current is the scope of the entry's parent, and outer those further up.
	current int
	outer   []int
	entry   entry
}

// findScopes sets the scope of each target that is in a function. It walks the
// whole unit, since functions can be nested in types and in other functions.
func (u *unit) findScopes(targets []target) []scope {
	w := walker{unit: u, cursor: u.data.info.cursor(u.first), targets: targets, current: noScope}
	for w.cursor.offset() < u.end {
		w.walk(min(w.cursor.offset()+4096, u.end))
	}
	return w.scopes
}

func (w *walker) walk(end uint64) {
	c := &w.cursor
	for c.offset() < end {
		offset := c.offset()
		var code uint64
		if c.at < uint64(len(c.page)) && c.page[c.at] < 0x80 {
			code = uint64(c.page[c.at])
			c.at++
		} else {
			code = c.unsigned()
		}
		var a *abbrev
		switch dense := w.abbrevs.dense; {
		case code-1 < uint64(len(dense)):
			a = dense[code-1]
		case code != 0:
			a = w.abbrev(code)
		default:
			if last := len(w.outer) - 1; last >= 0 {
				w.current, w.outer = w.outer[last], w.outer[:last]
			}
			continue
		}
		inner := w.current
		switch {
		case a.hasCode && a.tag == dwarf.TagSubprogram:
			inner = w.enter(a, offset, noScope)
		case a.hasCode && a.tag == dwarf.TagInlinedSubroutine && inner != noScope:
			inner = w.enter(a, offset, inner)
		case len(a.skip.steps) == 0:
			c.at += uint64(a.skip.tail)
		default:
			a.skip.run(c, w.encoding, &w.entry)
		}
		if a.hasChildren {
			w.outer, w.current = append(w.outer, w.current), inner
		}
	}
}

// enter reads a function or an inlined call, and gives it a scope if it holds a target.
func (w *walker) enter(a *abbrev, offset uint64, caller int) int {
	e := &w.entry
	w.read(a, &w.cursor, e)
	index := noScope
	for _, s := range w.spans(e) {
		for i := firstTarget(w.targets, s.low); i < len(w.targets) && w.targets[i].address < s.high; i++ {
			w.data.spend(1)
			index = len(w.scopes)
			if w.targets[i].scope = index; caller == noScope {
				w.targets[i].code = s
			}
		}
	}
	if index == noScope {
		return noScope
	}
	s := scope{caller, place{w.unit, offset}, math.MaxUint64, e[slotCallLine].number}
	if e[slotCallFile].present() {
		s.callFile = e[slotCallFile].number
	}
	if caller != noScope && e[slotOrigin].present() {
		s.entry = w.reference(e[slotOrigin]) // which many calls share
	}
	w.scopes = append(w.scopes, s)
	return index
}
