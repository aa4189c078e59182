package transform

import (
	"sync"

	"github.com/tracefold/tracefold/core/profile"
)

const none = profile.None

// A pass gives each row a new parent, and says at which row the samples of
// each row end up. It keeps every row's index and frame; rows that nothing
// leads to any more are simply never visited again.
type pass struct {
	prefix []int32 // before the pass; read only
	parent []int32 // after the pass; starts as a copy of prefix
	target []int32 // starts as the identity; none drops the samples
}

type operation struct {
	onFrames func(p *pass, match []bool)
	// onPath compares each row's key with the keys in path.
	onPath func(p *pass, keys, path []int32)
	// renames says that a match stands for several frames afterwards.
	renames bool
}

var operations = sync.OnceValue(func() map[string]operation {
	return map[string]operation{
		"keep-frames":        {onFrames: func(p *pass, m []bool) { p.removeFrames(m, false) }},
		"merge":              {onFrames: func(p *pass, m []bool) { p.removeFrames(m, true) }},
		"collapse-runs":      {onFrames: (*pass).collapseRuns, renames: true},
		"collapse-recursion": {onFrames: (*pass).collapseRecursion, renames: true},
		"reroot":             {onFrames: func(p *pass, m []bool) { p.reroot(p.outermost(m), false) }},
		"focus":              {onFrames: func(p *pass, m []bool) { p.reroot(p.outermost(m), true) }},
		"collapse":           {onFrames: func(p *pass, m []bool) { p.collapse(m, false) }},
		"focus-callers":      {onFrames: func(p *pass, m []bool) { p.collapse(m, true) }},
		"cut-callees":        {onFrames: (*pass).cutCallees},
		"cut-callers":        {onFrames: (*pass).cutCallers},
		KeepSamples:          {onFrames: func(p *pass, m []bool) { p.dropStacks(m, false) }},
		dropSamples:          {onFrames: func(p *pass, m []bool) { p.dropStacks(m, true) }},
		"keep-self":          {onFrames: func(p *pass, m []bool) { p.dropLeaves(m, false) }},
		"drop-self":          {onFrames: func(p *pass, m []bool) { p.dropLeaves(m, true) }},
		focusSelf:            {onFrames: func(p *pass, m []bool) { p.focusSelf(m, nil) }},

		"reroot-prefix": {onPath: func(p *pass, k, path []int32) { p.reroot(p.outermost(p.prefixEnds(k, path)), false) }},
		"focus-prefix":  {onPath: func(p *pass, k, path []int32) { p.reroot(p.outermost(p.prefixEnds(k, path)), true) }},
		"merge-node":    {onPath: func(p *pass, k, path []int32) { p.removeFrames(p.prefixEnds(k, path), true) }},
		"trim-suffix":   {onPath: func(p *pass, k, path []int32) { p.trimSuffix(k, path, false) }},
		"focus-suffix":  {onPath: func(p *pass, k, path []int32) { p.trimSuffix(k, path, true) }},
	}
})

// outermost returns, for each row, the match that is nearest to its root.
func (p *pass) outermost(match []bool) []int32 {
	first := make([]int32, len(match))
	for row, prefix := range p.prefix {
		switch {
		case prefix != none && first[prefix] != none:
			first[row] = first[prefix]
		case match[row]:
			first[row] = int32(row)
		default:
			first[row] = none
		}
	}
	return first
}

func (p *pass) removeFrames(match []bool, matching bool) {
	for row, prefix := range p.prefix {
		if prefix != none {
			p.parent[row] = p.target[prefix]
		}
		if match[row] == matching {
			p.target[row] = p.parent[row]
		}
	}
}

func (p *pass) collapseRuns(match []bool) {
	for row, prefix := range p.prefix {
		if match[row] && prefix != none && match[prefix] {
			p.parent[row] = p.parent[prefix]
		}
	}
}

func (p *pass) collapseRecursion(match []bool) {
	for row, first := range p.outermost(match) {
		if match[row] {
			p.parent[row] = p.prefix[first]
		}
	}
}

func (p *pass) reroot(outermost []int32, dropOthers bool) {
	for row, first := range outermost {
		if first == int32(row) {
			p.parent[row] = none
		} else if first == none && dropOthers {
			p.target[row] = none
		}
	}
}

func (p *pass) collapse(match []bool, dropOthers bool) {
	for row, first := range p.outermost(match) {
		if first != none || dropOthers {
			p.target[row] = first
		}
	}
}

func (p *pass) cutCallees(match []bool) {
	for row, first := range p.outermost(match) {
		if first != none {
			p.target[row] = p.prefix[first]
		}
	}
}

func (p *pass) cutCallers(match []bool) {
	for row, prefix := range p.prefix {
		if match[row] {
			p.target[row] = none
		} else if prefix != none && match[prefix] {
			p.parent[row] = none
		}
	}
}

func (p *pass) dropStacks(match []bool, matching bool) {
	for row, first := range p.outermost(match) {
		if (first != none) == matching {
			p.target[row] = none
		}
	}
}

func (p *pass) dropLeaves(match []bool, matching bool) {
	for row, matches := range match {
		if matches == matching {
			p.target[row] = none
		}
	}
}

// focusSelf takes every frame to be within if within is nil.
func (p *pass) focusSelf(match, within []bool) {
	for row, prefix := range p.prefix {
		if within == nil || within[row] {
			p.parent[row] = none
			if !match[row] {
				p.target[row] = none
			}
		} else if prefix == none || p.target[prefix] == none {
			p.target[row] = none
		}
	}
}

// prefixEnds marks the rows whose whole stack is the path.
func (p *pass) prefixEnds(keys, path []int32) []bool {
	ends := make([]bool, len(keys))
	matched := make([]int32, len(keys)) // 0 off the path
	for row, prefix := range p.prefix {
		depth := int32(0)
		if prefix != none {
			if depth = matched[prefix]; depth == 0 || ends[prefix] {
				continue
			}
		}
		if keys[row] == path[depth] {
			matched[row], ends[row] = depth+1, int(depth+1) == len(path)
		}
	}
	return ends
}

// trimSuffix runs Knuth, Morris and Pratt's matcher down every branch, so that
// a long path of one recursive function costs no more than a short one.
func (p *pass) trimSuffix(keys, path []int32, dropOthers bool) {
	fallback, length := fallbacks(path), int32(len(path))
	ancestors := NewAncestors(p.prefix)
	matched := make([]int32, len(keys))
	for row, prefix := range p.prefix {
		state := int32(0)
		if prefix != none {
			state = matched[prefix]
		}
		for state >= 0 && (state == length || path[state] != keys[row]) {
			state = fallback[state]
		}
		if matched[row] = state + 1; matched[row] == length {
			p.target[row] = ancestors.At(int32(row), ancestors.Depth(int32(row))-state)
		} else if dropOthers {
			p.target[row] = none
		}
	}
}

// fallbacks returns the state to try after a mismatch in each state. It skips
// states that expect the same key, which bounds the tries for one row by the
// logarithm of the path's length; on a tree they do not amortize.
func fallbacks(path []int32) []int32 {
	fallback := make([]int32, len(path)+1)
	fallback[0] = -1
	border := int32(-1)
	for i, key := range path {
		for border >= 0 && path[border] != key {
			border = fallback[border]
		}
		if border++; i+1 < len(path) && path[i+1] == path[border] {
			fallback[i+1] = fallback[border]
		} else {
			fallback[i+1] = border
		}
	}
	return fallback
}
