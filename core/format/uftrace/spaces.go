package uftrace

import (
	"cmp"
	"sort"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/profile"
)

// An addressSpace is what a process has mapped from one time on.
type addressSpace struct {
	since int64
	// id is the same for spaces that map the same, and 0 for one that maps nothing.
	id      int32
	program *program
	// opened is the library that dlopen added last.
	opened *openedLibrary
}

// A program is what one exec mapped.
type program struct {
	path, mapName string
	loaded        bool
	mappings      []mapping
	// complete is set if the map file reaches the stack, which it lists last.
	complete bool
}

type mapping struct {
	start, end uint64
	module     *module
}

type openedLibrary struct {
	base   uint64
	module *module
	older  *openedLibrary
}

// without returns the list less the library at base, which must have been closed
// if another is there now. Other spaces share the list, so it stays as it is.
func (l *openedLibrary) without(base uint64) *openedLibrary {
	closed := l
	for closed != nil && closed.base != base {
		closed = closed.older
	}
	if closed == nil {
		return l
	}
	var head *openedLibrary
	tail := &head
	for ; l != closed; l = l.older {
		*tail = &openedLibrary{base: l.base, module: l.module}
		tail = &(*tail).older
	}
	*tail = closed.older
	return head
}

// pythonModule holds the functions of a Python script, at small made-up addresses.
const pythonModule, pythonEnd = "python.fake", 1 << 22

func (r *recording) loadMap(p *program) {
	p.loaded = true
	data, found := r.dir.need(p.mapName, "the functions of "+p.path+" show as addresses")
	p.complete = !found
	for line := range r.dir.wholeLines(p.mapName, data) {
		m, file, buildID, ok := parseMapLine(line)
		if !ok || file[0] == '[' {
			p.complete = p.complete || strings.HasPrefix(file, "[stack")
			continue
		}
		// The recorder cuts a path at its first space.
		if strings.HasPrefix(p.path, file+" ") {
			file = p.path
		}
		if buildID == "" && file == r.info.values["exename"] {
			buildID = r.info.values["build_id"]
		}
		if last := len(p.mappings) - 1; last >= 0 && p.mappings[last].module.path == file {
			p.mappings[last].end = m.end
			continue
		}
		m.module = r.module(file, buildID)
		p.mappings = append(p.mappings, m)
	}
	if r.dir.has(pythonModule + ".sym") {
		p.mappings = append(p.mappings, mapping{0, pythonEnd, r.module(pythonModule, "")})
	}
	profile.SortStable(p.mappings, func(a, b *mapping) int { return cmp.Compare(a.start, b.start) })
}

// parseMapLine reads "start-end flags offset device inode path build-id:hex".
func parseMapLine(line string) (m mapping, file, buildID string, ok bool) {
	span, file, _ := strings.Cut(line, " ")
	for range 4 {
		_, file, _ = strings.Cut(strings.TrimLeft(file, " "), " ")
	}
	file, buildID, _ = strings.Cut(strings.TrimSpace(file), " build-id:")
	start, end, _ := strings.Cut(span, "-")
	var startErr, endErr error
	m.start, startErr = strconv.ParseUint(start, 16, 64)
	m.end, endErr = strconv.ParseUint(end, 16, 64)
	return m, file, buildID, startErr == nil && endErr == nil && file != ""
}

// A place is an address in the terms of its module. Outside any, module is nil.
type place struct {
	module  *module
	address uint64
	symbol  *symbol
}

func (r *recording) locate(space *addressSpace, address uint64) place {
	if p := space.program; p != nil {
		if !p.loaded {
			r.loadMap(p)
		}
		i := sort.Search(len(p.mappings), func(i int) bool { return p.mappings[i].start > address }) - 1
		if i >= 0 && address < p.mappings[i].end {
			m := p.mappings[i]
			at := place{m.module, address - m.start, r.symbolAt(m.module, address-m.start)}
			if at.symbol == nil && r.info.features&featureRelativeSymbols == 0 {
				at.symbol = r.symbolAt(m.module, address)
			}
			return at
		}
	}
	// Nothing says where an opened library ends, or when it was closed.
	for l := space.opened; l != nil; l = l.older {
		if s := r.symbolAt(l.module, address-l.base); s != nil {
			return place{l.module, address - l.base, s}
		}
		// One with no symbols has what lies between it and the next.
		if len(l.module.symbols) == 0 && address-l.base < maxLibrarySize && !space.opensBetween(l.base, address) {
			return place{l.module, address - l.base, nil}
		}
	}
	return place{address: address}
}

const maxLibrarySize = 1 << 30

func (s *addressSpace) opensBetween(base, address uint64) bool {
	for l := s.opened; l != nil; l = l.older {
		if l.base > base && l.base <= address {
			return true
		}
	}
	return false
}
