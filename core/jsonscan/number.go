package jsonscan

import (
	"math"
	"math/bits"
	"strconv"
	"unsafe"
)

// maxDigits is the number of decimal digits that always fit an int64.
const maxDigits = 18

var (
	powersOfTen = [32]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}
	// null has the bits of JavaScript's own NaN, which math.NaN does not.
	null = math.Float64frombits(0x7ff8 << 48)
)

// leadingDigits counts the digits that w starts with, up to 8.
func leadingDigits(w uint64) int {
	w ^= '0' * eachByte
	return bits.TrailingZeros64((w+0x76*eachByte|w)&highBits) >> 3
}

// digitsValue converts the first n bytes of w, which are digits.
func digitsValue(w uint64, n int) uint64 {
	half := uint(8-n) * 4 & 63 // two shifts, so that n may be 0 without a branch
	w = (w & (0x0f * eachByte)) << half << half
	w = w * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	w = w * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return w * (10000<<32 + 1) >> 32
}

func digitsEnd(p unsafe.Pointer, i int) int {
	for {
		n := leadingDigits(wordAt(p, i))
		i += n
		if n < 8 {
			return i
		}
	}
}

// scalarEnd checks the number or literal at i. It returns the index after it,
// or the complement of the index of the byte at fault.
func scalarEnd(p unsafe.Pointer, i int) int {
	w := wordAt(p, i)
	if byte(w) > '9' {
		if w&fourBytes == nullWord || w&fourBytes == trueWord {
			return i + 4
		}
		if w&fiveBytes == falseWord {
			return i + 5
		}
		return ^i
	}
	if byte(w) == '-' {
		i++
	}
	end := digitsEnd(p, i)
	if end == i || (byteAt(p, i) == '0' && end > i+1) {
		return ^i
	}
	if byteAt(p, end) == '.' {
		i = end + 1
		if end = digitsEnd(p, i); end == i {
			return ^i
		}
	}
	if byteAt(p, end)|0x20 == 'e' {
		i = end + 1
		if c := byteAt(p, i); c == '+' || c == '-' {
			i++
		}
		if end = digitsEnd(p, i); end == i {
			return ^i
		}
	}
	return end
}

// scalarAt is scalarEnd that also gives the value, correctly rounded. Null is
// NaN, and the booleans are 0 and 1.
func scalarAt(p unsafe.Pointer, start int) (value float64, end int) {
	w := wordAt(p, start)
	if w&fourBytes == nullWord {
		return null, start + 4
	}
	i := start
	if byte(w) == '-' {
		i++
		w = wordAt(p, i)
	}
	first, leadingZero := i, byte(w) == '0'
	n := leadingDigits(w)
	mantissa := digitsValue(w, n)
	for i += n; n == 8; i += n {
		w = wordAt(p, i)
		n = leadingDigits(w)
		mantissa = mantissa*powersOfTen[n&31] + digitsValue(w, n)
	}
	whole, decimals := i-first, 0
	if byteAt(p, i) == '.' {
		i++
		for n = 8; n == 8; i += n {
			w = wordAt(p, i)
			n = leadingDigits(w)
			mantissa = mantissa*powersOfTen[n&31] + digitsValue(w, n)
			decimals += n
		}
		if decimals == 0 {
			return 0, ^i
		}
	}
	if whole == 0 || whole+decimals > maxDigits || byteAt(p, i)|0x20 == 'e' || (leadingZero && whole > 1) {
		return unusualScalarAt(p, start)
	}
	// One division of two exact numbers rounds correctly.
	value = float64(int64(mantissa)) / float64(int64(powersOfTen[decimals&31]))
	if mantissa > 1<<53 {
		var exact bool
		if value, exact = refine(value, mantissa, powersOfTen[decimals&31]); !exact {
			return unusualScalarAt(p, start)
		}
	}
	if first != start {
		value = -value
	}
	return value, i
}

