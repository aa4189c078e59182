package query

import (
	"slices"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/transform"
)

// Ask starts a comparison of the session's profile, the first, with a second
// that may be in another worker. Only two messages cross:
//
//	question, err := first.Ask(selection)
//	aggregate, err := second.Aggregate(question)
//	diff, err := first.Compare(aggregate)
//
// The diff then answers any number of requests about that selection.
func (s *Session) Ask(sel Selection) (*Question, error) {
	steps, err := parseSteps(sel.Transforms)
	if err != nil {
		return nil, err
	}
	for i, step := range steps {
		if step.Func != nil || len(step.Funcs) > 0 {
			return nil, fault.New(fault.Usage, "a step of a comparison must name its functions, since an index means nothing to the other profile")
		}
		steps[i] = step.WithFuncNames(plainName)
	}
	q := &Question{Selection: sel, Threads: threadRoles(s.p)}
	q.Selection.Transforms, q.Missing = steps, s.plain().source().Missing(steps)
	q.Chosen, q.Unknown, err = s.findThreads(&sel)
	return q, err
}

// Aggregate answers the Question of another session with this one's stacks.
func (s *Session) Aggregate(q *Question) (*Aggregate, error) {
	sel := q.Selection
	steps, err := transform.SkipMissing(sel.Transforms, transform.MissingInBoth(q.Missing, s.plain().source().Missing(sel.Transforms)))
	if err != nil {
		return nil, err
	}
	var chosen []int32
	if sel.allThreads() || len(sel.Threads) > 0 {
		var unknown []string
		chosen, unknown, _ = s.findThreads(&Selection{Threads: sel.Threads})
		for _, word := range unknown {
			if slices.Contains(q.Unknown, word) {
				known := threadWords(s.p)
				for _, t := range q.Threads {
					known = append(known, t.Name, t.TID)
				}
				return nil, unknownThread(word, known)
			}
		}
	}
	a := &Aggregate{Selection: sel, Pairs: pairThreads(q.Threads, threadRoles(s.p), q.Chosen, chosen)}
	a.Selection.Transforms = steps
	a.Side, err = s.plain().side(a, 1)
	return a, err
}

// withPlainNames returns a session whose function names have no compiler-made
// suffixes, so that one step means the same function in both profiles.
func (s *Session) withPlainNames() *Session {
	p, changed := *s.p, false
	for fn := range int32(p.Funcs.Len()) {
		name := p.FuncName(fn)
		if plain := plainName(name); len(plain) < len(name) && p.Funcs.IsJS[fn] == 0 {
			if !changed {
				p.Strings, p.Funcs.Name, changed = p.Strings.Fork(), slices.Clone(p.Funcs.Name), true
			}
			p.Funcs.Name[fn] = p.Strings.Intern(plain)
		}
	}
	if !changed {
		return s
	}
	plain := New(&p)
	plain.markers = s.markers
	return plain
}

// side sums the stacks of the first or the second threads of a's pairs.
func (s *Session) side(a *Aggregate, which int) (side Side, err error) {
	var threads []int32
	for _, pair := range a.Pairs {
		if thread := pair.Threads[which]; thread != none {
			threads = append(threads, thread)
		}
	}
	slices.Sort(threads)
	c, err := s.chooseIn(&a.Selection, threads, a.Selection.Transforms)
	if err != nil {
		return side, err
	}
	unit, leftOut := s.splitByUnit(c)
	m, err := s.model(c, unit)
	if err != nil {
		return side, err
	}
	p, forest := m.stacks.Profile, m.forest()
	paths := forest.Paths()
	side = Side{
		Unit: unit, Interval: p.Meta.Interval, Totals: m.totals, Notices: s.notices(c, m, unit, leftOut), Program: programOf(s.p),
		Prefix: paths.Prefix, Category: paths.Category, Func: make([]int32, len(paths.Func)),
		Self: paths.Sum(forest.Sides[0].Self), Calls: paths.Sum(forest.Sides[0].Calls), Traced: m.traced(),
		Resources: slices.Collect(transform.Names(p, transform.KindResource)), ThreadWeights: make([]float64, len(s.p.Threads)),
	}
	for _, category := range p.Meta.Categories {
		side.Palette = append(side.Palette, Category{category.Name, category.Color})
	}
	var numbers profile.PairIndex
	for node, fn := range paths.Func {
		if side.Func[node] = numbers.Intern(fn, 0, int32(len(side.Funcs))); int(side.Func[node]) == len(side.Funcs) {
			side.Funcs = profile.Push(side.Funcs, SideFunc{p.FuncName(fn), p.FileName(fn), p.Funcs.Resource[fn], p.Funcs.Line[fn], p.Funcs.IsJS[fn] != 0})
		}
	}
	side.ResourceTypes = p.Resources.Type
	for _, thread := range c.threads {
		side.HasRows = side.HasRows || rowsOf(s.p.Threads[thread], c.table).Len() > 0
		s.eachCounted(c, m.stacks, thread, func(_, weight float64, _ bool) { side.ThreadWeights[thread] += weight })
	}
	return side, nil
}

// programOf returns the library that has the function main, if just one has.
func programOf(p *profile.Profile) (program string) {
	main := p.Strings.Find("main")
	for fn, name := range p.Funcs.Name {
		if name != main || p.Funcs.IsJS[fn] != 0 {
			continue
		}
		if resource := p.ResourceName(int32(fn)); program == "" {
			program = resource
		} else if resource != program {
			return ""
		}
	}
	return program
}
