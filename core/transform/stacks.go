package transform

import (
	"slices"

	"github.com/tracefold/tracefold/core/profile"
)

// Source holds what all transforms of one profile start from.
type Source struct {
	Profile *profile.Profile
	// Category is that of each stack's leaf: its own, or else its caller's.
	Category []int32
	// sameFunc leads from each function to the first that no user could tell
	// from it, such as the same script's function in another process.
	sameFunc []int32
	// nameUses counts, up to 2, the distinct functions that each string names.
	nameUses []uint8
}

// NewSource prepares a valid profile, which it never changes.
func NewSource(p *profile.Profile) *Source {
	category, fallback := make([]int32, p.Stacks.Len()), p.Meta.DefaultCategory()
	for stack, frame := range p.Stacks.Frame {
		if category[stack] = p.Frames.Category[frame]; category[stack] != none {
			continue
		}
		if prefix := p.Stacks.Prefix[stack]; prefix != none {
			category[stack] = category[prefix]
		} else {
			category[stack] = fallback
		}
	}
	uses := make([]uint8, p.Strings.Len())
	for _, name := range p.Funcs.Name {
		uses[name] = min(uses[name]+1, 2)
	}
	same := sameFuncs(p, uses)
	clear(uses)
	for fn, name := range p.Funcs.Name {
		if same[fn] == int32(fn) {
			uses[name] = min(uses[name]+1, 2)
		}
	}
	return &Source{Profile: p, Category: category, sameFunc: same, nameUses: uses}
}

// SharesName reports whether func= with this function's name matches another too.
func (s *Stacks) SharesName(fn int32) bool {
	return int(fn) < len(s.source.sameFunc) && s.source.nameUses[s.source.Profile.Funcs.Name[fn]] > 1
}

func sameFuncs(p *profile.Profile, uses []uint8) []int32 {
	same, first := profile.Identity(p.Funcs.Len()), map[profile.Func]int32{}
	for fn, name := range p.Funcs.Name {
		if uses[name] == 1 {
			continue
		}
		key := p.Funcs.Row(int32(fn))
		if key.Resource != none {
			key.Resource = p.Resources.Name[key.Resource]
		}
		if key.Source != none {
			key.Source = p.Sources.Filename[key.Source]
		}
		if earlier, seen := first[key]; seen {
			same[fn] = earlier
		} else {
			first[key] = int32(fn)
		}
	}
	return same
}

// Stacks is part of a profile's stack table after some steps. It is immutable.
// A row is the same frame through all steps: they change only its parent, its
// function if it comes to stand for several, and where its samples go.
type Stacks struct {
	// Profile is the source's, with the functions that steps have made up.
	Profile *profile.Profile
	// A parent precedes its children, and siblings may have one function.
	Prefix, Func, Category []int32
	// Target is the row that now ends the samples that began at a row, or None.
	Target []int32
	// Origin leads from a row to the source's stack, and Row back or to None.
	Origin, Row []int32

	source *Source
}

// Stacks returns the stacks that are marked in used, and their callers, which
// it marks as well.
func (src *Source) Stacks(used []bool) *Stacks {
	table := &src.Profile.Stacks
	count := markCallers(table.Prefix, used)
	s := &Stacks{
		Profile: src.Profile, source: src, Target: profile.Identity(count),
		Origin: make([]int32, 0, count), Row: make([]int32, len(used)),
	}
	for stack, isUsed := range used {
		s.Row[stack] = none
		if isUsed {
			s.Row[stack], s.Origin = int32(len(s.Origin)), append(s.Origin, int32(stack))
		}
	}
	s.Prefix, s.Func, s.Category = make([]int32, count), make([]int32, count), profile.LookUp(src.Category, s.Origin)
	for row, stack := range s.Origin {
		s.Func[row] = src.sameFunc[src.Profile.Frames.Func[table.Frame[stack]]]
		if s.Prefix[row] = table.Prefix[stack]; s.Prefix[row] != none {
			s.Prefix[row] = s.Row[s.Prefix[row]]
		}
	}
	return s
}

// markCallers marks the ancestors of marked rows, and counts all marks.
func markCallers(prefix []int32, marked []bool) (count int) {
	for row := len(prefix) - 1; row >= 0; row-- {
		if marked[row] {
			if count++; prefix[row] != none {
				marked[prefix[row]] = true
			}
		}
	}
	return count
}

// Names returns the function names of a row's stack, root first.
func (s *Stacks) Names(row int32) (names []string) {
	for ; row != none; row = s.Prefix[row] {
		names = append(names, s.Profile.FuncName(s.Func[row]))
	}
	slices.Reverse(names)
	return names
}

// Renamed reports whether a row stands for several frames, so that the calls
// of its own frame no longer count.
func (s *Stacks) Renamed(row int32) bool { return int(s.Func[row]) >= len(s.source.sameFunc) }

// Apply returns the stacks after more steps. They must be parsed, and
// must not select by markers: see Times. A name that the profile lacks matches
// nothing: see Missing.
func (s *Stacks) Apply(steps ...Step) (next *Stacks, err error) {
	next = s
	for i := 0; i < len(steps) && err == nil; i++ {
		next, err = next.apply(steps[i])
	}
	return next, err
}

func (s *Stacks) apply(step Step) (*Stacks, error) {
	op, next := operations()[step.Op], *s
	p := &pass{prefix: s.Prefix, parent: slices.Clone(s.Prefix), target: profile.Identity(len(s.Prefix))}
	if op.onPath != nil {
		keys, path, err := s.pathKeys(&step)
		if err != nil {
			return nil, err
		}
		op.onPath(p, keys, path)
	} else {
		match, err := s.match(selector{step.Kind, step.Value, step.Func})
		if err != nil {
			return nil, err
		}
		if step.Within == "" {
			op.onFrames(p, match)
		} else {
			within, err := s.match(step.within())
			if err != nil {
				return nil, err
			}
			p.focusSelf(match, within)
		}
		if step.makesFunc() {
			next.rename(match, &step)
		}
	}
	next.Prefix, next.Target = p.parent, profile.LookUp(p.target, s.Target)
	return &next, nil
}

// rename gives the matching rows a function named after the step's value.
func (s *Stacks) rename(match []bool, step *Step) {
	p := *s.Profile
	if p.Strings.Find(step.Value) == none {
		p.Strings = p.Strings.Fork()
	}
	made := profile.FuncNamed(p.Strings.Intern(step.Value))
	made.IsJS = step.Kind == KindType && step.Value == "js"
	if resource := slices.Index(p.Resources.Name, made.Name); step.Kind == KindResource && resource != none {
		made.Resource = int32(resource)
		kind := p.Resources.Type[resource]
		made.IsJS = kind != profile.ResourceLibrary && kind != profile.ResourceUnknown
	}
	fn := int32(len(s.source.sameFunc))
	for int(fn) < p.Funcs.Len() && p.Funcs.Row(fn) != made {
		fn++
	}
	if int(fn) == p.Funcs.Len() {
		p.Funcs.Table().Clip()
		p.Funcs.Add(made)
	}
	s.Profile, s.Func = &p, slices.Clone(s.Func)
	for row, matches := range match {
		if matches {
			s.Func[row] = fn
		}
	}
}
