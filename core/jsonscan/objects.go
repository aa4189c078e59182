package jsonscan

import (
	"math/bits"
	"unsafe"
)

const (
	recentBits  = 12
	recentWords = 15
)

// RecentObjects remembers a number for short objects that were read lately, so
// that the same text need not be read again. The zero value is empty.
type RecentObjects struct {
	entries [1 << recentBits]RecentObject
	era     uint16
}

// RecentObject is the place for one object's text and number.
type RecentObject struct {
	words  [recentWords]uint64
	length uint16
	era    uint16
	number int32
}

// Forget empties r.
func (r *RecentObjects) Forget() {
	if r.era++; r.era == 0 {
		clear(r.entries[:])
	}
}

// Recall skips the next value if r has it, and returns its number. If not, it
// returns the place that is to hold the value, or nil if that is too long.
func (s *Scanner) Recall(r *RecentObjects) (number int32, found bool, place *RecentObject) {
	// The text up to the first closing brace is all of an object that is flat.
	p, start := s.data(), s.pos
	hash, n := uint64(0), 0
	var last uint64
	for ; ; n++ {
		if n == recentWords || start+8*n >= s.end {
			return 0, false, nil
		}
		last = wordAt(p, start+8*n)
		if braces := last ^ '}'*eachByte; (braces-eachByte)&^braces&highBits != 0 {
			break
		}
		hash = (hash>>29 ^ hash ^ last) * goldenRatio
	}
	braces := last ^ '}'*eachByte
	tail := bits.TrailingZeros64((braces-eachByte)&^braces&highBits) + 1
	last &= 1<<uint(tail) - 1
	place = &r.entries[(hash>>29^hash^last)*goldenRatio>>(64-recentBits)]
	length := 8*n + tail/8
	differs := (place.words[n] ^ last) | (uint64(place.length) ^ uint64(length)) | uint64(place.era^r.era)
	for i := range n {
		differs |= wordAt(unsafe.Pointer(place), 8*i) ^ wordAt(p, start+8*i)
	}
	if differs != 0 {
		return 0, false, place
	}
	s.pos, s.first = start+length, false
	return place.number, true, nil
}

// Remember stores a whole object that Members has just returned.
func (r *RecentObjects) Remember(place *RecentObject, object []byte, number int32) {
	if len(object) <= 8*recentWords {
		place.words[(len(object)-1)/8] = 0
		copy((*[8 * recentWords]byte)(unsafe.Pointer(place))[:], object)
		place.length, place.era, place.number = uint16(len(object)), r.era, number
	}
}
