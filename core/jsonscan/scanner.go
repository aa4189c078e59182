// Package jsonscan is a validating pull scanner for JSON of any size.
//
//	for s.Object(); s.NextKey(); {
//		switch string(s.Key) {
//		case "times":
//			times = s.Floats(times)
//		default:
//			s.Skip()
//		}
//	}
//	return s.Err()
//
// The first error sticks: from then on every loop ends and every read gives a
// zero value. Byte slices that the scanner returns last until its next call.
//
// Hot loops have no bounds checks. The buffered input is followed by zero
// bytes, which no token accepts, so every loop stops there by itself; a token
// that stops there is read again after a refill.
package jsonscan

import (
	"errors"
	"io"
	"unsafe"

	"github.com/tracefold/tracefold/core/fault"
)

const (
	// MaxDepth limits the nesting of a value that is skipped or read whole.
	MaxDepth = 1 << 20
	// MaxValue limits the bytes of a value that is read whole.
	MaxValue = 1 << 30
	// MaxString limits the bytes of a string by itself.
	MaxString = 1 << 28

	firstRead = 32 << 10
	fullRead  = 1 << 20
	padding   = 32
	unpinned  = -1
)

// Scanner reads JSON values from a stream. The zero value is ready for Reset.
type Scanner struct {
	// Key is the member name that NextKey read.
	Key []byte

	source io.Reader
	buf    []byte // buf[:end] is input; at least padding zero bytes follow
	pos    int
	end    int
	pin    int   // a refill keeps buf[pin:]
	base   int64 // the input offset of buf[0]
	err    error

	first   bool   // the last token opened an array or object
	nesting []byte // the closing bracket of each container that Skip is in
	text    []byte // the unescaped form of the last string
	key     []byte // holds Key when the buffer cannot
	members []Member
}

// New returns a scanner of UTF-8 text with no byte order mark.
func New(source io.Reader) *Scanner {
	return &Scanner{source: source, buf: make([]byte, firstRead+padding), pin: unpinned}
}

// Reset starts over on a copy of data, whose first byte has the given offset
// in error messages.
func (s *Scanner) Reset(data []byte, offset int64) *Scanner {
	s.buf = append(append(s.buf[:0], data...), make([]byte, padding)...)
	s.source, s.pos, s.end, s.pin, s.base, s.err, s.first = nil, 0, len(data), unpinned, offset, nil, false
	return s
}

// FromBytes returns a scanner of a copy of data.
func FromBytes(data []byte) *Scanner { return new(Scanner).Reset(data, 0) }

// Capture reads the next value and returns a scanner of it alone, for a value
// that arrives before the one that explains it.
func (s *Scanner) Capture() *Scanner {
	raw := s.Raw()
	return new(Scanner).Reset(raw, s.Offset()-int64(len(raw)))
}

// Err returns the first error.
func (s *Scanner) Err() error { return s.err }

// Offset returns the position of the next unread byte.
func (s *Scanner) Offset() int64 { return s.base + int64(s.pos) }

// Fail stops the scanner with a "malformed" error at the current offset.
func (s *Scanner) Fail(format string, args ...any) {
	s.Stop(fault.At(fault.Malformed, s.Offset(), format, args...))
}

// Stop stops the scanner with err, unless err is nil or it has stopped already.
func (s *Scanner) Stop(err error) {
	if err == nil || s.err != nil {
		return
	}
	s.err, s.source = err, nil
	s.base += int64(s.pos)
	s.buf, s.pos, s.end, s.pin = make([]byte, padding), 0, 0, unpinned
}

// unexpected stops the scanner because buf[at] is not what the syntax needs.
func (s *Scanner) unexpected(at int, wanted string) {
	if s.err != nil {
		return
	}
	s.pos = min(at, s.end)
	if s.pos == s.end {
		s.Stop(fault.At(fault.Truncated, s.Offset(), "the JSON is cut off: expected %s", wanted))
		return
	}
	s.Fail("invalid JSON: expected %s, found %q", wanted, s.buf[s.pos:s.pos+1])
}

