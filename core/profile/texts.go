package profile

import (
	"iter"
	"math/bits"
	"unsafe"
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

// Strings is the shared string table. Intern gives equal strings one index.
// Add does not, so only marker payloads may refer to its results;
// every string column holds interned indexes, which compare as their texts do.
type Strings struct {
	Texts
	slots []stringSlot
	used  int
}

type stringSlot struct {
	hash  uint32
	entry int32 // the index plus 1, or 0 if the slot is free
}

// Intern returns the index of text, which it adds if need be.
func (s *Strings) Intern(text string) int32 {
	return s.InternBytes(unsafe.Slice(unsafe.StringData(text), len(text)))
}

// InternBytes is Intern for bytes, which it copies.
func (s *Strings) InternBytes(text []byte) int32 {
	if 2*s.used >= len(s.slots) {
		s.rehash()
	}
	hash := hashText(text)
	slot := s.slotOf(AsString(text), hash)
	if slot.entry == 0 {
		*slot = stringSlot{hash, s.Add(text) + 1}
		s.used++
	}
	return slot.entry - 1
}

// Find returns the index of an interned text, or None.
func (s *Strings) Find(text string) int32 {
	if s.used == 0 {
		return None
	}
	return s.slotOf(text, hashText(unsafe.Slice(unsafe.StringData(text), len(text)))).entry - 1
}

// All returns the texts that a column of string indexes refers to.
func (s *Strings) All(column []int32) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, i := range column {
			if i != None && !yield(s.Get(i)) {
				return
			}
		}
	}
}

func (s *Strings) slotOf(text string, hash uint32) *stringSlot {
	for i, mask := hash, uint32(len(s.slots)-1); ; i++ {
		slot := &s.slots[i&mask]
		if slot.entry == 0 || (slot.hash == hash && SameText(s.Get(slot.entry-1), text)) {
			return slot
		}
	}
}

func (s *Strings) rehash() {
	old := s.slots
	s.slots = make([]stringSlot, max(256, 2*len(old)))
	mask := uint32(len(s.slots) - 1)
	for _, slot := range old {
		if slot.entry == 0 {
			continue
		}
		i := slot.hash
		for s.slots[i&mask].entry != 0 {
			i++
		}
		s.slots[i&mask] = slot
	}
}

// AsString returns text without copying it. The result lasts as long as text stays as it is.
func AsString(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

func wordOf(text string, i int) uint64 {
	return *(*uint64)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), i))
}

// SameText is a == b. Go's WebAssembly runtime compares one byte at a time;
// this compares eight.
func SameText(a, b string) bool {
	if len(a) < 8 || len(a) != len(b) {
		return a == b
	}
	last := len(a) - 8
	for i := 0; i < last; i += 8 {
		if wordOf(a, i) != wordOf(b, i) {
			return false
		}
	}
	return wordOf(a, last) == wordOf(b, last)
}

// goldenRatio spreads the bits of a key when it multiplies them.
const goldenRatio = 0x9e3779b97f4a7c15

// hashText stands in for the runtime's hash, which needs 128-bit products that
// WebAssembly has to emulate.
func hashText(text []byte) uint32 {
	hash := uint64(len(text))
	if last := len(text) - 8; last >= 0 {
		for i := 0; i < last; i += 8 {
			hash = bits.RotateLeft64((hash^wordOf(AsString(text), i))*goldenRatio, 29)
		}
		hash ^= wordOf(AsString(text), last)
	} else {
		for _, c := range text {
			hash = hash<<8 | uint64(c)
		}
	}
	hash *= goldenRatio
	return uint32((hash ^ hash>>32) * goldenRatio >> 32)
}
