package jsonscan

import (
	"bytes"
	"unsafe"
)

// Indexes reads an array of whole numbers that are not negative and fit an
// int32, and appends it to dst.
func (s *Scanner) Indexes(dst []int32) []int32 {
	for s.Array(); s.More(); {
		p, i := s.data(), s.pos
		for {
			w := wordAt(p, i)
			n := leadingDigits(w)
			if n == 0 || n == 8 || byte(w>>(8*uint(n)&63)) != ',' || (byte(w) == '0' && n > 1) {
				break
			}
			dst, i = append(dst, int32(digitsValue(w, n))), i+n+1
		}
		s.pos = i
		index := s.Int()
		if index < 0 {
			s.Fail("expected an index, found null or a negative number")
		}
		dst = append(dst, max(index, 0))
	}
	return dst
}

// Shape is the text of an object around its numbers. A program writes its many
// small objects in very few shapes, and matching one is faster than parsing it.
type Shape struct {
	// Keys names the members that are numbers, in order.
	Keys []string
	gaps [][]byte // one more than Keys, each with room to read a word past its end
}

// ShapeOf returns the shape of an object that Members has read. If the object is
// cut off after one of its members, NextKey goes on from there after a Match.
func ShapeOf(object []byte, members []Member) *Shape {
	shape, done := new(Shape), int32(0)
	text := append(bytes.Clone(object), make([]byte, 8)...)
	for i := range members {
		if m := &members[i]; object[m.ValueStart] == '-' || object[m.ValueStart]-'0' <= 9 {
			shape.Keys, shape.gaps = append(shape.Keys, string(m.Key(object))), append(shape.gaps, text[done:m.ValueStart])
			done = m.End
		}
	}
	shape.gaps = append(shape.gaps, text[done:len(object)])
	return shape
}

// Match reads the next value if it has the shape, and puts what Float would
// give for each of its Keys into numbers. It may miss a value that has the shape.
func (s *Scanner) Match(shape *Shape, numbers []float64) bool {
	s.Peek()
	p, i := s.data(), s.pos
	for g, gap := range shape.gaps {
		if i+max(len(gap), 1) > s.end { // a last number may go on past the buffer
			return false
		}
		for at, want := 0, unsafe.Pointer(unsafe.SliceData(gap)); at < len(gap); at += 8 {
			if (wordAt(p, i+at)^wordAt(want, at))<<(8*uint(max(0, at+8-len(gap)))&63) != 0 {
				return false
			}
		}
		if i += len(gap); g < len(shape.Keys) {
			if numbers[g], i = scalarAt(p, i); i < 0 {
				return false
			}
		}
	}
	s.pos, s.first = i, false
	return true
}
