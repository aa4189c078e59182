package marker

import (
	"math"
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
	// outside counts the markers that would pass but for the bounds of the recording.
	outside int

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
	sieve := sieve{Index: x, filter: &f, search: search}
	sieve.recording = x.recording(&f)
	for _, k := range x.kinds {
		sieve.shown = append(sieve.shown, k.shows(f.area))
	}
	for i := range s.parts {
		p := &s.parts[i]
		for from := 0; from < len(p.flags); from += batch {
			sieve.sift(p.derived, from, min(from+batch, len(p.flags)))
		}
		p.rows, sieve.rows = slices.Clone(sieve.rows), sieve.rows[:0]
		s.count += len(p.rows)
	}
	s.outside = sieve.outside
	return s, nil
}

// recording returns the times that a marker must touch if the filter has no
// range. Firefox also reports some events that were over before the recording
// began, and Firefox Profiler does not count them.
func (x *Index) recording(f *filter) Span {
	meta := x.p.Meta.Extra
	bounds := Span{meta.Float("profilingStartTime"), meta.Float("profilingEndTime")}
	if math.IsInf(f.start, -1) && math.IsInf(f.end, 1) && bounds.Start < bounds.End {
		return bounds
	}
	return Span{math.Inf(-1), math.Inf(1)}
}

func (x *Index) checkArea(area string) error {
	if area == "" || slices.Contains(areas, area) ||
		slices.ContainsFunc(x.p.Meta.Schemas, func(s profile.Schema) bool { return slices.Contains(s.Display, area) }) {
		return nil
	}
	return fault.Unknown(fault.Usage, "display area", area, slices.Values(areas))
}

// sieve filters one batch of rows at a time.
type sieve struct {
	*Index
	filter *filter
	search search
	shown  []bool // by kind
	rows   []int32

	recording Span
	outside   int

	wanted, unwanted [batch]bool
}

func (s *sieve) sift(d *derived, from, to int) {
	wanted, unwanted := s.wanted[:to-from], s.unwanted[:to-from]
	s.markWanted(d, from, wanted)
	if d.hasUnjoined && s.needsMessages(d, from, wanted) {
		s.joinMessages(d)
		s.markWanted(d, from, wanted)
	}
	clear(unwanted)
	for _, t := range s.search.unwanted {
		t.mark(d, from, unwanted)
	}
	rows, shown, start, end := slices.Grow(s.rows, len(wanted)), s.shown, s.filter.start, s.filter.end
	first, last := s.recording.Start, s.recording.End
	kinds, flags, starts, ends := d.kind[from:to], d.flags[from:to], d.start[from:to], d.end[from:to]
	for i, isWanted := range wanted {
		if isWanted && !unwanted[i] && flags[i]&hidden == 0 && shown[kinds[i]] && profile.Overlaps(starts[i], ends[i], start, end) {
			if starts[i] > last || ends[i] < first {
				s.outside++
			} else {
				rows = append(rows, int32(from+i))
			}
		}
	}
	s.rows = rows
}

func (s *sieve) markWanted(d *derived, from int, wanted []bool) {
	if clear(wanted); len(s.search.wanted) == 0 {
		for i := range wanted {
			wanted[i] = true
		}
	}
	for _, t := range s.search.wanted {
		t.mark(d, from, wanted)
	}
}

func (s *sieve) needsMessages(d *derived, from int, wanted []bool) bool {
	for i, isWanted := range wanted {
		if isWanted && d.flags[from+i] == unjoined && s.shown[d.kind[from+i]] {
			return true
		}
	}
	return false
}
