package profile

import (
	"slices"

	"github.com/tracefold/tracefold/core/jsonscan"
)

// Store copies bytes into the list's storage without making them a text.
func (t *Texts) Store(text []byte) TextSpan {
	added := t.Add(text)
	span := t.spans[added]
	t.spans = t.spans[:added]
	return span
}

// Adopt is Store for bytes that the caller gives up, and copies nothing.
func (t *Texts) Adopt(text []byte) TextSpan {
	n := len(t.chunks)
	t.chunks = append(t.chunks, slices.Clip(text))
	// Add fills the last chunk, so the room that was left moves behind the new one.
	if n > 0 {
		open := t.chunks[n-1]
		t.chunks[n-1], t.chunks = slices.Clip(open), append(t.chunks, open[len(open):])
	}
	return TextSpan{uint32(n), 0, uint32(len(text))}
}

// AddParts makes texts of parts of what was stored. It sets each of indexes to
// that of a part, or to None if the part has no length.
func (t *Texts) AddParts(stored TextSpan, parts []jsonscan.Flat, indexes []int32) {
	n := len(t.spans)
	if cap(t.spans)-n < len(parts) {
		t.spans = append(make([]TextSpan, 0, 2*n+len(parts)), t.spans...)
	}
	spans := t.spans[:n+len(parts)]
	for i := range parts {
		indexes[i] = None
		if part := &parts[i]; part.End > 0 {
			spans[n] = TextSpan{stored.Chunk, stored.Start + uint32(part.Start), stored.Start + uint32(part.End)}
			indexes[i] = int32(n)
			n++
		}
	}
	t.spans = spans[:n]
}
