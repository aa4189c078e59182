package jsonscan

import (
	"math/bits"
	"unsafe"
)

const (
	recordSlots = 16
	keyBits     = 6
)

// Record reads objects that come by the million and have short, known member
// names. It finds each wanted member without comparing names one by one.
type Record struct {
	keys       [1 << keyBits]recordKey
	multiplier uint64

	text []byte
	// values has the place in text of each wanted member, and last of any other.
	values [recordSlots]struct{ start, end int32 }
}

type recordKey struct {
	word uint64
	slot int
}

// NewRecord returns a record whose slots are the given names, in their order.
// There may be 15 names of up to 7 bytes.
func NewRecord(names ...string) *Record {
	r := &Record{multiplier: goldenRatio}
	for slot := 0; slot < len(names); slot++ {
		word := keyWord([]byte(names[slot]))
		key := r.keyOf(word)
		if key.word == 0 {
			*key = recordKey{word, slot}
			continue
		}
		*r, slot = Record{multiplier: r.multiplier*0x5851f42d4c957f2d + 2}, -1
	}
	return r
}

// keyWord returns a name and its closing quote as a word, or 1 if too long.
func keyWord(name []byte) uint64 {
	if len(name) > 7 {
		return 1
	}
	word := uint64('"') << (8 * len(name))
	for i, c := range name {
		word |= uint64(c) << (8 * i)
	}
	return word
}

func (r *Record) keyOf(word uint64) *recordKey { return &r.keys[word*r.multiplier>>(64-keyBits)] }

func (r *Record) slotOf(word uint64) int {
	if key := r.keyOf(word); key.word == word {
		return key.slot & (recordSlots - 1)
	}
	return recordSlots - 1
}

// Record checks the next value, an object, and leaves its members in r.
func (s *Scanner) Record(r *Record) {
	r.values = [recordSlots]struct{ start, end int32 }{}
	start := s.pos
	if s.buf[start] == '{' && s.bufferedRecord(r) {
		r.text, s.first = s.buf[start:s.pos], false
		return
	}
	s.pos, r.values = start, [recordSlots]struct{ start, end int32 }{}
	text, members := s.Members()
	r.text = text
	for i := range members {
		value := &r.values[r.slotOf(keyWord(members[i].Key(text)))]
		value.start, value.end = members[i].ValueStart, members[i].End
	}
}

// bufferedRecord reads an object that is valid, whole in the buffer, and has
// plain names. It reports false for any other.
func (s *Scanner) bufferedRecord(r *Record) bool {
	p, origin := s.data(), s.pos
	for i := origin + 1; ; i++ {
		for byteAt(p, i) != '"' {
			if !isSpace(byteAt(p, i)) {
				return false
			}
			i++
		}
		w := wordAt(p, i+1)
		n := plainBytes(w)
		slot := r.slotOf(w & (0x100<<(uint(n)*8&63) - 1))
		if i += n + 1; wordAt(p, i)&0xffff != '"'|':'<<8 {
			if i = plainEnd(p, i); byteAt(p, i) != '"' {
				return false
			}
			if n == 8 {
				slot = recordSlots - 1
			}
			if i = spaceEnd(p, i+1) - 1; byteAt(p, i+1) != ':' {
				return false
			}
		} else if n == 8 {
			slot = recordSlots - 1
		}
		i += 2
		if byteAt(p, i) <= ' ' {
			i = spaceEnd(p, i)
		}
		start := i
		if w = wordAt(p, i); byte(w) == '"' {
			if i = plainEnd(p, i+1); byteAt(p, i) != '"' {
				if i = s.stringEnd(i); byteAt(p, i) != '"' {
					return false
				}
			}
			i++
		} else if byte(w)-'1' < 9 {
			if i = digitsEnd(p, i); byteAt(p, i) != ',' && byteAt(p, i) != '}' {
				if n = leadingDigits(wordAt(p, i+1)); n > 0 && byteAt(p, i) == '.' && byteAt(p, i+1+n) == ',' {
					i += 1 + n
				} else if i = scalarEnd(p, start); i < 0 {
					return false
				}
			}
		} else if w&0xffff == '{'|'}'<<8 {
			i += 2
		} else if byte(w)|0x20 == '{' {
			s.pos, s.nesting = i, s.nesting[:0]
			var want int
			if want, i = s.skipBuffered(wantValue); want != wantNothing {
				return false
			}
		} else if i = scalarEnd(p, i); i < 0 {
			return false
		}
		value := &r.values[slot&(recordSlots-1)]
		value.start, value.end = int32(start-origin), int32(i-origin)
		if byteAt(p, i) != ',' {
			if i = spaceEnd(p, i); byteAt(p, i) != ',' {
				s.pos = i + 1
				return byteAt(p, i) == '}'
			}
		}
	}
}

