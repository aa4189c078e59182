package jsonscan

import (
	"bytes"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

const (
	eachByte = 0x0101010101010101
	highBits = 0x8080808080808080
	// goldenRatio spreads the bits of a key when it multiplies them.
	goldenRatio = 0x9e3779b97f4a7c15
)

// plainBytes counts the leading bytes of w, up to 8, that are printable ASCII
// other than a quote or backslash. XOR with 2 puts the quote next to the
// control characters, so that one subtraction finds both.
func plainBytes(w uint64) int {
	return bits.TrailingZeros64((((w^2*eachByte)-0x21*eachByte)|((w^'\\'*eachByte)-eachByte)|w)&highBits) >> 3
}

// plainEnd returns the index of the first byte from i on that is not plain.
func plainEnd(p unsafe.Pointer, i int) int {
	for {
		n := plainBytes(wordAt(p, i))
		i += n
		if n < 8 {
			return i
		}
	}
}

// stringEnd returns the index of the closing quote of the string that buf[i]
// is in, or of the byte that makes the string invalid. A byte that is not
// UTF-8 becomes '?', so that text which is copied as it stands is valid too.
func (s *Scanner) stringEnd(i int) int {
	for p := s.data(); ; {
		i = plainEnd(p, i)
		switch c := byteAt(p, i); {
		case c == '\\':
			n := escapeLength(s.buf[i:])
			if n == 0 {
				return i
			}
			i += n
		case c < utf8.RuneSelf:
			return i
		case !utf8.FullRune(s.buf[i:s.end]):
			return s.end
		default:
			_, n := utf8.DecodeRune(s.buf[i:])
			if n == 1 {
				s.buf[i] = '?'
			}
			i += n
		}
	}
}

// escapeLength returns the length of the escape that text starts with, or 0.
func escapeLength(text []byte) int {
	switch text[1] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return 2
	case 'u':
		if hexRune(text[2:6]) >= 0 {
			return 6
		}
	}
	return 0
}

func hexRune(digits []byte) (r rune) {
	for _, c := range digits {
		switch lower := c | 0x20; {
		case c-'0' < 10:
			r = r<<4 | rune(c-'0')
		case lower-'a' < 6:
			r = r<<4 | rune(lower-'a'+10)
		default:
			return -1
		}
	}
	return r
}

// Bytes reads a string and returns it unescaped.
func (s *Scanner) Bytes() []byte {
	for s.Peek() == '"' {
		start := s.pos + 1
		end := plainEnd(s.data(), start)
		plain := s.buf[end] == '"'
		if !plain {
			end = s.stringEnd(end)
		}
		if s.buf[end] == '"' {
			s.pos = end + 1
			if plain {
				return s.buf[start:end]
			}
			s.text = appendUnescaped(s.text[:0], s.buf[start:end])
			return s.text
		}
		if !s.retry(end) {
			s.badString(end)
		}
	}
	s.unexpected(s.pos, "a string")
	return nil
}

func (s *Scanner) badString(at int) {
	if s.buf[at] == '\\' && at+6 > s.end && bytes.IndexByte(s.buf[at:s.end], '"') < 0 {
		at = s.end
	}
	s.unexpected(at, "the rest of a string")
}

// Text reads a string. It gives a number or boolean as it is written, and
// null as "", because producers disagree on the types of ids and names.
func (s *Scanner) Text() string {
	switch s.Peek() {
	case '"', '{', '[':
		return string(s.Bytes())
	case 'n':
		s.Null()
		return ""
	}
	return string(s.Raw())
}

// Unquote returns the text of raw, a string that Raw or Members has checked.
// It allocates only if there are escapes. Any other value comes back as it is.
func Unquote(raw []byte) []byte {
	if len(raw) < 2 || raw[0] != '"' {
		return raw
	}
	raw = raw[1 : len(raw)-1]
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw
	}
	return appendUnescaped(nil, raw)
}

func appendUnescaped(dst, text []byte) []byte {
	const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return append(dst, text...)
		}
		dst, text = append(dst, text[:i]...), text[i:]
		if text[1] != 'u' {
			dst, text = append(dst, meanings[bytes.IndexByte([]byte(letters), text[1])]), text[2:]
			continue
		}
		r := hexRune(text[2:6])
		text = text[6:]
		if utf16.IsSurrogate(r) && bytes.HasPrefix(text, []byte(`\u`)) {
			if pair := utf16.DecodeRune(r, hexRune(text[2:6])); pair != utf8.RuneError {
				r, text = pair, text[6:]
			}
		}
		dst = utf8.AppendRune(dst, r)
	}
}
