package symbolize

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// attachment is one call of Attach. It works on a snapshot of the modules.
type attachment struct {
	profile *profile.Profile
	modules []module
	notices []string

	sources []source
	// claimed is set once some source has the id or the name of some module.
	claimed bool
}

func (a *attachment) run(files []input.File) error {
	var damaged []error
	var strangers []string
	for _, file := range files {
		sources, err := openSources(file)
		switch {
		case errors.Is(err, errNoSymbolFile):
			strangers = append(strangers, file.Name)
			for i := range a.modules {
				if m := &a.modules[i]; m.isNamed(file.Name) {
					m.refusal = refusal{file: file.Name, message: fault.InFile(err, file.Name).Error()}
				}
			}
		case err == nil:
			a.add(sources)
		case slices.ContainsFunc(a.modules, func(m module) bool { return m.isNamed(file.Name) }):
			return fault.InFile(err, file.Name)
		default:
			damaged = append(damaged, fault.InFile(err, file.Name))
		}
	}
	for i := range a.profile.Libs {
		if err := a.resolveLibrary(&a.modules[i]); err != nil {
			return err
		}
	}
	if err := a.resolveJIT(); err != nil {
		return err
	}
	// A folder may hold anything, so the other files matter only if it had nothing.
	switch {
	case a.claimed:
		for _, err := range damaged[:min(len(damaged), 5)] {
			a.notices = append(a.notices, "Left out "+err.Error())
		}
	case len(damaged) > 0:
		return damaged[0]
	case !slices.ContainsFunc(a.modules, func(m module) bool { return len(m.recorded) > 0 }) && bareAddresses(a.profile) == nil:
		// The files may have served the profile's reader, as XRay's do.
	case len(a.sources) > 0:
		a.noteUnclaimed()
	case len(strangers) > 0:
		return fault.InFile(errNoSymbolFile, strangers[0])
	}
	return nil
}

// add lets go of the binaries that are not likely to be needed, since a folder of
// compressed ones would fill the memory.
func (a *attachment) add(sources []source) {
	for _, s := range sources {
		wanted := slices.ContainsFunc(a.modules, func(m module) bool { return m.id.matches(s.identity) || m.hasNameOf(&s) })
		if _, isELF := s.resolver.(*elfFile); isELF && !wanted {
			s.resolver = nil
		}
		a.sources = append(a.sources, s)
	}
}

// load opens a source again that add has let go of.
func (s *source) load() error {
	if s.resolver != nil {
		return nil
	}
	sources, err := openBinary(s.file, openELF)
	if err == nil {
		s.resolver = sources[0].resolver
	}
	return err
}

func (m *module) hasNameOf(s *source) bool { return m.isNamed(s.location()) || m.isNamed(s.name) }

func (s *source) location() string { return cmp.Or(s.path, s.file.Name) }

// fit rates how well the architecture and the path of a source agree with a module's.
func (m *module) fit(s *source) int {
	isSeparator := func(c rune) bool { return c == '/' || c == '\\' }
	fit := sharedTail(strings.FieldsFunc(m.Path, isSeparator), strings.FieldsFunc(s.location(), isSeparator))
	if s.arch != "" && s.arch == m.Arch {
		fit += 1 << 16
	}
	return fit
}

// belongsElsewhere reports whether another module has a better claim to a source
// that has the name of m.
func (a *attachment) belongsElsewhere(m *module, s *source) bool {
	for i := range a.modules {
		other := &a.modules[i]
		if other.hasNameOf(s) && !other.id.known() && other.fit(s) > m.fit(s) {
			return true
		}
	}
	return false
}

func (a *attachment) resolveLibrary(m *module) error {
	if len(m.recorded) == 0 {
		return nil
	}
	sources, err := a.sourcesOf(m)
	if err != nil {
		return err
	}
	if m.needsLayout() {
		for _, implied := range []bool{false, true} {
			if i := slices.IndexFunc(sources, func(s *source) bool { return s.layout != nil && s.layoutImplied == implied }); i >= 0 {
				m.setLayout(sources[i].layout)
				break
			}
		}
	}
	for _, s := range sources {
		if !s.jit && s.fileOffsets != m.needsLayout() {
			m.refusal = refusal{file: s.file.Name, message: fmt.Sprintf(
				"%s was not used for %s: one has file offsets and the other addresses. Give the binary with it; a stripped one will do.", s.file.Name, m.Name)}
		} else if err := a.resolve(m, s); err != nil {
			return err
		}
	}
	return nil
}

func (a *attachment) resolve(m *module, s *source) error {
	if err := s.load(); err != nil {
		return fault.InFile(err, s.file.Name)
	}
	if binary, ok := s.resolver.(*elfFile); ok {
		if err := a.findSupplement(binary); err != nil {
			return err
		}
	}
	addresses := m.addresses()
	symbols, err := s.resolve(addresses)
	if err != nil {
		return fault.InFile(err, s.file.Name)
	}
	found := m.learn(s.file.Name, func(address uint64) *Symbol {
		i, _ := slices.BinarySearch(addresses, address)
		return symbols[i]
	})
	if m.refusal = (refusal{}); !found {
		m.refusal = refusal{file: s.file.Name, message: fmt.Sprintf(
			"%s has no symbols for the addresses of %s. If it is stripped, give its debug file.", s.file.Name, m.Name)}
	}
	return nil
}

