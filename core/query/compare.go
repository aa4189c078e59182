package query

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/tracefold/tracefold/core/calltree"
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/transform"
)

// maxPathNames bounds the names in one answer's paths, which grow with the
// square of a stack's depth.
const maxPathNames = 20_000_000

// Diff is one selection of two profiles.
type Diff struct {
	catalog *catalog
	sides   [2]Side
	pairs   []Pair
	unit    string
	notices []string
	joined  recent[*joined]
}

// joined is the two sides in one tree, the earlier first.
type joined struct {
	*explorer
	before, after *Side
	notices       []string
	renames       func() []Rename
	paths         func() (*ranking, []int32)
}

// Compare finishes what Ask began. The session's profile is the earlier one.
func (s *Session) Compare(a *Aggregate) (*Diff, error) {
	own, err := s.plain().side(a, 0)
	if err != nil {
		return nil, err
	}
	if s.catalog == nil {
		s.catalog = newCatalog()
	}
	d := &Diff{catalog: s.catalog, sides: [2]Side{own, a.Side}, pairs: a.Pairs}
	return d, d.agreeOnUnit()
}

func (d *Diff) agreeOnUnit() error {
	first, second := &d.sides[0], &d.sides[1]
	// A side with no samples has nothing in any unit.
	if !first.HasRows {
		first.Unit, first.Interval, first.Traced = second.Unit, second.Interval, second.Traced
	} else if !second.HasRows {
		second.Unit, second.Interval, second.Traced = first.Unit, first.Interval, first.Traced
	}
	if d.unit = first.Unit; first.Unit != second.Unit {
		return fault.New(fault.Mismatch, "the first profile is weighed in %s and the second in %s, and unlike units cannot be subtracted", first.Unit, second.Unit)
	}
	if d.unit == profile.WeightSamples && first.Interval != second.Interval {
		d.unit = unitMs
		d.notices = append(d.notices, fmt.Sprintf("One profile was sampled every %v ms and the other every %v ms, so both are given in ms.", first.Interval, second.Interval))
		for _, side := range []*Side{first, second} {
			side.Self, side.ThreadWeights = scaled(side.Self, side.Interval), scaled(side.ThreadWeights, side.Interval)
			side.Totals = side.Totals.each(func(samples float64) float64 { return profile.RoundTime(samples * side.Interval) })
		}
	}
	return nil
}

func scaled(weights []float64, factor float64) []float64 {
	products := make([]float64, len(weights))
	for i, weight := range weights {
		products[i] = weight * factor
	}
	return products
}

func (d *Diff) join(options *CompareOptions) *joined {
	key := fmt.Sprintf("%v %v %q", options.Shares, options.Swap, options.Renames)
	if j, found := d.joined.find(key); found {
		return j
	}
	j := &joined{before: &d.sides[0], after: &d.sides[1], notices: slices.Clone(d.notices)}
	if options.Swap {
		j.before, j.after = j.after, j.before
	}
	p, weights := d.catalog.join([2]*Side{j.before, j.after}, j.alias(options.Renames))
	round := rounding(d.unit)
	for i, side := range []*Side{j.before, j.after} {
		if side.Traced && weights[i].Calls == nil {
			weights[i].Calls = make([]float64, p.Stacks.Len())
		}
		if weights[i].Self == nil {
			weights[i].Self = make([]float64, p.Stacks.Len())
		}
		if options.Shares && side.Totals.Total != 0 {
			weights[i].Self, round = scaled(weights[i].Self, 100/side.Totals.Total), profile.RoundTime
		}
		for _, notice := range side.Notices {
			j.notices = append(j.notices, [...]string{"Before: ", "After: "}[i]+notice)
		}
	}
	stacks := transform.NewSource(p).Stacks(slices.Repeat([]bool{true}, p.Stacks.Len()))
	j.explorer = newExplorer(stacks, &d.catalog.ids, round, weights[:]...)
	j.renames, j.paths = sync.OnceValue(j.findRenames), sync.OnceValues(j.rankPaths)
	d.joined.add(key, j)
	return j
}

func (j *joined) alias(renames []Rename) alias {
	as := alias{funcs: map[string]string{}}
	for _, rename := range renames {
		as.funcs[plainName(rename.Before)] = plainName(rename.After)
	}
	// Two builds of a program often sit side by side under two names.
	was, is := j.before.Program, j.after.Program
	if was != "" && is != "" && !slices.Contains(j.after.Resources, was) && !slices.Contains(j.before.Resources, is) {
		as.resource = [2]string{was, is}
		j.notices = append(j.notices, fmt.Sprintf("%q and %q each have the function main, and are taken as one program.", was, is))
	}
	return as
}

// View returns the totals of both sides, and the parts that the options name.
func (d *Diff) View(options CompareOptions) (*Comparison, error) {
	if options.none() && options.Paths == nil {
		options.setDefaults()
		options.Paths = new(Page)
	}
	j := d.join(&options)
	c := &Comparison{
		Unit: d.unit, Shares: options.Shares, Traced: j.traced(), Before: j.before.Totals, After: j.after.Totals,
		Regression: j.regression(options.Shares), Renames: j.renames(),
	}
	c.Notices = j.notices
	weightOf := func(side *Side, thread int32) float64 {
		if thread == none {
			return 0
		}
		return rounding(d.unit)(side.ThreadWeights[thread])
	}
	for _, pair := range d.pairs {
		before, after := pair.Threads[0], pair.Threads[1]
		if options.Swap {
			before, after = after, before
		}
		c.Threads = append(c.Threads, ThreadPair{pair.Name, before, after, weightOf(j.before, before), weightOf(j.after, after)})
	}
	err := j.answer(&options.TreeParts, &c.TreeResults)
	if err == nil && options.Paths != nil {
		c.Paths, err = j.pathRows(*options.Paths)
	}
	return c, err
}

// regression leaves out idle samples, which only fill a recording up to its
// length, but not the waits of traced calls, which make them slower.
func (j *joined) regression(shares bool) (most float64) {
	if shares {
		for _, entry := range j.functions() {
			most = max(most, entry.Self[1]-entry.Self[0])
		}
		return profile.RoundTime(most)
	}
	before, after := j.before.Totals.Total, j.after.Totals.Total
	if !j.traced() {
		before, after = before-j.before.Totals.Idle, after-j.after.Totals.Idle
	}
	if before == after {
		return 0
	}
	return profile.RoundTime(100 * (after - before) / math.Abs(before))
}

// rankPaths also returns the stack of each entry.
func (j *joined) rankPaths() (*ranking, []int32) {
	var entries []calltree.Entry
	var stacks []int32
	for stack := range int32(len(j.stacks.Prefix)) {
		if entry := j.forest().Row(stack); entry.Self != [2]float64{} {
			entries, stacks = profile.Push(entries, entry), profile.Push(stacks, stack)
		}
	}
	return j.rank(entries, bySelf), stacks
}

func (j *joined) pathRows(page Page) (*PathRows, error) {
	r, stacks := j.paths()
	indexes, ancestors, names := j.page(r, page, false), transform.NewAncestors(j.stacks.Prefix), 0
	for _, i := range indexes {
		if names += int(ancestors.Depth(stacks[i])) + 1; names > maxPathNames {
			return nil, fault.New(fault.Limit, "these call paths hold more than %d names; ask for fewer, or shorten them with a step such as collapse-recursion", maxPathNames)
		}
	}
	rows := &PathRows{Count: len(stacks)}
	for _, i := range indexes {
		rows.Rows = append(rows.Rows, PathRow{j.row(&r.entries[i]), j.stacks.Names(stacks[i])})
	}
	return rows, nil
}
