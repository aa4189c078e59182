package profile

import (
	"cmp"
	"slices"
)

// Identity returns the indexes from 0 up to n.
func Identity(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// SortStable is slices.SortStableFunc by way of the indexes. Each element type
// that the library sorts adds a copy of its algorithm to the wasm; here all
// types share the one for int32.
func SortStable[T any](items []T, compare func(a, b *T) int) {
	order := stableOrder(len(items), func(i, j int32) int { return compare(&items[i], &items[j]) })
	if order != nil {
		sorted := items
		pick(&sorted, order)
		copy(items, sorted)
	}
}

// stableOrder returns nil if the n items are in order already.
func stableOrder(n int, compare func(i, j int32) int) []int32 {
	sorted := int32(1)
	for int(sorted) < n && compare(sorted-1, sorted) <= 0 {
		sorted++
	}
	if int(sorted) >= n {
		return nil
	}
	order := Identity(n)
	slices.SortFunc(order, func(i, j int32) int {
		if result := compare(i, j); result != 0 {
			return result
		}
		return int(i - j)
	})
	return order
}

// SortedOrder returns the indexes of keys in stable ascending order, or nil if
// that is the order they are in. It is quickest on keys that are nearly sorted.
func SortedOrder(keys []float64) []int32 {
	sorted := 1
	for sorted < len(keys) && !(keys[sorted] < keys[sorted-1]) {
		sorted++
	}
	if sorted >= len(keys) {
		return nil
	}
	// Split the keys into an ascending run and the strays, then merge the two.
	run, strays := make([]int32, 0, len(keys)), []int32(nil)
	for i, key := range keys {
		last := len(run) - 1
		switch {
		case last < 0 || key >= keys[run[last]]:
			run = append(run, int32(i))
		case last == 0 || key >= keys[run[last-1]]:
			strays, run[last] = append(strays, run[last]), int32(i)
		default:
			strays = append(strays, int32(i))
		}
	}
	compare := func(a, b int32) int { return cmp.Or(cmp.Compare(keys[a], keys[b]), int(a-b)) }
	slices.SortFunc(strays, compare)
	order := run[:len(keys)]
	for i, j := len(run)-1, len(strays)-1; j >= 0; {
		if i >= 0 && (keys[run[i]] > keys[strays[j]] || (keys[run[i]] == keys[strays[j]] && run[i] > strays[j])) {
			order[i+j+1] = run[i]
			i--
		} else {
			order[i+j+1] = strays[j]
			j--
		}
	}
	return order
}