// refine corrects an estimate of mantissa/divisor that is off by at most two
// units in the last place. The remainder is small, so it is exact even though
// the products overflow. Ties and powers of two are left to the caller.
func refine(estimate float64, mantissa, divisor uint64) (float64, bool) {
	const fractionMask, integerExponent = 1<<52 - 1, 1075
	encoded := math.Float64bits(estimate)
	fraction, exponent := encoded&fractionMask, encoded>>52
	if exponent > integerExponent || fraction < 4 || fraction > fractionMask-4 {
		return 0, false
	}
	d := int64(divisor)
	twice := 2 * int64(mantissa<<(integerExponent-exponent)-(fraction|1<<52)*divisor)
	for ; twice > d; twice -= 2 * d {
		encoded++
	}
	for ; twice < -d; twice += 2 * d {
		encoded--
	}
	return math.Float64frombits(encoded), twice != d && twice != -d
}

func unusualScalarAt(p unsafe.Pointer, start int) (value float64, end int) {
	switch end = scalarEnd(p, start); {
	case end < 0, byteAt(p, start) == 'f':
		return 0, end
	case byteAt(p, start) == 't':
		return 1, end
	}
	// The syntax is checked, and out of range gives infinity, as in JavaScript.
	value, _ = strconv.ParseFloat(unsafe.String((*byte)(unsafe.Add(p, start)), end-start), 64)
	return value, end
}

// Float reads a number. Null is NaN, and the booleans are 0 and 1.
func (s *Scanner) Float() float64 {
	for {
		s.Peek()
		value, end := scalarAt(s.data(), s.pos)
		if end >= 0 && end < s.end {
			s.pos = end
			return value
		}
		if s.retry(max(end, ^end)) {
			continue
		}
		if end < 0 {
			s.badScalar(^end, "a number")
			return 0
		}
		s.pos = end
		return value
	}
}

func (s *Scanner) badScalar(at int, wanted string) {
	for _, literal := range []string{"null", "true", "false"} {
		if n := s.end - at; n < len(literal) && string(s.buf[at:s.end]) == literal[:n] {
			at = s.end
		}
	}
	s.unexpected(at, wanted)
}

// Number returns the value of a number or literal that this scanner has just
// returned from Raw or Members, or NaN if raw is any other value.
func (s *Scanner) Number(raw []byte) float64 {
	if len(raw) == 0 || cap(raw)-len(raw) < padding {
		return null
	}
	if value, end := scalarAt(unsafe.Pointer(&raw[0]), 0); end == len(raw) {
		return value
	}
	return null
}

// Index converts a number that Float read to an index: null becomes -1. It
// reports false for a fraction and for a number beyond int32.
func Index(value float64) (int32, bool) {
	if value >= math.MinInt32 && value <= math.MaxInt32 {
		index := int32(value)
		return index, float64(index) == value
	}
	return -1, math.IsNaN(value)
}

// Int reads a whole number that fits an int32. Null is -1.
func (s *Scanner) Int() int32 {
	value := s.Float()
	index, ok := Index(value)
	if !ok {
		s.Fail("expected a 32-bit whole number, found %v", value)
	}
	return index
}

// Floats reads an array of what Float reads and appends it to dst.
func (s *Scanner) Floats(dst []float64) []float64 {
	for s.Array(); s.More(); {
		dst = s.Run(dst, math.MaxInt)
	}
	return dst
}

// Run reads the array element that More has moved to, as Float does, and any
// number of those after it, up to limit in all. It appends them to dst.
func (s *Scanner) Run(dst []float64, limit int) []float64 {
	// Short runs let the engine move from its baseline code to optimized code.
	const longestRun = 4096
	p, i := s.data(), s.pos
	for n := min(limit, longestRun); n > 1; n-- {
		value, end := scalarAt(p, i)
		if end < 0 {
			break
		}
		if c := byteAt(p, end); c != ',' {
			if c != ']' {
				break
			}
			s.pos = end
			return append(dst, value)
		}
		dst, i = append(dst, value), end+1
	}
	s.pos = i
	return append(dst, s.Float())
}
