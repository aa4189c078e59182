package marker

import "slices"

// order sorts a selection only as far as the pages that are asked for need it.
type order struct {
	byDuration bool
	entries    []entry
	// cuts holds, in order, places such that no entry before one belongs after it.
	cuts []int
	seed uint64
}

type entry struct {
	key float64
	// id is the thread and then the row, so that no two entries are equal.
	id int64
}

func compareEntries(a, b entry) int {
	switch {
	case a.key < b.key:
		return -1
	case a.key > b.key:
		return 1
	}
	return int(a.id - b.id)
}

func newOrder(s *selection, byDuration bool) *order {
	o := &order{byDuration: byDuration, entries: make([]entry, 0, s.count), cuts: []int{0, s.count}}
	for _, p := range s.parts {
		for rows := range slices.Chunk(p.rows, batch) {
			o.add(p.derived, rows)
		}
	}
	return o
}

func (o *order) add(d *derived, rows []int32) {
	entries := o.entries
	for _, row := range rows {
		key := d.start[row]
		if o.byDuration {
			key -= d.end[row]
		}
		entries = append(entries, entry{key, int64(d.thread)<<32 | int64(row)})
	}
	o.entries = entries
}

// window returns the entries that a full sort would put from one place to another.
func (o *order) window(from, to int) []entry {
	o.cut(to)
	o.cut(from)
	slices.SortFunc(o.entries[from:to], compareEntries)
	return o.entries[from:to]
}

// cut partitions until place is a cut.
func (o *order) cut(place int) {
	for {
		i, found := slices.BinarySearch(o.cuts, place)
		if found {
			return
		}
		low, high := o.cuts[i-1], o.cuts[i]
		o.cuts = slices.Insert(o.cuts, i, low+o.partition(o.entries[low:high], place-low))
	}
}

// partition splits two or more entries into lesser and greater ones, near the
// given place, and returns the number of the lesser. Neither side is empty.
func (o *order) partition(entries []entry, near int) int {
	// A random sample makes a good pivot whatever the order of the input.
	var sample [15]entry
	for i := range sample {
		o.seed = o.seed*6364136223846793005 + 1442695040888963407
		sample[i] = entries[(o.seed>>33)%uint64(len(entries))]
	}
	slices.SortFunc(sample[:], compareEntries)
	pivot, lesser := sample[near*len(sample)/len(entries)], 0
	for from := 0; from < len(entries); from += batch {
		lesser = moveLesser(entries[:min(from+batch, len(entries))], from, lesser, pivot)
	}
	if lesser == 0 {
		i := slices.IndexFunc(entries, func(e entry) bool { return e.id == pivot.id })
		entries[0], entries[i], lesser = entries[i], entries[0], 1
	}
	return lesser
}

// moveLesser stays a call, so that it reaches the engine's faster tier.
//
//go:noinline
func moveLesser(entries []entry, from, lesser int, pivot entry) int {
	for i := from; i < len(entries); i++ {
		if e := entries[i]; e.key < pivot.key || (e.key == pivot.key && e.id < pivot.id) {
			entries[i], entries[lesser] = entries[lesser], e
			lesser++
		}
	}
	return lesser
}
