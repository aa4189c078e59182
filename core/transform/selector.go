package transform

import (
	"regexp"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/profile"
)

type selector struct {
	kind, value string
	fn          *int32
}

// types lists the values of the selector type=.
var types = []string{"js", "native", "label", "unaccounted"}

// match says which rows a selector matches.
func (s *Stacks) match(sel selector) ([]bool, error) {
	if sel.kind == KindCategory {
		categories := s.Profile.Meta.Categories
		return matchRows(s.Category, len(categories), func(i int32) bool { return categories[i].Name == sel.value }), nil
	}
	test, err := s.funcTest(sel)
	if err != nil {
		return nil, err
	}
	return matchRows(s.Func, s.Profile.Funcs.Len(), test), nil
}

// matchRows asks test once for each key that the rows hold.
func matchRows(keys []int32, keyCount int, test func(int32) bool) []bool {
	const no, yes = 1, 2
	answers, match := make([]uint8, keyCount), make([]bool, len(keys))
	for row, key := range keys {
		if answers[key] == 0 {
			answers[key] = no + profile.Flag(test(key))
		}
		match[row] = answers[key] == yes
	}
	return match
}

func (s *Stacks) funcTest(sel selector) (func(int32) bool, error) {
	p := s.Profile
	switch sel.kind {
	case KindFunc:
		if sel.fn != nil {
			wanted, err := s.FuncAt(*sel.fn)
			return func(fn int32) bool { return fn == wanted }, err
		}
		name := p.Strings.Find(sel.value)
		return func(fn int32) bool { return p.Funcs.Name[fn] == name }, nil
	case KindResource:
		name := p.Strings.Find(sel.value)
		return func(fn int32) bool {
			resource := p.Funcs.Resource[fn]
			return resource != none && p.Resources.Name[resource] == name
		}, nil
	case KindType:
		return typeTest(p, sel.value)
	case KindSearch:
		return Search(p, sel.value), nil
	}
	pattern, err := regexp.Compile(sel.value)
	if err != nil {
		return nil, fault.New(fault.Usage, "regex=%s: %w", sel.value, err)
	}
	return func(fn int32) bool { return pattern.MatchString(p.FuncName(fn)) }, nil
}

func typeTest(p *profile.Profile, name string) (func(int32) bool, error) {
	funcs := &p.Funcs
	unaccounted := func(fn int32) bool {
		return funcs.IsJS[fn] == 0 && funcs.Resource[fn] == none && profile.IsAddressName(p.FuncName(fn))
	}
	switch name {
	case "js":
		return func(fn int32) bool { return funcs.IsJS[fn]|funcs.RelevantForJS[fn] != 0 }, nil
	case "native":
		return func(fn int32) bool { return funcs.IsJS[fn] == 0 && !unaccounted(fn) }, nil
	case "label":
		return func(fn int32) bool { return funcs.IsJS[fn] == 0 && funcs.Resource[fn] == none && !unaccounted(fn) }, nil
	case "unaccounted":
		return unaccounted, nil
	}
	return nil, unknownWord("type", name, types)
}

// Search returns a test of whether a function's name, file or resource
// contains the text, in any letter case.
func Search(p *profile.Profile, text string) func(fn int32) bool {
	text = strings.ToLower(text)
	contains := func(name int32) bool { return strings.Contains(strings.ToLower(p.Strings.Get(name)), text) }
	inResource := matchEach(p.Resources.Name, contains)
	inFile := matchEach(p.Sources.Filename, contains)
	return func(fn int32) bool {
		resource, source := p.Funcs.Resource[fn], p.Funcs.Source[fn]
		return (resource != none && inResource[resource]) || (source != none && inFile[source]) || contains(p.Funcs.Name[fn])
	}
}

func matchEach(names []int32, test func(int32) bool) []bool {
	match := make([]bool, len(names))
	for i, name := range names {
		match[i] = test(name)
	}
	return match
}

// FuncAt checks an index from outside, and returns the one that rows hold for
// that function.
func (s *Stacks) FuncAt(fn int32) (int32, error) {
	if count := s.Profile.Funcs.Len(); fn < 0 || int(fn) >= count {
		return none, fault.New(fault.NotFound, "no function has the index %d; there are %d", fn, count)
	}
	if int(fn) < len(s.source.sameFunc) {
		fn = s.source.sameFunc[fn]
	}
	return fn, nil
}

// pathKeys returns a key for each row and for each element of a step's path.
func (s *Stacks) pathKeys(step *Step) (keys, path []int32, err error) {
	if len(step.Path) > 0 {
		for _, name := range step.Path {
			path = append(path, s.Profile.Strings.Find(name))
		}
		return profile.LookUp(s.Profile.Funcs.Name, s.Func), path, nil
	}
	path = make([]int32, len(step.Funcs))
	for i, fn := range step.Funcs {
		if path[i], err = s.FuncAt(fn); err != nil {
			return nil, nil, err
		}
	}
	return s.Func, path, nil
}
