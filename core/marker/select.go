package marker

import (
	"slices"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/profile"
)

// filter says which markers are wanted.
type filter struct {
	threads      []int32
	start, end   float64
	search, area string
}

func (f *filter) equals(other *filter) bool {
	return f.start == other.start && f.end == other.end && f.search == other.search && f.area == other.area &&
		slices.Equal(f.threads, other.threads)
}

// selection holds the markers that pass a filter, and what was made of them.
type selection struct {
	filter
	parts []part // one for each of the filter's threads
	count int

	order *order
	names []Name
	lanes []lane
}

// part lists the selected rows of one thread.
type part struct {
	*derived
	rows []int32
}

// selectMarkers applies a filter, unless that gave the earlier selection.
func (x *Index) selectMarkers(earlier *selection, f filter) (*selection, error) {
	if earlier != nil && earlier.equals(&f) {
		return earlier, nil
	}
	if err := x.checkArea(f.area); err != nil {
		return nil, err
	}
	f.threads = slices.Clone(f.threads)
	s := &selection{filter: f, parts: make([]part, len(f.threads))}
	for i, thread := range f.threads {
		s.parts[i].derived = x.derive(int(thread))
	}
	// Only now are all kinds known.
	search, err := x.parseSearch(f.search)
	if err != nil {
		return nil, err
	}
	sieve := sieve{Index: x, filter: &f, search: search, searches: len(search.wanted)+len(search.unwanted) > 0}
	for _, k := range x.kinds {
		sieve.shown = append(sieve.shown, k.shows(f.area))
	}
	for i := range s.parts {
		p := &s.parts[i]
		sieve.rows = slices.Grow(sieve.rows[:0], len(p.flags))
		for from := 0; from < len(p.flags); from += batch {
			sieve.sift(p.derived, int32(from), int32(min(from+batch, len(p.flags))))
		}
		p.rows = slices.Clone(sieve.rows)
		s.count += len(p.rows)
	}
	return s, nil
}

func (x *Index) checkArea(area string) error {
	if area == "" || slices.Contains(areas, area) ||
		slices.ContainsFunc(x.p.Meta.Schemas, func(s profile.Schema) bool { return slices.Contains(s.Display, area) }) {
		return nil
	}
	return fault.Unknown(fault.Usage, "display area", area, slices.Values(areas))
}

type sieve struct {
	*Index
	filter   *filter
	search   search
	searches bool
	shown    []bool // by kind
	rows     []int32
}

func (s *sieve) sift(d *derived, from, to int32) {
	start, end := s.filter.start, s.filter.end
	for row := from; row < to; row++ {
		if !s.shown[d.kind[row]] {
			continue
		}
		if d.flags[row] == unjoined {
			if !s.search.mayPass(d, row) {
				continue
			}
			s.joinMessages(d)
		}
		if d.flags[row]&hidden == 0 && profile.Overlaps(d.start[row], d.end[row], start, end) && (!s.searches || s.search.passes(d, row)) {
			s.rows = append(s.rows, row)
		}
	}
}
