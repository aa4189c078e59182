package jsonwrite

import (
	"math/bits"
	"unsafe"
)

const (
	// shortLimit bounds the numbers whose whole part fits one word of digits.
	shortLimit = 100_000_000
	// maxShortLength covers a sign and two words.
	maxShortLength = 17
	zeros          = '0' * 0x0101010101010101
)

// spread returns the eight decimal digits of n, one a byte, the first digit in
// the lowest byte. It divides all lanes of the word at once.
func spread(n uint64) uint64 {
	high := n * 109951163 >> 40 // n / 10000
	w := high | (n-high*10000)<<32
	high = w * 10486 >> 20 & 0x0000007f0000007f // / 100
	w = high | (w-high*100)<<16
	high = w * 103 >> 10 & 0x000f000f000f000f // / 10
	return high | (w-high*10)<<8
}

// putWhole writes n, which is below shortLimit, at p[i:] and returns its end.
// Like putMillionths it stores a whole little-endian word.
func putWhole(p unsafe.Pointer, i int, n uint64) int {
	digits := spread(n)
	unused := uint(bits.TrailingZeros64(digits|1<<56)) & 56
	*(*uint64)(unsafe.Add(p, i)) = (digits | zeros) >> unused
	return i + 8 - int(unused>>3)
}

// putMillionths writes a point and up to six decimals, not all of them zero.
func putMillionths(p unsafe.Pointer, i int, n uint64) int {
	digits := spread(n) >> 8
	*(*uint64)(unsafe.Add(p, i)) = (digits|zeros)&^0xff | '.'
	return i + 8 - bits.LeadingZeros64(digits)>>3
}
