package profile

import (
	"math/bits"
	"unsafe"
)

// These look at memory as it lies. Every target of ours is little-endian, and in
// WebAssembly the standard library loads and compares one byte at a time.

// AsString returns text without copying it. The result lasts as long as text stays as it is.
func AsString(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// AsBytes returns text without copying it. The result must not be changed.
func AsBytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// MemoryOf returns the bytes of a column without copying them.
func MemoryOf[T any](column []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(column))), len(column)*int(unsafe.Sizeof(column[0])))
}

// WordAt loads the eight bytes at p[i:], and checks no bounds.
func WordAt(p unsafe.Pointer, i int) uint64 { return *(*uint64)(unsafe.Add(p, i)) }

func wordOf(text string, i int) uint64 {
	return WordAt(unsafe.Pointer(unsafe.StringData(text)), i)
}

// EachByte times a byte is a word that repeats it.
const EachByte = 0x0101010101010101

// ZeroBytes sets the high bit of each zero byte, and maybe of some after one.
func ZeroBytes(w uint64) uint64 { return (w - EachByte) &^ w & (0x80 * EachByte) }

// SameText is a == b, eight bytes at a time.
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

// GoldenRatio spreads the bits of a key when it multiplies them.
const GoldenRatio = 0x9e3779b97f4a7c15

// hashText stands in for the runtime's hash, which needs 128-bit products that
// WebAssembly has to emulate.
func hashText(text []byte) uint32 {
	hash := uint64(len(text))
	if last := len(text) - 8; last >= 0 {
		for i := 0; i < last; i += 8 {
			hash = bits.RotateLeft64((hash^wordOf(AsString(text), i))*GoldenRatio, 29)
		}
		hash ^= wordOf(AsString(text), last)
	} else {
		for _, c := range text {
			hash = hash<<8 | uint64(c)
		}
	}
	hash *= GoldenRatio
	return uint32((hash ^ hash>>32) * GoldenRatio >> 32)
}
