package profile

import (
	"iter"
	"slices"
)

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
	return s.InternBytes(AsBytes(text))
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
	return s.slotOf(text, hashText(AsBytes(text))).entry - 1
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

// Fork returns a table with the same strings at the same indexes. Adding to
// either table leaves the other as it is. The texts themselves are not copied.
func (s *Strings) Fork() *Strings {
	fork := &Strings{Texts{slices.Clone(s.chunks), slices.Clone(s.spans)}, slices.Clone(s.slots), s.used}
	if last := len(fork.chunks) - 1; last >= 0 {
		fork.chunks[last] = slices.Clip(fork.chunks[last])
	}
	return fork
}
