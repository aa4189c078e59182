package symbolize

import (
	"slices"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// Session gathers the symbols of one profile. It keeps the best answer for each
// address and derives each result from the profile as it was opened, so giving
// a file again changes nothing. A call that fails leaves the session as it was.
type Session struct {
	opened, current *profile.Profile
	// modules has the libraries at their indexes, and then any JIT code.
	modules []module
}

// NewSession starts on a valid profile. It only adds to the profile's strings,
// and costs nothing until it is used.
func NewSession(p *profile.Profile) *Session { return &Session{opened: p, current: p} }

// Profile returns the profile with the symbols found so far.
func (s *Session) Profile() *profile.Profile { return s.current }

func (s *Session) snapshot() []module {
	if s.modules == nil {
		s.modules = collect(s.opened)
	}
	return slices.Clone(s.modules)
}

// Attach symbolizes with those of the unpacked files that belong to the profile,
// and returns the new profile. Its notices tell of files that were of no use. A
// file of another build is no error: it makes its module Mismatched.
func (s *Session) Attach(files []input.File) (*profile.Profile, error) {
	if len(files) == 0 {
		return s.current, nil
	}
	a := attachment{profile: s.opened, modules: s.snapshot()}
	if err := a.run(files); err != nil {
		return nil, err
	}
	return s.commit(a.modules, a.notices), nil
}

// Modules returns the status of each module that the profile has addresses in.
func (s *Session) Modules() []Status {
	statuses := []Status{}
	for _, m := range s.snapshot() {
		if len(m.recorded) > 0 {
			statuses = append(statuses, m.status())
		}
	}
	return statuses
}

// Unresolved returns a request for each library that has addresses without names.
func (s *Session) Unresolved() []Request {
	requests := []Request{}
	for _, m := range s.snapshot()[:len(s.opened.Libs)] {
		var addresses []uint64
		for i := range m.recorded {
			if m.isUnresolved(i) {
				addresses = append(addresses, m.address(i))
			}
		}
		if slices.Sort(addresses); addresses != nil {
			requests = append(requests, Request{m.Module, slices.Compact(addresses), m.needsLayout()})
		}
	}
	return requests
}

// Apply takes a resolver's answers to Unresolved, and returns the new profile.
func (s *Session) Apply(answers []Answer) (*profile.Profile, error) {
	modules := s.snapshot()
	for _, a := range answers {
		if a.Lib < 0 || int(a.Lib) >= len(s.opened.Libs) {
			return nil, fault.New(fault.Usage, "the resolver answered for library %d, but there are %d", a.Lib, len(s.opened.Libs))
		}
		m := &modules[a.Lib]
		if len(a.Symbols) != len(a.Addresses) {
			return nil, fault.New(fault.Usage, "the resolver gave %d answers for %d addresses of %s; it must give a symbol or null for each",
				len(a.Symbols), len(a.Addresses), m.Name)
		}
		symbols := make(map[uint64]*Symbol, len(a.Symbols))
		for i, address := range a.Addresses {
			symbols[address] = a.Symbols[i]
		}
		m.learn("", func(address uint64) *Symbol { return symbols[address] })
	}
	return s.commit(modules, nil), nil
}

func (s *Session) commit(modules []module, notices []string) *profile.Profile {
	p := *s.current
	if !slices.EqualFunc(modules, s.modules, sameSymbols) {
		p = *rewrite(s.opened, modules)
	}
	p.Notices = slices.Clone(s.opened.Notices)
	for _, m := range modules {
		if message := m.status().Message; message != "" {
			p.Notices = append(p.Notices, message)
		}
	}
	p.Notices = append(p.Notices, notices...)
	s.modules, s.current = modules, &p
	return s.current
}

func sameSymbols(a, b module) bool {
	return slices.Equal(a.symbols, b.symbols) && slices.Equal(a.layout, b.layout)
}