func spaceEnd(p unsafe.Pointer, i int) int {
	for isSpace(byteAt(p, i)) {
		i++
	}
	return i
}

// NextRecord moves past any commas and white space. If an object follows, it
// reads it as Record does and reports true.
func (s *Scanner) NextRecord(r *Record) bool {
	if wordAt(s.data(), s.pos)&0xffffff == ','|'\n'<<8|'{'<<16 {
		s.pos += 2
	} else {
		for s.Peek() == ',' {
			s.pos++
		}
		if s.buf[s.pos] != '{' {
			return false
		}
	}
	s.Record(r)
	return s.err == nil
}

// Size returns the length of the object's text.
func (r *Record) Size() int { return len(r.text) }

// Len returns the length of a member's value as it is written, or 0 for none.
func (r *Record) Len(slot int) int { return int(r.values[slot].end - r.values[slot].start) }

// Value returns a member's value as it is written. It is empty for none.
func (r *Record) Value(slot int) []byte { return r.text[r.values[slot].start:r.values[slot].end] }

// Word returns the first 8 bytes of Value in little-endian order, padded with zeros.
func (r *Record) Word(slot int) uint64 {
	value := r.values[slot]
	return wordAt(unsafe.Pointer(unsafe.SliceData(r.text)), int(value.start)) & (1<<(uint(value.end-value.start)*8) - 1)
}

// Decimal returns a number, which may be in quotes, as whole units and
// thousandths of its sign. It is exact where a float64 is not. It reports false
// for any other value, and for a number beyond int64.
func (r *Record) Decimal(slot int) (whole, thousandths int64, ok bool) {
	p, i, end := unsafe.Pointer(unsafe.SliceData(r.text)), int(r.values[slot].start), int(r.values[slot].end)
	if byteAt(p, i) == '"' {
		i, end = i+1, end-1
	}
	first, n := i, 8
	var units, fraction uint64
	for ; n == 8; i += n {
		w := wordAt(p, i)
		n = leadingDigits(w)
		units = units*powersOfTen[n&31] + digitsValue(w, n)
	}
	if uint(i-first-1) < maxDigits {
		if i == end {
			return int64(units), 0, true
		}
		w := wordAt(p, i+1)
		if n = leadingDigits(w); byteAt(p, i) == '.' && i+1+n == end {
			// Four decimals, with zeros for those that are missing.
			fraction = digitsValue(w&(1<<(uint(n)*8)-1), 4)
			return int64(units), int64(fraction+5) / 10, true
		}
	}
	return parseDecimal(r.text[first:end])
}

func parseDecimal(text []byte) (whole, thousandths int64, ok bool) {
	if len(text) == 0 || text[0] > '9' || scalarEnd(unsafe.Pointer(&text[0]), 0) != len(text) {
		return 0, 0, false
	}
	sign, point, digits := int64(1), -1, make([]byte, 0, 32)
	exponent := 0
	for i, c := range text {
		if c|0x20 == 'e' {
			value, _ := scalarAt(unsafe.Pointer(&text[0]), skipSignAndZeros(text, i+1))
			if exponent = int(min(value, 1000)); text[i+1] == '-' {
				exponent = -exponent
			}
			break
		}
		switch c {
		case '-':
			sign = -1
		case '.':
			point = len(digits)
		default:
			digits = append(digits, c-'0')
		}
	}
	if point < 0 {
		point = len(digits)
	}
	point += exponent
	for i := min(0, point); i < point+4; i++ {
		var digit uint64
		if i >= 0 && i < len(digits) {
			digit = uint64(digits[i])
		}
		if i >= point {
			thousandths = thousandths*10 + int64(digit)
			continue
		}
		high, low := bits.Mul64(uint64(whole), 10)
		if whole = int64(low + digit); high != 0 || whole < 0 || int64(low) < 0 {
			return 0, 0, false
		}
	}
	return sign * whole, sign * ((thousandths + 5) / 10), true
}

// skipSignAndZeros moves to the first significant digit of the exponent at i.
func skipSignAndZeros(text []byte, i int) int {
	for i < len(text)-1 && text[i] <= '0' {
		i++
	}
	return i
}
