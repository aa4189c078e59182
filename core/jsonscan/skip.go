package jsonscan

import "github.com/tracefold/tracefold/core/fault"

// What the syntax allows next, while a value is being skipped.
const (
	wantValue = iota
	wantValueOrClose
	wantKey
	wantKeyOrClose
	wantColon
	wantCommaOrClose
	wantNothing
)

var wantedText = [...]string{"a value", "a value or ']'", "a member name", "a member name or '}'", "':'", "',' or a closing bracket"}

// Skip checks the next value and moves past it, in constant memory.
func (s *Scanner) Skip() {
	s.nesting = s.nesting[:0]
	for want := wantValue; s.err == nil; {
		var stop int
		if want, stop = s.skipBuffered(want); want == wantNothing {
			return
		}
		switch {
		case len(s.nesting) > MaxDepth:
			s.Stop(fault.At(fault.Limit, s.Offset(), "the JSON is nested deeper than the limit of %d levels", MaxDepth))
		case s.retry(stop):
		case stop > s.pos && s.buf[s.pos] == '"':
			s.badString(stop)
		default:
			s.badScalar(stop, wantedText[want])
		}
	}
}

// skipBuffered skips tokens until the value ends or one cannot be accepted.
// It leaves pos at the start of that token and returns the byte that stopped it.
func (s *Scanner) skipBuffered(want int) (nextWant, stop int) {
	p, i := s.data(), s.pos
	for {
		c := byteAt(p, i)
		switch {
		case c == '"' && want <= wantKeyOrClose:
			if stop = plainEnd(p, i+1); byteAt(p, stop) != '"' {
				if stop = s.stringEnd(stop); byteAt(p, stop) != '"' {
					s.pos = i
					return want, stop
				}
			}
			i = stop + 1
			if want >= wantKey {
				want = wantColon
				if byteAt(p, i) == ':' {
					i, want = i+1, wantValue
				}
				continue
			}
		case c <= ' ' && isSpace(c):
			i++
			continue
		case c|0x20 == '}' && s.closes(c, want):
			s.nesting = s.nesting[:len(s.nesting)-1]
			i++
		case want <= wantValueOrClose && c|0x20 == '{' && len(s.nesting) <= MaxDepth:
			s.nesting = append(s.nesting, c+2) // the closing bracket
			i, want = i+1, wantValueOrClose
			if c == '{' {
				want = wantKeyOrClose
			}
			continue
		case want <= wantValueOrClose:
			if stop = scalarEnd(p, i); stop < 0 || (stop == s.end && s.source != nil) {
				s.pos = i
				return want, max(stop, ^stop)
			}
			i = stop
		case c == ':' && want == wantColon:
			i, want = i+1, wantValue
			continue
		case c != ',' || want != wantCommaOrClose:
			s.pos = i
			return want, i
		}
		// A value has ended, or a comma is next.
		depth := len(s.nesting)
		if depth == 0 {
			s.pos = i
			return wantNothing, i
		}
		want = wantCommaOrClose
		if byteAt(p, i) == ',' {
			i, want = i+1, wantValue
			if s.nesting[depth-1] == '}' {
				want = wantKey
			}
		}
	}
}

func (s *Scanner) closes(c byte, want int) bool {
	const mayClose = 1<<wantValueOrClose | 1<<wantKeyOrClose | 1<<wantCommaOrClose
	return mayClose>>uint(want)&1 != 0 && s.nesting[len(s.nesting)-1] == c
}

// Raw checks the next value and returns it as it is written.
func (s *Scanner) Raw() []byte {
	s.Peek()
	outer := s.hold()
	start := s.Offset()
	s.Skip()
	return s.release(start, outer)
}

// hold keeps the input from here on in the buffer, and reports whether an
// enclosing read was holding it already.
func (s *Scanner) hold() (outer bool) {
	if s.pin != unpinned {
		return true
	}
	s.pin = s.pos
	return false
}

// release ends a hold and returns the input from start up to here.
func (s *Scanner) release(start int64, outer bool) []byte {
	if !outer {
		s.pin = unpinned
	}
	if s.err != nil {
		return nil
	}
	return s.buf[start-s.base : s.pos]
}
