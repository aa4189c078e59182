package profile

import (
	"slices"

	"github.com/tracefold/tracefold/core/jsonscan"
)

const (
	firstChunk = 16 << 10
	fullChunk  = 4 << 20
)

// TextSpan locates one text: Chunks()[Chunk][Start:End].
type TextSpan struct{ Chunk, Start, End uint32 }

// Texts is a list of immutable texts, packed into large chunks.
type Texts struct {
	chunks [][]byte
	spans  []TextSpan
}

// Len returns the number of texts.
func (t *Texts) Len() int { return len(t.spans) }

// Chunks and Spans expose the storage, for copying it in bulk.
func (t *Texts) Chunks() [][]byte { return t.chunks }

// Spans returns the place of each text.
func (t *Texts) Spans() []TextSpan { return t.spans }

// Bytes returns a text, which must not be changed. None gives nil.
func (t *Texts) Bytes(i int32) []byte {
	if i == None {
		return nil
	}
	span := t.spans[i]
	return t.chunks[span.Chunk][span.Start:span.End:span.End]
}

// Get returns a text without copying it. None gives "".
func (t *Texts) Get(i int32) string { return AsString(t.Bytes(i)) }

// Add appends a copy of text and returns its index.
func (t *Texts) Add(text []byte) int32 {
	last := len(t.chunks) - 1
	if last < 0 || cap(t.chunks[last])-len(t.chunks[last]) < len(text) {
		size := min(firstChunk<<min(len(t.chunks), 16), fullChunk)
		t.chunks = append(t.chunks, make([]byte, 0, max(size, len(text))))
		last++
	}
	start := len(t.chunks[last])
	t.chunks[last] = append(t.chunks[last], text...)
	t.spans = Push(t.spans, TextSpan{uint32(last), uint32(start), uint32(start + len(text))})
	return int32(len(t.spans) - 1)
}

// Truncate takes back the texts from index n on, which nothing may refer to.
func (t *Texts) Truncate(n int) {
	if n < len(t.spans) {
		first := t.spans[n]
		clear(t.chunks[first.Chunk+1:])
		t.chunks = append(t.chunks[:first.Chunk], t.chunks[first.Chunk][:first.Start])
		t.spans = t.spans[:n]
	}
}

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
