package jsonscan

// Rows reads the array element that More has moved to, and any number of those
// after it, as rows of numbers. It stores them in block, width cells to a row,
// and returns how many it stored; block must have room for one. Missing cells
// are NaN. A cell whose bit in numeric is clear may hold any value.
func (s *Scanner) Rows(block []float64, width int, numeric uint64) (rows int) {
	for {
		row := block[:width]
		block, rows = block[width:], rows+1
		if !s.plainRow(row) {
			s.anyRow(row, numeric)
		}
		if len(block) < width || wordAt(s.data(), s.pos)&0xffff != ','|'['<<8 {
			return rows
		}
		s.pos++
	}
}

// plainRow reads a row if it is whole in the buffer and has only scalars.
func (s *Scanner) plainRow(row []float64) bool {
	p, i := s.data(), s.pos
	if byteAt(p, i) != '[' {
		return false
	}
	for cell := range row {
		row[cell], i = scalarAt(p, i+1)
		if i < 0 {
			return false
		}
		if c := byteAt(p, i); c == ']' {
			for cell++; cell < len(row); cell++ {
				row[cell] = null
			}
			s.pos = i + 1
			return true
		} else if c != ',' {
			return false
		}
	}
	return false
}

func (s *Scanner) anyRow(row []float64, numeric uint64) {
	for cell := range row {
		row[cell] = null
	}
	s.Array()
	for cell := 0; s.More(); cell++ {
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
