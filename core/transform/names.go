package transform

import (
	"iter"
	"slices"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/profile"
)

//go:generate go tool msgp -io=false -tests=false

// Name is the name of a function, resource or category in one step of a list.
type Name struct {
	Step int    `msg:"step"`
	Kind string `msg:"kind"`
	Text string `msg:"text"`
	// Near holds the nearest names that do exist.
	Near []string `msg:"near"`
}

func (n *Name) unknown() error {
	what := map[string]string{KindFunc: "function", KindResource: "library or origin", KindCategory: "category"}
	return fault.Unknown(fault.NotFound, what[n.Kind], n.Text, slices.Values(n.Near))
}

// maxSuggested bounds the searches for near names, which read every name.
const maxSuggested = 8

// Missing returns the names in parsed steps that neither the profile has nor
// an earlier step makes up.
func (src *Source) Missing(steps []Step) []Name {
	var missing []Name
	var made []string
	suggested := 0
	for i := range steps {
		for sel := range steps[i].selectors() {
			if src.has(sel) || (sel.kind == KindFunc && slices.Contains(made, sel.value)) {
				continue
			}
			name := Name{Step: i, Kind: sel.kind, Text: sel.value}
			if !steps[i].Optional && suggested < maxSuggested {
				name.Near = fault.Nearest(sel.value, Names(src.Profile, sel.kind))
				suggested++
			}
			missing = append(missing, name)
		}
		if steps[i].makesFunc() {
			made = append(made, steps[i].Value)
		}
	}
	return missing
}

// MissingInBoth returns the names that two profiles both lack.
func MissingInBoth(first, second []Name) []Name {
	near := map[[2]string][]string{}
	for _, name := range second {
		key := [2]string{name.Kind, name.Text}
		near[key] = append(near[key], name.Near...)
	}
	var both []Name
	for _, name := range first {
		if others, missing := near[[2]string{name.Kind, name.Text}]; missing {
			name.Near = slices.Concat(name.Near, others)
			both = append(both, name)
		}
	}
	return both
}

// SkipMissing returns the steps without the optional ones that hold a missing
// name. A missing name in any other step is an error.
func SkipMissing(steps []Step, missing []Name) ([]Step, error) {
	skip := make([]bool, len(steps))
	for _, name := range missing {
		if skip[name.Step] = true; !steps[name.Step].Optional {
			return nil, name.unknown()
		}
	}
	var kept []Step
	for i, step := range steps {
		if !skip[i] {
			kept = append(kept, step)
		}
	}
	return kept, nil
}

// Names returns the values that a kind of selector can have in a profile. Some
// may repeat. There are none for the kinds that take any text.
func Names(p *profile.Profile, kind string) iter.Seq[string] {
	var names []string
	switch kind {
	case KindFunc, KindPath:
		return p.Strings.All(p.Funcs.Name)
	case KindResource:
		return p.Strings.All(p.Resources.Name)
	case KindType:
		names = types
	case KindCategory:
		for _, category := range p.Meta.Categories {
			names = append(names, category.Name)
		}
	}
	return slices.Values(names)
}

func (src *Source) has(sel selector) bool {
	p := src.Profile
	name := p.Strings.Find(sel.value)
	switch sel.kind {
	case KindFunc:
		return sel.fn != nil || (name != none && int(name) < len(src.nameUses) && src.nameUses[name] > 0)
	case KindResource:
		return slices.Contains(p.Resources.Name, name)
	case KindCategory:
		return slices.ContainsFunc(p.Meta.Categories, func(c profile.Category) bool { return c.Name == sel.value })
	}
	return true
}

// selectors yields the step's selectors, and one for each name in its path.
func (s *Step) selectors() iter.Seq[selector] {
	return func(yield func(selector) bool) {
		if !yield(selector{s.Kind, s.Value, s.Func}) || !yield(s.within()) {
			return
		}
		for _, name := range s.Path {
			if !yield(selector{kind: KindFunc, value: name}) {
				return
			}
		}
	}
}

// WithFuncNames returns a parsed step with each function name changed.
func (s Step) WithFuncNames(change func(string) string) Step {
	if s.Kind == KindFunc {
		s.Value = change(s.Value)
	}
	if within := s.within(); within.kind == KindFunc {
		s.Within = KindFunc + "=" + change(within.value)
	}
	s.Path = slices.Clone(s.Path)
	for i, name := range s.Path {
		s.Path[i] = change(name)
	}
	return s
}
