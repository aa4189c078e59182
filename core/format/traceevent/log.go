package traceevent

import (
	"math"

	"github.com/tracefold/tracefold/core/profile"
)

// row is one event, call or marker.
type row struct {
	// end is a time or one of the constants below.
	start, end int64
	// site indexes sites.list.
	site, payload int32
}

// The ends that are no times.
const (
	unfinished = math.MaxInt64 - iota // a complete event with no duration
	opening                           // a B, or an async start with no end
	closing                           // an E, or an async end with no start
	instant
)

const (
	blockBits = 12
	blockSize = 1 << blockBits
)

// log is a list of rows in blocks, so that growing it copies nothing.
type log struct {
	blocks [][]row
	n      int
	// unsorted is set once a row starts before the one that was added before it.
	unsorted bool
	latest   int64
}

func (l *log) at(i int) *row { return &l.blocks[i>>blockBits][i&(blockSize-1)] }

func (l *log) add(r row) {
	block, i := l.n>>blockBits, l.n&(blockSize-1)
	if block == len(l.blocks) || i == len(l.blocks[block]) {
		l.grow()
	}
	if r.start < l.latest && l.n > 0 {
		l.unsorted = true
	}
	l.blocks[block][i], l.latest = r, r.start
	l.n++
}

// grow starts small, since a trace may have a thread for each event.
func (l *log) grow() {
	switch {
	case len(l.blocks) == 0:
		l.blocks = [][]row{make([]row, 4)}
	case l.n < blockSize:
		l.blocks[0] = append(make([]row, 0, 4*l.n), l.blocks[0]...)[:4*l.n]
	default:
		l.blocks = append(l.blocks, make([]row, blockSize))
	}
}

// truncate keeps the first n rows, and frees the blocks after them.
func (l *log) truncate(n int) {
	used := (n + blockSize - 1) >> blockBits
	clear(l.blocks[used:])
	l.blocks, l.n = l.blocks[:used], n
}

// order returns the rows by their start and then in file order, or nil if they
// are in that order.
func (l *log) order() []int32 {
	if !l.unsorted || l.n == 0 {
		return nil
	}
	keys, base := make([]float64, l.n), l.at(l.n/2).start
	for i := range keys {
		keys[i] = float64(l.at(i).start - base)
	}
	return profile.SortedOrder(keys)
}

// sort moves the rows into their order, along the cycles of the permutation.
func (l *log) sort() {
	order := l.order()
	for first := range order {
		held, i := *l.at(first), first
		for int(order[i]) != first {
			next := int(order[i])
			*l.at(i), order[i] = *l.at(next), int32(i)
			i = next
		}
		*l.at(i), order[i] = held, int32(i)
	}
	l.unsorted = false
}
