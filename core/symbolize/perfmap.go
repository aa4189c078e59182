package symbolize

import (
	"slices"

	"github.com/tracefold/tracefold/core/input"
)

// perfMap is the lines of "START SIZE name" that a JIT compiler writes for perf.
type perfMap struct{ file input.File }

// resolve takes the last entry for an address that was used again, since the
// file has no times. It passes over other lines: the name of a regular
// expression can hold line ends, and a running program's last line is unfinished.
func (m perfMap) resolve(addresses []uint64) ([]*Symbol, error) {
	type entry struct {
		low, high int
		symbol    *Symbol
	}
	var entries []entry
	err := eachLine(m.file, "perf map", func(line []byte) bool {
		f := fields{rest: line}
		start, size := f.number(16), f.number(16)
		if low, high := within(addresses, start, size); !f.bad && len(f.rest) > 0 && low < high {
			entries = append(entries, entry{low, high, &Symbol{[]Frame{{Function: string(f.rest)}}, new(start), size}})
		}
		return true
	})
	symbols, claims := make([]*Symbol, len(addresses)), newClaims(len(addresses))
	for _, e := range slices.Backward(entries) {
		claims.take(e.low, e.high, func(i int) { symbols[i] = e.symbol })
	}
	return symbols, err
}
