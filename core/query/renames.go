package query

import (
	"cmp"

	"github.com/agnivade/levenshtein"

	"github.com/tracefold/tracefold/core/profile"
)

const (
	// maxCandidates bounds the removed and the added functions, heaviest first,
	// that are all compared with one another.
	maxCandidates = 200
	// maxEdited bounds the part in which two names differ.
	maxEdited = 32
)

// findRenames pairs removed and added functions of one resource whose names are
// close, the closest first.
func (j *joined) findRenames() (renames []Rename) {
	p := j.stacks.Profile
	var alone [2][]int32
	r := j.rank(j.functions(), byTotal)
	for _, i := range r.order {
		entry := &r.entries[i]
		for side := range alone {
			if entry.Total[1-side] == 0 && entry.Calls[1-side] == 0 && len(alone[side]) < maxCandidates && !profile.IsAddressName(p.FuncName(entry.Func)) {
				alone[side] = append(alone[side], entry.Func)
			}
		}
	}
	type candidate struct {
		removed, added int32
		distance       int
	}
	var candidates []candidate
	for _, removed := range alone[0] {
		for _, added := range alone[1] {
			if p.Funcs.Resource[removed] != p.Funcs.Resource[added] {
				continue
			}
			if distance, near := editDistance(p.FuncName(removed), p.FuncName(added)); near {
				candidates = append(candidates, candidate{removed, added, distance})
			}
		}
	}
	profile.SortStable(candidates, func(a, b *candidate) int { return cmp.Compare(a.distance, b.distance) })
	taken := map[int32]bool{}
	for _, c := range candidates {
		if !taken[c.removed] && !taken[c.added] {
			taken[c.removed], taken[c.added] = true, true
			renames = append(renames, Rename{p.FuncName(c.removed), p.FuncName(c.added)})
		}
	}
	return renames
}

// editDistance takes names as near if at most two fifths of the longer differ.
// A namespace that both share does not make them nearer.
func editDistance(a, b string) (distance int, near bool) {
	start, scope := 0, 0
	for ; start < min(len(a), len(b)) && a[start] == b[start]; start++ {
		if a[start] == ':' || a[start] == '.' {
			scope = start + 1
		}
	}
	limit := min(2*(max(len(a), len(b))-scope)/5, maxEdited/4)
	for a, b = a[start:], b[start:]; a != "" && b != "" && a[len(a)-1] == b[len(b)-1]; {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	if max(len(a), len(b)) > maxEdited || max(len(a)-len(b), len(b)-len(a)) > limit {
		return 0, false
	}
	distance = levenshtein.ComputeDistance(a, b)
	return distance, distance > 0 && distance <= limit
}