// findSupplement looks for the file that dwz has moved shared debug information to.
func (a *attachment) findSupplement(binary *elfFile) error {
	for i := range a.sources {
		if s := &a.sources[i]; binary.supplementID.matches(s.identity) {
			if err := s.load(); err != nil {
				return fault.InFile(err, s.file.Name)
			}
			binary.supplement, _ = s.resolver.(*elfFile)
		}
	}
	return nil
}

// sourcesOf returns the sources of a module's build, and notes a mismatch.
func (a *attachment) sourcesOf(m *module) (sources []*source, err error) {
	var named []*source
	for i := range a.sources {
		if s := &a.sources[i]; m.hasNameOf(s) && !a.belongsElsewhere(m, s) {
			named = append(named, s)
		}
	}
	id := m.id
	if !id.known() {
		sources = m.adopt(named)
		id = m.adopted
	}
	for i := range a.sources {
		if s := &a.sources[i]; id.matches(s.identity) {
			sources, m.link = append(sources, s), cmp.Or(s.link, m.link)
		}
	}
	// A debug file without a build id has no code to derive an id from.
	for i := range a.sources {
		if s := &a.sources[i]; !s.known() && profile.BaseName(s.file.Name) == m.link.name && !slices.Contains(sources, s) {
			sum := crc32.NewIEEE()
			if _, err := io.CopyBuffer(sum, s.file.Open(), make([]byte, 1<<20)); err != nil {
				return nil, fault.InFile(err, s.file.Name)
			}
			if sum.Sum32() == m.link.crc {
				sources = append(sources, s)
			}
		}
	}
	if len(sources) == 0 && len(named) > 0 && m.id.known() {
		file := named[0].file.Name
		wanted, found := id.comparable(named[0].identity)
		m.refusal = refusal{file, fmt.Sprintf("%s was not used: its id is %s, but the profile's %s has id %s.", file, found, m.Name, wanted), true, wanted, found}
		if m.symbols != nil { // and so keeps its status
			a.notices = append(a.notices, m.refusal.message)
		}
	}
	a.claimed = a.claimed || len(sources)+len(named) > 0
	return sources, nil
}

// adopt gives a module without an id that of the sources that have its name, and
// returns those among them that have no id either. Of different builds it takes
// the one that fits the module's architecture and path best, and none in a tie.
func (m *module) adopt(named []*source) (anonymous []*source) {
	var best, rival *source
	for _, s := range named {
		switch {
		case !s.known():
			anonymous = append(anonymous, s)
		case best == nil || m.fit(s) > m.fit(best):
			best, rival = s, nil
		case m.fit(s) == m.fit(best) && !s.matches(best.identity):
			rival = s
		}
	}
	switch {
	case rival != nil:
		one, other := best.comparable(rival.identity)
		m.refusal = refusal{best.file.Name, fmt.Sprintf("The profile has no id for %s, and there are two builds of that name: %s with id %s, and %s with id %s. Give only one.",
			m.Name, best.file.Name, one, rival.file.Name, other), true, "", one}
		return nil
	case best != nil && !best.matches(m.adopted):
		if m.adopted.known() { // the user has thought better of the last file
			m.symbols, m.layout, m.link, m.file = nil, nil, debugLink{}, ""
		}
		m.adopted = best.identity
	}
	return anonymous
}

func sharedTail(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// resolveJIT names the addresses that are in no library. A map serves the
// process that its name gives, or every process if the profile has no such one.
func (a *attachment) resolveJIT() error {
	var addresses []uint64
	for i := range a.sources {
		s := &a.sources[i]
		if !s.jit {
			continue
		}
		if addresses == nil {
			if addresses = bareAddresses(a.profile); addresses == nil {
				return nil
			}
		}
		name := profile.BaseName(cmp.Or(s.name, s.file.Name))
		pid := strings.TrimSuffix(strings.TrimPrefix(name, "perf-"), ".map")
		if !slices.ContainsFunc(a.profile.Threads, func(t *profile.Thread) bool { return t.PID == pid }) {
			pid = ""
		}
		m := module{Module: Module{Lib: profile.None, Name: name}, pid: pid, recorded: addresses, had: make([]detail, len(addresses))}
		at := slices.IndexFunc(a.modules, func(old module) bool { return old.Module == m.Module })
		if at >= 0 {
			m = a.modules[at]
		}
		if err := a.resolve(&m, s); err != nil {
			return err
		}
		if at >= 0 {
			a.modules[at] = m
		} else if m.symbols != nil {
			a.modules = append(a.modules, m)
		}
		a.claimed = a.claimed || m.symbols != nil
	}
	return nil
}

func (a *attachment) noteUnclaimed() {
	first := &a.sources[0]
	text := fmt.Sprintf("%s was not used: no module of the profile has its name or its id, %s.", first.file.Name, first.identity)
	if len(a.sources) > 1 && a.sources[len(a.sources)-1].file.Name != first.file.Name {
		text = "No symbol file was used: none has the name or the id of a module of the profile."
	}
	var missing []string
	for _, m := range a.modules {
		if len(m.recorded) > 0 && m.status().State != Resolved && len(missing) < 8 {
			id, _ := m.id.comparable(first.identity)
			missing = append(missing, fmt.Sprintf("%s (id %s)", m.Name, id))
		}
	}
	if missing != nil {
		text += " Symbols are missing for " + strings.Join(missing, ", ") + "."
	}
	a.notices = append(a.notices, text)
}
