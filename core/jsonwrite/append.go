// Package jsonwrite writes JSON text without reflection.
package jsonwrite

import (
	"math"
	"slices"
	"strconv"
	"unicode/utf8"
	"unsafe"
)

// AppendString appends text in quotes. Bytes that are not UTF-8 become U+FFFD.
func AppendString[T string | []byte](dst []byte, text T) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	done := 0
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c-' ' < utf8.RuneSelf-' ' && c != '"' && c != '\\' {
			continue
		}
		if c >= utf8.RuneSelf {
			if _, n := utf8.DecodeRuneInString(string(text[i:min(i+utf8.UTFMax, len(text))])); n > 1 {
				i += n - 1
				continue
			}
		}
		dst, done = append(dst, text[done:i]...), i+1
		switch {
		case c >= utf8.RuneSelf:
			dst = utf8.AppendRune(dst, utf8.RuneError)
		case c < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		default:
			dst = append(dst, '\\', c)
		}
	}
	return append(append(dst, text[done:]...), '"')
}

// AppendKey appends a member's name and colon, after a comma unless dst ends
// with the opening brace.
func AppendKey(dst []byte, key string) []byte {
	if len(dst) > 0 && dst[len(dst)-1] != '{' {
		dst = append(dst, ',')
	}
	return append(AppendString(dst, key), ':')
}

// AppendInt appends a whole number.
func AppendInt(dst []byte, n int64) []byte {
	if uint64(n) >= shortLimit {
		return strconv.AppendInt(dst, n, 10)
	}
	dst = slices.Grow(dst, maxShortLength)
	return dst[:putWhole(unsafe.Pointer(unsafe.SliceData(dst)), len(dst), uint64(n))]
}

// AppendFloat appends a number that reads back as v, or null if v is not finite.
func AppendFloat(dst []byte, v float64) []byte {
	// Most times are milliseconds with nanosecond precision.
	size := math.Abs(v)
	millionths := math.RoundToEven(size * 1e6)
	if !(size < shortLimit && millionths/1e6 == size) {
		return appendLongFloat(dst, v)
	}
	dst = slices.Grow(dst, maxShortLength)
	p, i := unsafe.Pointer(unsafe.SliceData(dst)), len(dst)
	if v < 0 {
		*(*byte)(unsafe.Add(p, i)) = '-'
		i++
	}
	whole := int64(size)
	i = putWhole(p, i, uint64(whole))
	if fraction := int64(millionths) - whole*1e6; fraction != 0 {
		i = putMillionths(p, i, uint64(fraction))
	}
	return dst[:i]
}

func appendLongFloat(dst []byte, v float64) []byte {
	switch size := math.Abs(v); {
	case !(size <= math.MaxFloat64):
		return append(dst, "null"...)
	case size < 1<<53 && v == math.Trunc(v):
		return strconv.AppendInt(dst, int64(v), 10)
	case size < 1e-6 || size >= 1e21:
		return strconv.AppendFloat(dst, v, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, v, 'f', -1, 64)
}