// refill reads more input, and reports whether there was any. It keeps the
// bytes from pos or pin on, and moves both.
func (s *Scanner) refill() bool {
	if s.source == nil {
		return false
	}
	keep, limit := s.pos, MaxString
	if s.pin != unpinned {
		keep, s.pin, limit = s.pin, 0, MaxValue
	}
	kept := s.buf[keep:s.end]
	if len(kept) >= limit {
		s.Stop(fault.At(fault.Limit, s.base+int64(keep), "one JSON value is larger than the limit of %d MiB", limit>>20))
		return false
	}
	if room := len(s.buf) - padding; (len(kept) > room/2 && room < limit) || (room < fullRead && s.end > 0) {
		s.buf = make([]byte, 2*room+padding)
	}
	s.base += int64(keep)
	s.pos -= keep
	s.end = copy(s.buf, kept)
	var err error
	for err == nil && s.end < len(s.buf)-padding {
		var n int
		n, err = s.source.Read(s.buf[s.end : len(s.buf)-padding])
		s.end += n
	}
	clear(s.buf[s.end : s.end+padding])
	if errors.Is(err, io.EOF) {
		s.source = nil
	} else if err != nil {
		s.Stop(err)
		return false
	}
	return s.end > len(kept)
}

// retry reports whether a token that stopped at buf[at] may have stopped only
// for lack of input. If so, the buffer has moved; read again from pos.
func (s *Scanner) retry(at int) bool {
	const longestLookahead = 6 // \uXXXX
	if at+longestLookahead < s.end || s.source == nil {
		return false
	}
	s.refill()
	return true
}

func (s *Scanner) data() unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s.buf)) }

func byteAt(p unsafe.Pointer, i int) byte { return *(*byte)(unsafe.Add(p, i)) }

// wordAt loads eight bytes in little-endian order, which is WebAssembly's.
// The compiler does not turn binary.LittleEndian into one load there.
func wordAt(p unsafe.Pointer, i int) uint64 { return *(*uint64)(unsafe.Add(p, i)) }

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

// Peek returns the first byte of the next token, or 0 at the end of the input.
func (s *Scanner) Peek() byte {
	if c := s.buf[s.pos]; c > ' ' {
		return c
	}
	return s.skipSpace()
}

func (s *Scanner) skipSpace() byte {
	for {
		p, i := s.data(), s.pos
		for isSpace(byteAt(p, i)) {
			i++
		}
		s.pos = i
		if i < s.end || !s.refill() {
			return s.buf[s.pos]
		}
	}
}

// Accept consumes the next token if it is the punctuation c. It serves formats
// whose producers bend the syntax around their commas and brackets.
func (s *Scanner) Accept(c byte) bool {
	if s.Peek() != c {
		return false
	}
	s.pos++
	s.first = c == '[' || c == '{'
	return true
}

// AtEnd reports whether only white space is left.
func (s *Scanner) AtEnd() bool { return s.Peek() == 0 && s.pos == s.end }

// End checks that only white space is left, and returns the first error.
func (s *Scanner) End() error {
	if !s.AtEnd() {
		s.unexpected(s.pos, "the end of the file")
	}
	return s.err
}

// Object enters an object. Call NextKey until it returns false.
func (s *Scanner) Object() {
	if !s.Accept('{') {
		s.unexpected(s.pos, "an object")
	}
}

// Array enters an array. Call More until it returns false.
func (s *Scanner) Array() {
	if !s.Accept('[') {
		s.unexpected(s.pos, "an array")
	}
}

// More moves to the next element, or leaves the array and returns false.
func (s *Scanner) More() bool { return s.next(']', "',' or ']'") }

func (s *Scanner) next(closer byte, wanted string) bool {
	c, first := s.Peek(), s.first
	s.first = false
	switch {
	case c == ',' && !first:
		s.pos++
		return true
	case c == closer:
		s.pos++
		return false
	case first && c != 0:
		return true
	}
	s.unexpected(s.pos, wanted)
	return false
}

// NextKey reads the next member's name into Key, or leaves the object and
// returns false. The caller must read or skip the member's value.
func (s *Scanner) NextKey() bool {
	if !s.next('}', "',' or '}'") {
		return false
	}
	s.Key = s.Bytes()
	if s.buf[s.pos] != ':' {
		s.key = append(s.key[:0], s.Key...)
		s.Key = s.key
		if s.Peek() != ':' {
			s.unexpected(s.pos, "':'")
			return false
		}
	}
	s.pos++
	return true
}

// The literals as little-endian words.
const (
	nullWord  = 'n' | 'u'<<8 | 'l'<<16 | 'l'<<24
	trueWord  = 't' | 'r'<<8 | 'u'<<16 | 'e'<<24
	falseWord = 'f' | 'a'<<8 | 'l'<<16 | 's'<<24 | 'e'<<32
	fourBytes = 1<<32 - 1
	fiveBytes = 1<<40 - 1
)

// Null consumes the next value if it is null.
func (s *Scanner) Null() bool {
	if s.Peek() != 'n' {
		return false
	}
	s.Float()
	return true
}

// Bool reads true or false. A number is true unless it is 0, and null is false.
func (s *Scanner) Bool() bool {
	v := s.Float()
	return v > 0 || v < 0
}
