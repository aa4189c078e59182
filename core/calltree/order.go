package calltree

import (
	"cmp"
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/profile"
)

// Descending returns the indexes of keys, largest key first and equal keys in
// their own order. It takes linear time.
func Descending(keys []float64) []int32 {
	order := profile.Identity(len(keys))
	if len(keys) < 128 {
		slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(keys[b], keys[a]), int(a-b)) })
		return order
	}
	// As integers, these bits ascend where the keys descend.
	bits, differing := make([]uint64, len(keys)), uint64(0)
	for i, key := range keys {
		if bits[i] = math.Float64bits(key); key >= 0 {
			bits[i] = ^bits[i] &^ (1 << 63)
		}
		differing |= bits[i] ^ bits[0]
	}
	spare := make([]int32, len(keys))
	for shift := uint(0); shift < 64; shift += 8 {
		if uint8(differing>>shift) != 0 {
			sortByByte(spare, order, bits, shift)
			order, spare = spare, order
		}
	}
	return order
}

func sortByByte(sorted, order []int32, bits []uint64, shift uint) {
	var next [256]int32
	for _, key := range bits {
		next[uint8(key>>shift)]++
	}
	start := int32(0)
	for digit, count := range next {
		next[digit], start = start, start+count
	}
	for _, i := range order {
		place := &next[uint8(bits[i]>>shift)]
		sorted[*place] = i
		*place++
	}
}
