package jsonscan

// Member locates one member in the text of an object.
type Member struct {
	// Start is the opening quote of the name, and End is the end of the value.
	Start, End int32
	// KeyEnd is the closing quote of the name.
	KeyEnd, ValueStart int32
	escaped            bool
}

// Key returns the member's unescaped name.
func (m *Member) Key(object []byte) []byte {
	if m.escaped {
		return m.unescapedKey(object)
	}
	return object[m.Start+1 : m.KeyEnd]
}

//go:noinline
func (m *Member) unescapedKey(object []byte) []byte { return Unquote(object[m.Start : m.KeyEnd+1]) }

// Value returns the member's value as it is written.
func (m *Member) Value(object []byte) []byte { return object[m.ValueStart:m.End] }

// Members checks the next value, an object, and returns it as it is written
// together with the place of each member. It is the fastest way to read a
// small object, and it gives all members at once, whatever their order.
func (s *Scanner) Members() (object []byte, members []Member) {
	s.Peek()
	outer, start := s.hold(), s.Offset()
	s.Object()
	return s.membersFrom(start, outer)
}

func (s *Scanner) membersFrom(start int64, outer bool) (object []byte, members []Member) {
	s.members = s.members[:0]
	for !s.plainMembers(int(start-s.base)) && s.next('}', "',' or '}'") {
		s.anyMember(start)
	}
	if s.err != nil {
		return nil, nil
	}
	return s.release(start, outer), s.members
}

// plainMembers reads members for as long as they are whole in the buffer, have
// no white space and hold a plain string or a scalar. It reports whether it
// has left the object, which starts at buf[origin].
func (s *Scanner) plainMembers(origin int) bool {
	p, i := s.data(), s.pos
	if s.first {
		i-- // the brace stands where later members have a comma
	} else if byteAt(p, i) != ',' {
		return false
	}
	for byteAt(p, i+1) == '"' {
		keyEnd := plainEnd(p, i+2)
		w := wordAt(p, keyEnd)
		if w&0xffff != '"'|':'<<8 {
			return false
		}
		var end int
		if byte(w>>16) == '"' {
			if end = plainEnd(p, keyEnd+3) + 1; byteAt(p, end-1) != '"' {
				return false
			}
		} else if end = scalarEnd(p, keyEnd+2); end < 0 {
			return false
		}
		c := byteAt(p, end)
		if c != ',' && c != '}' {
			return false
		}
		s.members = append(s.members, Member{
			Start: int32(i + 1 - origin), KeyEnd: int32(keyEnd - origin),
			ValueStart: int32(keyEnd + 2 - origin), End: int32(end - origin),
		})
		i, s.pos, s.first = end, end, false
		if c == '}' {
			s.pos++
			return true
		}
	}
	return false
}

func (s *Scanner) anyMember(origin int64) {
	s.Peek()
	m := Member{Start: int32(s.Offset() - origin)}
	key := s.Bytes()
	m.KeyEnd = int32(s.Offset()-origin) - 1
	m.escaped = len(key) != int(m.KeyEnd-m.Start-1)
	if !s.Accept(':') {
		s.unexpected(s.pos, "':'")
	}
	s.Peek()
	m.ValueStart = int32(s.Offset() - origin)
	s.Skip()
	m.End = int32(s.Offset() - origin)
	s.members = append(s.members, m)
}
