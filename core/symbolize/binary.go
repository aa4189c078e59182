package symbolize

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/symbolize/debuginfo"
)

// function is an entry of a symbol table. One with no name only ends the one before it.
type function struct {
	name, file string
	// size is 0 if the table gives none. The function then reaches up to the next
	// one, or to limit, the end of its section.
	start, size, limit uint64
}

// symbolTable is sorted, and has one function for each start.
type symbolTable []function

// newSymbolTable keeps, of several names for one address, the last of those with
// the greatest size, as llvm-symbolizer does. In ELF, global names come last.
func newSymbolTable(functions []function) symbolTable {
	order := profile.Identity(len(functions))
	slices.SortFunc(order, func(i, j int32) int {
		a, b := &functions[i], &functions[j]
		if a.start != b.start {
			return cmp.Compare(a.start, b.start)
		}
		return cmp.Or(cmp.Compare(a.size, b.size), int(i-j))
	})
	table := make(symbolTable, 0, len(functions))
	for _, i := range order {
		switch f, last := functions[i], len(table)-1; {
		case last >= 0 && table[last].start == f.start:
			table[last] = f
		case last >= 0 && f.size == 0 && f.start-table[last].start < table[last].size:
			// a label within a function
		default:
			table = append(table, f)
		}
	}
	return table
}

func (t symbolTable) find(address uint64) *function {
	i := sort.Search(len(t), func(i int) bool { return t[i].start > address }) - 1
	if i < 0 {
		return nil
	}
	if f := &t[i]; f.name != "" && (address-f.start < f.size || (f.size == 0 && address < f.limit)) {
		return f
	}
	return nil
}

// image is the symbol table and the debug information of a binary.
type image struct {
	table symbolTable
	debug *debuginfo.Data
	// base is the virtual address that relative addresses count from.
	base uint64
	// separate is set for a debug file that was split off a stripped binary.
	separate bool
}

func (b image) resolve(addresses []uint64) ([]*Symbol, error) {
	base := b.base
	// Only a damaged base makes addresses wrap around, and so lose their order.
	virtual := make([]uint64, 0, len(addresses))
	for _, address := range addresses {
		if base+address >= base {
			virtual = append(virtual, base+address)
		}
	}
	locations, err := b.debug.Resolve(virtual)
	if err != nil {
		return nil, err
	}
	symbols := make([]*Symbol, len(addresses))
	for i, location := range locations {
		s := &Symbol{Frames: make([]Frame, max(len(location.Frames), 1)), Size: location.Size}
		for depth, frame := range location.Frames {
			s.Frames[depth] = Frame(frame)
		}
		start := location.Start
		if f, outer := b.table.find(virtual[i]), s.outer(); f != nil {
			outer.Function, outer.File = b.outerName(f.name, outer.Function), cmp.Or(outer.File, f.file)
			start, s.Size = f.start, f.size
		}
		if s.detail() != nothing {
			s.Start, symbols[i] = new(start-min(base, start)), s
		}
	}
	return symbols, nil
}

// outerName prefers the table's name, since DWARF may have only a short one. For
// a stripped binary, llvm-symbolizer and addr2line see no table and so call a
// clone such as "sort.constprop.0" by the name of its original; so do we.
func (b image) outerName(inTable, inDWARF string) string {
	if b.separate && strings.HasPrefix(inTable, inDWARF+".") && inDWARF != "" {
		return inDWARF
	}
	return inTable
}
