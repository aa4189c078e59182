package profile

import "slices"

// Pick returns a list of the given texts that shares their bytes with t.
// Adding to either list leaves the other as it is.
func (t *Texts) Pick(rows []int32) *Texts {
	picked := &Texts{chunks: slices.Clone(t.chunks), spans: t.spans}
	if last := len(t.chunks) - 1; last >= 0 {
		picked.chunks[last] = slices.Clip(t.chunks[last])
	}
	pick(&picked.spans, rows)
	return picked
}

// Replace changes one text of a list that no profile uses yet.
func (t *Texts) Replace(i int32, text []byte) {
	added := t.Add(text)
	t.spans[i], t.spans = t.spans[added], t.spans[:added]
}

// OriginOf returns the index of the thread that t is, or is a changed copy of,
// or None.
func (p *Profile) OriginOf(t *Thread) int {
	if i := slices.Index(p.Threads, t); i != None {
		return i
	}
	return slices.IndexFunc(p.Threads, func(own *Thread) bool {
		return own.TID == t.TID && own.PID == t.PID && own.Name == t.Name && own.RegisterTime == t.RegisterTime
	})
}

// Overlaps reports whether an event that lasts from first to last is in the
// range that includes start and excludes end. An event may have no length.
func Overlaps(first, last, start, end float64) bool {
	return first < end && (last > start || first >= start) && start < end
}
