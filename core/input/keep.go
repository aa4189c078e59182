package input

import "slices"

// Keep names the threads and the time to load. A reader may use it to save
// memory; whatever else it returns is dropped afterwards.
type Keep struct {
	// Threads holds thread ids and names. Empty means all.
	Threads []string
	// Range holds a start and an end, in ms from the first event of each input.
	// Nil means all. Only a format that sets KeepsRange is given one.
	Range *[2]float64
}

// Thread reports whether a thread is wanted.
func (k Keep) Thread(tid, name string) bool {
	return len(k.Threads) == 0 || slices.Contains(k.Threads, tid) || slices.Contains(k.Threads, name)
}
