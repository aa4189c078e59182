// Package query answers the questions that the API asks about one profile, or
// about two. It keeps what the latest answers were made from, so that one more
// step, an undo, a scroll or a zoom costs only what is new.
package query

import (
	"slices"
	"sync"

	"github.com/tracefold/tracefold/core/calltree"
	"github.com/tracefold/tracefold/core/marker"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/transform"
)

const none = profile.None

// Session holds one valid profile, which must not change while it is in use.
// Its methods must not be called concurrently.
type Session struct {
	p       *profile.Profile
	markers *marker.Index
	span    func() (start, end float64)
	source  func() *transform.Source
	threads func() []ThreadActivity
	// bare marks the functions that are an address in a library.
	bare func() []bool
	// cpuPerMs is the CPU use that the profile records for a ms of work.
	cpuPerMs func() float64

	ids       calltree.IDs
	bases     recent[*transform.Stacks]
	stepped   recent[*transform.Stacks]
	weights   recent[transform.Weights]
	models    recent[*model]
	filters   recent[*filtered]
	timelines recent[*calltree.Timeline]

	// plain has the names that comparisons use, and catalog numbers them.
	plain   func() *Session
	catalog *catalog
}

// New returns a session that has done no work yet.
func New(p *profile.Profile) *Session {
	s := &Session{p: p, markers: marker.NewIndex(p), span: sync.OnceValues(p.Span)}
	s.source = sync.OnceValue(func() *transform.Source { return transform.NewSource(p) })
	s.threads = sync.OnceValue(s.describeThreads)
	s.bare = sync.OnceValue(func() []bool { return bareFuncs(p) })
	s.cpuPerMs = sync.OnceValue(s.findCPUPerMs)
	s.plain = sync.OnceValue(s.withPlainNames)
	s.bases.limit, s.stepped.limit, s.weights.limit, s.models.limit, s.filters.limit = 3, 12, 2, 2, 2
	return s
}

// Markers returns the session's index of markers.
func (s *Session) Markers() *marker.Index { return s.markers }

// recent keeps the values that were used last: limit of them, and at least one.
type recent[T any] struct {
	limit   int
	entries []keyed[T]
}

type keyed[T any] struct {
	key   string
	value T
}

func (r *recent[T]) find(key string) (value T, found bool) {
	i := slices.IndexFunc(r.entries, func(e keyed[T]) bool { return e.key == key })
	if i < 0 {
		return value, false
	}
	entry := r.entries[i]
	r.entries = append(slices.Delete(r.entries, i, i+1), entry)
	return entry.value, true
}

func (r *recent[T]) add(key string, value T) {
	if len(r.entries) >= max(r.limit, 1) {
		r.entries = slices.Delete(r.entries, 0, 1)
	}
	r.entries = append(r.entries, keyed[T]{key, value})
}

func (r *recent[T]) get(key string, compute func() T) T {
	value, found := r.find(key)
	if !found {
		value = compute()
		r.add(key, value)
	}
	return value
}
