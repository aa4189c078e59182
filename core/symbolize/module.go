package symbolize

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tracefold/tracefold/core/profile"
)

// detail ranks what is known of an address. Less never replaces more.
type detail uint8

const (
	nothing detail = iota
	nameOnly
	withLines
)

func (s *Symbol) detail() detail {
	switch {
	case s == nil || len(s.Frames) == 0 || s.outer().Function == "":
		return nothing
	case len(s.Frames) > 1 || s.Frames[0].Line > 0:
		return withLines
	}
	return nameOnly
}

func (s *Symbol) outer() *Frame { return &s.Frames[len(s.Frames)-1] }

// module holds the addresses of one library, or the JIT code of one process,
// and the symbols found so far. Its slices are replaced and never changed, so a
// copy of a module is a snapshot.
type module struct {
	Module
	id identity
	// pid is the process of JIT code, or "" for all.
	pid string
	// recorded holds the sorted addresses as the profile has them, and had what
	// the profile knows of each.
	recorded []uint64
	had      []detail
	// fileOffsets stays set when a layout has been found for them.
	fileOffsets bool
	layout      layout

	symbols []*Symbol // nil, or one for each address
	file    string
	// adopted is the id of the file that a module without one took by its name.
	adopted identity
	link    debugLink
	refusal refusal
}

// refusal tells why a file that seemed to be a module's gave it no symbols.
type refusal struct {
	file, message     string
	mismatch          bool
	wantedID, foundID string
}

// isNative reports whether a frame is an address in a library.
func isNative(p *profile.Profile, frame int) bool {
	return p.Frames.Lib[frame] != profile.None && p.Frames.Address[frame] >= 0 && p.Funcs.IsJS[p.Frames.Func[frame]] == 0
}

// collect returns a module for each library, at the library's index.
func collect(p *profile.Profile) []module {
	modules := make([]module, len(p.Libs))
	frames := &p.Frames
	for frame, lib := range frames.Lib {
		if isNative(p, frame) {
			modules[lib].recorded = append(modules[lib].recorded, uint64(frames.Address[frame]))
		}
	}
	for i, lib := range p.Libs {
		m := &modules[i]
		m.Module = Module{int32(i), lib.Name, lib.Path, lib.DebugName, lib.Arch, lib.BreakpadID, lib.CodeID}
		m.id, m.fileOffsets = newIdentity(lib.BreakpadID, lib.CodeID), lib.HasFileOffsets()
		slices.Sort(m.recorded)
		m.recorded = slices.Compact(m.recorded)
		m.had = make([]detail, len(m.recorded))
	}
	for frame, lib := range frames.Lib {
		if isNative(p, frame) && !profile.IsAddressName(p.FuncName(frames.Func[frame])) {
			had := &modules[lib].had[modules[lib].indexOf(uint64(frames.Address[frame]))]
			if *had = max(*had, nameOnly); frames.Line[frame] > 0 || frames.InlineDepth[frame] > 0 {
				*had = withLines
			}
		}
	}
	return modules
}

// bareAddress returns the address of a frame that is in no library and has no name.
func bareAddress(p *profile.Profile, frame int) (address uint64, ok bool) {
	name := p.FuncName(p.Frames.Func[frame])
	if p.Frames.Lib[frame] != profile.None || !profile.IsAddressName(name) {
		return 0, false
	}
	address, err := strconv.ParseUint(name[2:], 16, 64)
	return address, err == nil
}

// bareAddresses returns the sorted addresses that may be JIT code.
func bareAddresses(p *profile.Profile) (addresses []uint64) {
	for frame := range p.Frames.Len() {
		if address, ok := bareAddress(p, frame); ok {
			addresses = append(addresses, address)
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

func (m *module) indexOf(recorded uint64) int {
	i, _ := slices.BinarySearch(m.recorded, recorded)
	return i
}

func (m *module) symbol(i int) *Symbol {
	if m.symbols == nil {
		return nil
	}
	return m.symbols[i]
}

func (m *module) isUnresolved(i int) bool { return m.had[i] == nothing && m.symbol(i) == nil }

// needsLayout reports whether the module's addresses are still file offsets.
func (m *module) needsLayout() bool { return m.fileOffsets && m.layout == nil }

// address returns an address as the symbolized profile has it.
func (m *module) address(i int) uint64 { return m.layout.relative(m.recorded[i]) }

// addresses returns them all, sorted and distinct.
func (m *module) addresses() []uint64 {
	addresses := make([]uint64, len(m.recorded))
	for i := range addresses {
		addresses[i] = m.address(i)
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

// setLayout turns the module's file offsets into relative addresses.
func (m *module) setLayout(l layout) {
	m.layout, m.symbols = l, slices.Clone(m.symbols)
	for i, s := range m.symbols {
		if s != nil && s.Start != nil {
			m.symbols[i] = &Symbol{s.Frames, new(l.relative(*s.Start)), s.Size}
		}
	}
}

// learn keeps each symbol that tells more than is known. It reports whether
// there was any symbol at all.
func (m *module) learn(file string, symbolAt func(address uint64) *Symbol) (found bool) {
	symbols := make([]*Symbol, len(m.recorded))
	copy(symbols, m.symbols)
	for i, old := range symbols {
		s := symbolAt(m.address(i))
		found = found || s.detail() != nothing
		if s.detail() > old.detail() && s.detail() >= m.had[i] {
			symbols[i], m.symbols, m.file = s, symbols, file
		}
	}
	return found
}

func (m *module) status() Status {
	s := Status{Module: m.Module, State: Resolved, Addresses: int32(len(m.recorded)), File: m.file}
	for i := range m.recorded {
		if m.isUnresolved(i) {
			s.Unresolved++
		}
	}
	if m.symbols != nil {
		// A stripped binary still names the few functions that it exports.
		if m.Lib != profile.None && 2*s.Unresolved > s.Addresses {
			s.State = Missing
			s.Message = fmt.Sprintf("Only %d of the %d addresses of %s have names. If its binary is stripped, give its debug file.",
				s.Addresses-s.Unresolved, s.Addresses, m.Name)
		}
		return s
	}
	r := m.refusal
	s.File, s.Message, s.WantedID, s.FoundID = r.file, r.message, r.wantedID, r.foundID
	if r.mismatch {
		s.State = Mismatched
	} else if s.Unresolved > 0 {
		s.State = Missing
	}
	return s
}

// layout places the code of a binary. The nil layout changes no address.
type layout []segment

type segment struct{ offset, size, relative uint64 }

// maxSegments keeps the search of a layout short. Linkers write one or two.
const maxSegments = 64

func (l layout) relative(offset uint64) uint64 {
	for _, s := range l {
		if offset-s.offset < s.size {
			return offset - s.offset + s.relative
		}
	}
	return offset
}
