package jsonscan

import "unsafe"

const (
	memoBits  = 11
	memoWords = 14
)

// Memo remembers a number for the pairs of values that records had lately. It
// is several times faster than interning both. The zero value is empty.
type Memo struct {
	entries [1 << memoBits]memoEntry
	// spare stands in for the entry of a pair that is too long.
	spare int32
}

type memoEntry struct {
	lengths uint64
	number  int32
	words   [memoWords]uint64
}

// Recall returns the cell for the values of two members. It holds 0 unless the
// caller has set it for the same two, as they are written.
func (r *Record) Recall(m *Memo, slot, other int) *int32 {
	p, a, b := unsafe.Pointer(unsafe.SliceData(r.text)), r.values[slot], r.values[other]
	lengthA, lengthB := int(a.end-a.start), int(b.end-b.start)
	if lengthA/8+lengthB/8+2 > memoWords {
		m.spare = 0
		return &m.spare
	}
	// Each value is its whole words, and then the rest with zeros.
	restA := wordAt(p, int(a.start)+lengthA&^7) & (1<<(uint(lengthA)*8&63) - 1)
	restB := wordAt(p, int(b.start)+lengthB&^7) & (1<<(uint(lengthB)*8&63) - 1)
	lengths := uint64(lengthA)<<32 | uint64(lengthB)
	hash := (restA*31 + restB) * goldenRatio
	for i := int(a.start); i+8 <= int(a.end); i += 8 {
		hash = (hash>>29 ^ hash ^ wordAt(p, i)) * goldenRatio
	}
	entry := &m.entries[(hash+lengths)*goldenRatio>>(64-memoBits)]
	// The entry is compared and overwritten at once, which needs no branches.
	differs := (entry.lengths ^ lengths) | (entry.words[0] ^ restA) | (entry.words[1] ^ restB)
	entry.lengths, entry.words[0], entry.words[1] = lengths, restA, restB
	word := unsafe.Pointer(&entry.words[1])
	for i := int(a.start); i+8 <= int(a.end); i += 8 {
		word = unsafe.Add(word, 8)
		differs |= *(*uint64)(word) ^ wordAt(p, i)
		*(*uint64)(word) = wordAt(p, i)
	}
	for i := int(b.start); i+8 <= int(b.end); i += 8 {
		word = unsafe.Add(word, 8)
		differs |= *(*uint64)(word) ^ wordAt(p, i)
		*(*uint64)(word) = wordAt(p, i)
	}
	if differs != 0 {
		entry.number = 0
	}
	return &entry.number
}
