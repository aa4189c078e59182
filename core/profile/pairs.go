package profile

// PairIndex maps a pair of int32s, such as a prefix and a frame, to an index.
// It is several times faster than a Go map in WebAssembly. The zero value is
// an empty index.
type PairIndex struct {
	slots []pairSlot
	used  int
}

type pairSlot struct {
	a, b  int32
	entry int32 // the index plus 1, or 0 if the slot is free
}

// Intern returns the index of the pair. A new pair gets the index fresh, which
// must not be negative.
func (x *PairIndex) Intern(a, b, fresh int32) int32 {
	if 2*x.used >= len(x.slots) {
		x.Reserve(2 * x.used)
	}
	slot := x.slotOf(a, b)
	if slot.entry == 0 {
		*slot = pairSlot{a, b, fresh + 1}
		x.used++
	}
	return slot.entry - 1
}

// Find returns the index of the pair, or None.
func (x *PairIndex) Find(a, b int32) int32 {
	if x.used == 0 {
		return None
	}
	return x.slotOf(a, b).entry - 1
}

// Reserve makes room for n pairs in all.
func (x *PairIndex) Reserve(n int) {
	size := 64
	for size < 2*n {
		size *= 2
	}
	if size <= len(x.slots) {
		return
	}
	old := x.slots
	x.slots = make([]pairSlot, size)
	for _, slot := range old {
		if slot.entry != 0 {
			*x.slotOf(slot.a, slot.b) = slot
		}
	}
}

func (x *PairIndex) slotOf(a, b int32) *pairSlot {
	for i := (uint64(a)*GoldenRatio + uint64(b)) * GoldenRatio >> 32; ; i++ {
		if slot := &x.slots[i&uint64(len(x.slots)-1)]; slot.entry == 0 || (slot.a == a && slot.b == b) {
			return slot
		}
	}
}

// Remember returns the value of a key in a map, which it creates if need be.
func Remember[K comparable, V any](known map[K]V, key K, create func() V) V {
	value, ok := known[key]
	if !ok {
		value = create()
		known[key] = value
	}
	return value
}
