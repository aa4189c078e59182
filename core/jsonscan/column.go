package jsonscan

import "unsafe"

// Cells reads the elements of an array, from the one that More has moved to, for
// as long as they fit dst and are null or short numbers with no sign, each with
// a comma after it. It returns how many it read, and leaves the scanner at an
// element, as More does. Null becomes none, and only floats take fractions.
//
// It makes no call for a cell, which in WebAssembly costs more than reading one.
func Cells[T int32 | float64](s *Scanner, dst []T, none T) int {
	const (
		longestRun = 4096
		nullCell   = nullWord | ','<<32
		fourCells  = ('0' | ','<<8) * 0x0001000100010001
		digitBits  = 0x000f000f000f000f
	)
	dst = dst[:min(len(dst), longestRun)]
	p, i, n := s.data(), s.pos, 0
	for n < len(dst) {
		w := wordAt(p, i)
		if w&fiveBytes == nullCell {
			dst[n] = none
			i, n = i+5, n+1
			continue
		}
		if w&^digitBits == fourCells && (w&digitBits+6*0x0001000100010001)&^digitBits == 0 && n+4 <= len(dst) {
			*(*[4]T)(dst[n:]) = [4]T{T(int64(w & 15)), T(int64(w >> 16 & 15)), T(int64(w >> 32 & 15)), T(int64(w >> 48 & 15))}
			i, n = i+8, n+4
			continue
		}
		whole := leadingDigits(w)
		if whole == 0 || (byte(w) == '0' && whole > 1) {
			break
		}
		value, end := digitsValue(w, whole), i+whole
		if c := byteAt(p, end); c == ',' {
			dst[n] = T(int64(value))
		} else {
			w = wordAt(p, end+1)
			decimals := leadingDigits(w)
			// Fifteen digits are exact, and one division of exact numbers rounds correctly.
			if end += 1 + decimals; c != '.' || unsafe.Sizeof(none) < 8 || uint(decimals-1) >= 7 || byteAt(p, end) != ',' {
				break
			}
			scale := powersOfTen[decimals&31]
			dst[n] = T(float64(int64(value*scale+digitsValue(w, decimals))) / float64(int64(scale)))
		}
		i, n = end+1, n+1
	}
	s.pos = i
	return n
}

// Flat locates an element that FlatObjects has read. Null has no length.
type Flat struct {
	Start, End int32
	// The text within the quotes of the member "type" has no length if there is none.
	TypeStart, TypeEnd int32
}

// FlatObjects is Cells for nulls and for objects with no white space whose
// members are scalars or strings without escapes, and whose names do not start
// with a dollar sign. It returns the elements as they are written.
func (s *Scanner) FlatObjects(dst []Flat) (text []byte, n int) {
	const typeKey = '"' | 't'<<8 | 'y'<<16 | 'p'<<24 | 'e'<<32 | '"'<<40 | ':'<<48 | '"'<<56
	p, origin := s.data(), s.pos
	start := origin
elements:
	for ; n < len(dst); n++ {
		i, w := start, wordAt(p, start)
		if w&fiveBytes == nullWord|','<<32 {
			dst[n] = Flat{}
			start += 5
			continue
		}
		if byte(w) != '{' {
			break
		}
		typeStart, typeEnd := origin, origin
		for next := byte(','); next != '}'; {
			if w = wordAt(p, i+1); next != ',' || byte(w) != '"' || byte(w>>8) == '$' {
				break elements
			}
			if w == typeKey {
				typeStart = i + 9
				typeEnd = plainEnd(p, typeStart)
				i = typeEnd + 1
				if next = byteAt(p, i); byteAt(p, typeEnd) != '"' {
					break elements
				}
				continue
			}
			i = plainEnd(p, i+2) + 2
			if w = wordAt(p, i-2); w&0xffff != '"'|':'<<8 {
				break elements
			}
			if first := byte(w >> 16); first == '"' {
				if i = plainEnd(p, i+1) + 1; byteAt(p, i-1) != '"' {
					break elements
				}
			} else if digits := leadingDigits(wordAt(p, i)); digits > 0 && (first != '0' || digits == 1) && endsMember(byteAt(p, i+digits)) {
				i += digits
			} else if i = scalarEnd(p, i); i < 0 {
				break elements
			}
			next = byteAt(p, i)
		}
		if byteAt(p, i+1) != ',' {
			break
		}
		dst[n] = Flat{int32(start - origin), int32(i + 1 - origin), int32(typeStart - origin), int32(typeEnd - origin)}
		start = i + 2
	}
	s.pos = start
	return s.buf[origin:start], n
}

func endsMember(c byte) bool { return c == ',' || c == '}' }
