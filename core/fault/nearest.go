package fault

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	maxSuggestions = 3
	// maxCompared bounds the quadratic edit distance on long C++ names.
	maxCompared = 96
)

// Unknown reports that no `what` (a function, an operation, a thread) has the
// given name, and suggests the nearest of the known names.
func Unknown(code Code, what, name string, known iter.Seq[string]) error {
	near := Nearest(name, known)
	if len(near) == 0 {
		return New(code, "no %s is named %q", what, name)
	}
	for i, text := range near {
		near[i] = strconv.Quote(text)
	}
	return New(code, "no %s is named %q; did you mean %s?", what, name, strings.Join(near, " or "))
}

// Nearest returns the few known names closest to name. A name that contains
// it, as a full C++ signature contains its short form, counts as close.
func Nearest(name string, known iter.Seq[string]) []string {
	type scored struct {
		name     string
		distance int
	}
	wanted := strings.ToLower(name[:min(len(name), maxCompared)])
	limit := max(2, len(wanted)/2)
	var found []scored
	for candidate := range known {
		lower := strings.ToLower(candidate)
		distance := limit + 1
		if short := lower[:min(len(lower), maxCompared)]; max(len(short)-len(wanted), len(wanted)-len(short)) <= limit {
			distance = levenshtein.ComputeDistance(wanted, short)
		}
		if distance > 2 && wanted != "" && strings.Contains(lower, wanted) {
			distance = 2
		}
		if distance <= limit {
			found = append(found, scored{candidate, distance})
		}
	}
	slices.SortFunc(found, func(a, b scored) int {
		return cmp.Or(a.distance-b.distance, len(a.name)-len(b.name), strings.Compare(a.name, b.name))
	})
	found = slices.Compact(found)
	names := make([]string, min(len(found), maxSuggestions))
	for i := range names {
		names[i] = found[i].name
	}
	return names
}
