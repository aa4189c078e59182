package jsonscan

// Rows reads the array element that More has moved to, and any number of those
// after it, as rows of numbers. It stores them in block, width cells to a row,
// and returns how many it stored; block must have room for one. Missing cells
// are NaN. A cell whose bit in numeric is clear may hold any value.
func (s *Scanner) Rows(block []float64, width int, numeric uint64) (rows int) {
	for {
		row := block[:width]
		block, rows = block[width:], rows+1
		if n, closed := s.Leading(row); !closed {
			s.restOfRow(row, n, numeric)
		}
		if len(block) < width || wordAt(s.data(), s.pos)&0xffff != ','|'['<<8 {
			return rows
		}
		s.pos++
	}
}

// Leading enters an array and reads the scalars that it starts with, for as long
// as they fit cells, are whole in the buffer and have no white space between
// them. The other cells become NaN. Unless it has closed the array, go on with More.
func (s *Scanner) Leading(cells []float64) (n int, closed bool) {
	p, i := s.data(), s.pos
	if byteAt(p, i) != '[' {
		if s.Peek() != '[' {
			s.unexpected(s.pos, "an array")
			return 0, false
		}
		p, i = s.data(), s.pos
	}
	for n < len(cells) {
		// Most cells are short and unsigned, and a call would cost more than they do.
		w := wordAt(p, i+1)
		whole := leadingDigits(w)
		digits, end := digitsValue(w, whole), i+1+whole
		value, c := float64(int64(digits)), byteAt(p, end)
		if c == '.' {
			w := wordAt(p, end+1)
			if decimals := leadingDigits(w); uint(decimals-1) < 7 {
				scale := powersOfTen[decimals&31]
				value = float64(int64(digits*scale+digitsValue(w, decimals))) / float64(int64(scale))
				end += 1 + decimals
				c = byteAt(p, end)
			}
		}
		if w&fourBytes == nullWord {
			value, end = null, i+5
			c = byteAt(p, end)
		} else if whole == 0 || (c != ',' && c != ']') || (byte(w) == '0' && whole > 1) {
			if value, end = scalarAt(p, i+1); end < 0 {
				break
			}
			c = byteAt(p, end)
		}
		if c != ',' && c != ']' {
			break
		}
		cells[n], i, n = value, end, n+1
		if c == ']' {
			closed = true
			break
		}
	}
	for rest := n; rest < len(cells); rest++ {
		cells[rest] = null
	}
	if s.pos, s.first = i, n == 0; closed || n == 0 {
		s.pos++
	}
	return n, closed
}

func (s *Scanner) restOfRow(row []float64, cell int, numeric uint64) {
	for ; s.More(); cell++ {
		if cell < len(row) && numeric>>cell&1 != 0 {
			row[cell] = s.Float()
		} else {
			s.Skip()
		}
	}
}

// Buffered returns the unread input that is in memory, so that a reader can
// recognize text which it has seen the scanner check before.
func (s *Scanner) Buffered() []byte { return s.buf[s.pos:s.end] }

// RestOfMembers is Members for an object whose first n bytes the caller has
// recognized in Buffered; they must end with a member's value. The text that it
// returns starts after those bytes.
func (s *Scanner) RestOfMembers(n int) (rest []byte, members []Member) {
	s.pos, s.first = s.pos+n, false
	outer := s.hold()
	return s.membersFrom(s.Offset(), outer)
}
