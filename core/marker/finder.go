package marker

import (
	"bytes"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/tracefold/tracefold/core/profile"
)

// finder looks for a text in any letter case. In WebAssembly the standard
// library searches one byte at a time; this takes eight.
type finder struct {
	lower   []byte
	isASCII bool
	// first and last repeat the ends of the text, with the case bit set.
	first, last uint64
}

const caseBits = 0x20 * profile.EachByte

func newFinder(text string) finder {
	f := finder{lower: []byte(strings.ToLower(text))}
	f.isASCII = utf8.RuneCount(f.lower) == len(f.lower)
	if text != "" {
		f.first, f.last = uint64(f.lower[0])*profile.EachByte|caseBits, uint64(f.lower[len(f.lower)-1])*profile.EachByte|caseBits
	}
	return f
}

func (f *finder) inString(text string) bool {
	return f.in(profile.AsBytes(text))
}

func (f *finder) in(text []byte) bool {
	if !f.isASCII {
		return bytes.Contains(bytes.ToLower(text), f.lower)
	}
	return f.index(text, 0) >= 0
}

// index returns the first place of an ASCII text at or after from, or -1.
func (f *finder) index(text []byte, from int) int {
	places := len(text) - len(f.lower) + 1
	if places < 8 || len(f.lower) == 0 {
		for i := from; i < places; i++ {
			if f.at(text, i) {
				return i
			}
		}
		return -1
	}
	heads := unsafe.Pointer(unsafe.SliceData(text))
	tails, first, last := unsafe.Add(heads, len(f.lower)-1), f.first, f.last
	for i := from; i < places; i += 8 {
		for i+32 <= places && profile.ZeroBytes(misfit(heads, tails, i, first, last))|profile.ZeroBytes(misfit(heads, tails, i+8, first, last))|
			profile.ZeroBytes(misfit(heads, tails, i+16, first, last))|profile.ZeroBytes(misfit(heads, tails, i+24, first, last)) == 0 {
			i += 32
		}
		if i > places-8 {
			i = places - 8
		}
		for fits := profile.ZeroBytes(misfit(heads, tails, i, first, last)); fits != 0; fits &= fits - 1 {
			if place := i + bits.TrailingZeros64(fits)>>3; place >= from && f.at(text, place) {
				return place
			}
		}
	}
	return -1
}

// misfit has a zero byte for each of eight places where both ends of the text fit.
func misfit(heads, tails unsafe.Pointer, i int, first, last uint64) uint64 {
	return ((profile.WordAt(heads, i) | caseBits) ^ first) | ((profile.WordAt(tails, i) | caseBits) ^ last)
}

func (f *finder) at(text []byte, place int) bool {
	for i, wanted := range f.lower {
		c := text[place+i]
		if c-'A' < 26 {
			c += 'a' - 'A'
		}
		if c != wanted {
			return false
		}
	}
	return true
}

// verbatimPart returns the longest part of a text that JSON writers do not escape.
func verbatimPart(text string) (longest string) {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\/<>&'=+`, r) }) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	return longest
}

// inValues returns a place in JSON, at or after from, where the text may be
// part of a value, or -1. The text must be a verbatimPart.
func (f *finder) inValues(json []byte, from int) int {
	for at := f.index(json, from); at >= 0; at = f.index(json, from) {
		for from = at + len(f.lower); from < len(json) && isLetter(json[from]); {
			from++
		}
		// A quote between a letter and a colon ends a key.
		if from == at || from+1 >= len(json) || json[from] != '"' || json[from+1] != ':' || !isLetter(json[from-1]) {
			return at
		}
	}
	return -1
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

const (
	blockBits = 5
	// scanSize is the most that one call of a hot loop scans.
	scanSize = 64 << 10
)

// mark sets the cell of each payload that inValues may find the text in. It
// scans the storage of all at once, which is several times faster than a call
// for each, and errs towards yes for the neighbours of a match.
func (f *finder) mark(payloads *profile.Texts, cells []verdict, value verdict) {
	blocks := make([][]bool, len(payloads.Chunks()))
	for i, chunk := range payloads.Chunks() {
		blocks[i] = make([]bool, len(chunk)>>blockBits+8)
		for from := 0; from < len(chunk); from += scanSize {
			f.markBlocks(chunk[:min(from+scanSize+len(f.lower), len(chunk))], from, blocks[i])
		}
	}
	for from, spans := 0, payloads.Spans(); from < len(spans); from += batch {
		markSpans(spans[from:min(from+batch, len(spans))], blocks, cells[from:], value)
	}
}

func (f *finder) markBlocks(json []byte, from int, blocks []bool) {
	for at := f.inValues(json, from); at >= 0; at = f.inValues(json, (at>>blockBits+1)<<blockBits) {
		blocks[at>>blockBits] = true
	}
}

// markSpans stays a call, so that it reaches the engine's faster tier.
//
//go:noinline
func markSpans(spans []profile.TextSpan, blocks [][]bool, cells []verdict, value verdict) {
	for i, span := range spans {
		own := blocks[span.Chunk]
		// Most payloads take at most eight blocks, which one word holds.
		if first, last := int(span.Start>>blockBits), int(span.End>>blockBits); last-first < 8 {
			if profile.WordAt(unsafe.Pointer(&own[first]), 0)<<(uint(7-last+first)*8&63) != 0 {
				cells[i] = value
			}
		} else if slices.Contains(own[first:last+1], true) {
			cells[i] = value
		}
	}
}
