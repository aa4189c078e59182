package edit

import (
	"strconv"

	"github.com/tracefold/tracefold/core/profile"
)

// idSpace keeps the ids of several inputs apart.
type idSpace[T comparable] struct {
	// claimed has every id of every input, and is true for those handed out.
	claimed map[T]bool
	// attempts counts the replacements that were tried for each id.
	attempts map[T]int
}

// reserve keeps a replacement from taking the id that a later input brings.
func (s *idSpace[T]) reserve(profiles []*profile.Profile, ids func(*profile.Profile) []T) {
	s.claimed, s.attempts = map[T]bool{}, map[T]int{}
	for _, p := range profiles {
		for _, id := range ids(p) {
			s.claimed[id] = false
		}
	}
}

// claim returns a replacement for each of the ids that an earlier input has.
func (s *idSpace[T]) claim(ids []T, replacement func(id T, attempt int) T) map[T]T {
	changes := map[T]T{}
	for _, id := range ids {
		if _, done := changes[id]; done || !s.claimed[id] {
			continue
		}
		for taken := true; taken; _, taken = s.claimed[changes[id]] {
			s.attempts[id]++
			changes[id] = replacement(id, s.attempts[id])
		}
		s.claimed[changes[id]] = true
	}
	for _, id := range ids {
		s.claimed[id] = true
	}
	return changes
}

func suffixed(id string, attempt int) string { return id + "." + strconv.Itoa(attempt) }

// numbered counts from 1, not from the id, which may be too large to add 1 to.
func numbered(_ float64, attempt int) float64 { return float64(attempt) }

func renamed[T comparable](changes map[T]T, id T) T {
	if changed, ok := changes[id]; ok {
		return changed
	}
	return id
}

func processIDs(p *profile.Profile) (ids []string) {
	for _, t := range p.Threads {
		ids = append(ids, t.PID)
	}
	return ids
}

func threadIDs(p *profile.Profile) (ids []string) {
	for _, t := range p.Threads {
		ids = append(ids, t.TID)
	}
	return ids
}

func windowIDs(p *profile.Profile) []float64 { return pageIDs(p, windowKey) }

func tabIDs(p *profile.Profile) []float64 { return pageIDs(p, "tabID") }

func pageIDs(p *profile.Profile, key string) (ids []float64) {
	for _, page := range profile.ParseList(p.Extra.Get("pages")) {
		if id := profile.ParseObject(page).Float(key); id > 0 {
			ids = append(ids, id)
		}
	}
	return ids
}
