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
	nearer := func(a, b scored) int {
		return cmp.Or(a.distance-b.distance, len(a.name)-len(b.name), strings.Compare(a.name, b.name))
	}
	var found []scored // nearest first
	for candidate := range known {
		lower := strings.ToLower(candidate)
		distance := limit + 1
		if short := lower[:min(len(lower), maxCompared)]; max(len(short)-len(wanted), len(wanted)-len(short)) <= limit {
			distance = levenshtein.ComputeDistance(wanted, short)
		}
		if distance > 2 && wanted != "" && strings.Contains(lower, wanted) {
			distance = 2
		}
		if distance > limit {
			continue
		}
		if i, repeated := slices.BinarySearchFunc(found, scored{candidate, distance}, nearer); !repeated {
			found = slices.Insert(found, i, scored{candidate, distance})[:min(len(found)+1, maxSuggestions)]
		}
	}
	names := make([]string, len(found))
	for i := range names {
		names[i] = found[i].name
	}
	return names
}
