package uftrace

import (
	"cmp"
	"iter"
	"path"
	"sort"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/profile"
)

// A module is a program or library. Its files are read when first needed.
type module struct {
	path, buildID string
	// opened is set for one that dlopen added.
	opened, loaded bool
	symbols        []symbol
	// symbolFile is "" if the recording has none for the module.
	symbolFile string
	debug      map[uint64]debugEntry
	enums      enums
}

type symbol struct {
	address, size uint64
	kind          byte
	name          string
	function      *function
}

// debugEntry is what a .dbg file says about a function.
type debugEntry struct {
	file  string
	line  int32
	specs [2]string
}

func (r *recording) module(file, buildID string) *module {
	key := [2]string{file, buildID}
	if r.modules[key] == nil {
		r.modules[key] = &module{path: file, buildID: buildID}
	}
	return r.modules[key]
}

// fileOf finds a module's .sym or .dbg file. Modules that share a base name get
// four hex digits after it, and only the header tells whose a file is.
func (r *recording) fileOf(m *module, suffix string) (name string, data []byte) {
	best := 0
	for candidate, middle := range r.dir.matching(path.Base(m.path), suffix) {
		if middle != "" && (len(middle) != 5 || middle[0] != '-') {
			continue
		}
		content, _ := r.dir.read(candidate)
		file, buildID := header(content, "path name"), header(content, "build-id")
		score := 0
		switch {
		case buildID != "" && m.buildID != "":
			if buildID == m.buildID {
				score = 3
			}
		case file == m.path:
			score = 2
		case file == "" && middle == "":
			score = 1
		}
		if score > best {
			best, name, data = score, candidate, content
		}
	}
	return name, data
}

// header returns the value of a line "# key: value" at the start of a file.
func header(data []byte, key string) string {
	for line := range strings.Lines(string(data[:min(len(data), 8<<10)])) {
		if value, ok := strings.CutPrefix(line, "# "+key+": "); ok && strings.HasSuffix(value, "\n") {
			return strings.TrimRight(value, "\r\n")
		} else if line[0] != '#' {
			break
		}
	}
	return ""
}

func (r *recording) symbolAt(m *module, address uint64) *symbol {
	if !m.loaded {
		r.loadSymbols(m)
	}
	i := sort.Search(len(m.symbols), func(i int) bool { return m.symbols[i].address > address }) - 1
	if i < 0 || address-m.symbols[i].address >= m.symbols[i].size {
		return nil
	}
	return &m.symbols[i]
}

func (r *recording) loadSymbols(m *module) {
	name, data := r.fileOf(m, ".sym")
	m.loaded, m.symbolFile, m.buildID = true, name, cmp.Or(m.buildID, header(data, "build-id"))
	rows := parseSymbols(r.dir.wholeLines(name, data))
	if stated, _ := strconv.Atoi(header(data, "symbols")); name != "" && (len(data) == 0 || len(rows) < stated && data[len(data)-1] == '\n') {
		r.dir.notice(name, "is cut off at byte %d; its whole lines are kept", len(data))
	}
	profile.SortStable(rows, func(a, b *symbol) int { return cmp.Compare(a.address, b.address) })
	for _, row := range rows {
		last := len(m.symbols) - 1
		if last >= 0 && m.symbols[last].size == 0 {
			m.symbols[last].size = row.address - m.symbols[last].address
		}
		isEnd := row.kind == '?' || row.name == "__sym_end" || row.name == "__dynsym_end" || row.name == "__func_end"
		// Of several names for one address, the first is the one that uftrace shows.
		if !isEnd && (last < 0 || m.symbols[last].address != row.address) {
			m.symbols = append(m.symbols, row)
		}
	}
}

// parseSymbols reads lines of "address [size] kind name".
func parseSymbols(lines iter.Seq[string]) (rows []symbol) {
	for line := range lines {
		first, rest, _ := strings.Cut(line, " ")
		address, err := strconv.ParseUint(first, 16, 64)
		if err != nil {
			continue
		}
		row := symbol{address: address}
		kind, name, _ := strings.Cut(rest, " ")
		if len(kind) > 1 {
			row.size, _ = strconv.ParseUint(kind, 16, 64)
			kind, name, _ = strings.Cut(name, " ")
		}
		if len(kind) == 1 && name != "" {
			row.kind, row.name = kind[0], name
			rows = append(rows, row)
		}
	}
	return rows
}

func (r *recording) debugOf(m *module, s *symbol) debugEntry {
	if m.debug != nil {
		return m.debug[s.address]
	}
	m.debug, m.enums = map[uint64]debugEntry{}, enums{}
	name, data := r.fileOf(m, ".dbg")
	if name == "" && r.hasDebugFiles() && !m.opened && m.path != pythonModule {
		r.dir.notice(path.Base(m.path)+".dbg", "is missing; the functions of %s have no source lines", m.path)
	}
	var address uint64
	for line := range r.dir.wholeLines(name, data) {
		kind, value, _ := strings.Cut(line, ": ")
		number, text, _ := strings.Cut(value, " ")
		entry := m.debug[address]
		switch kind {
		case "F":
			address, _ = strconv.ParseUint(number, 16, 64)
			continue
		case "L":
			line, _ := strconv.ParseUint(number, 10, 31)
			entry.file, entry.line = text, int32(line)
		case "A":
			entry.specs[arguments] = strings.TrimPrefix(value, "@")
		case "R":
			entry.specs[returnValue] = strings.TrimPrefix(value, "@")
		case "E":
			m.enums.parse(value)
		}
		m.debug[address] = entry
	}
	return m.debug[s.address]
}

// hasDebugFiles tells whether the recorder wrote .dbg files. It writes one for
// each module of the maps or none at all.
func (r *recording) hasDebugFiles() bool {
	for name := range r.dir.matching("", ".dbg") {
		if name != pythonModule+".dbg" {
			return true
		}
	}
	return false
}
