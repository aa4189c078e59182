package marker

import (
	"bytes"
	"math/bits"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// finder looks for a text in any letter case. In WebAssembly the standard
// library searches one byte at a time; this takes eight.
type finder struct {
	lower   []byte
	isASCII bool
	// first and last repeat the ends of the text, with the case bit set.
	first, last uint64
}

const (
	eachByte = 0x0101010101010101
	caseBits = 0x20 * eachByte
)

func newFinder(text string) finder {
	f := finder{lower: []byte(strings.ToLower(text))}
	f.isASCII = utf8.RuneCount(f.lower) == len(f.lower)
	if text != "" {
		f.first, f.last = uint64(f.lower[0])*eachByte|caseBits, uint64(f.lower[len(f.lower)-1])*eachByte|caseBits
	}
	return f
}

func (f *finder) inString(text string) bool {
	return f.in(unsafe.Slice(unsafe.StringData(text), len(text)))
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
		if i > places-8 {
			i = places - 8
		}
		// A byte is zero where both ends fit.
		w := ((*(*uint64)(unsafe.Add(heads, i)) | caseBits) ^ first) | ((*(*uint64)(unsafe.Add(tails, i)) | caseBits) ^ last)
		for fits := (w - eachByte) &^ w & (0x80 * eachByte); fits != 0; fits &= fits - 1 {
			if place := i + bits.TrailingZeros64(fits)>>3; place >= from && f.at(text, place) {
				return place
			}
		}
	}
	return -1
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

// inValues reports whether the text may be in a JSON object, other than in its
// keys. The text must be a verbatimPart.
func (f *finder) inValues(object []byte) bool {
	for at := f.index(object, 0); at >= 0; at = f.index(object, at) {
		for at += len(f.lower); at < len(object) && (object[at]|0x20)-'a' < 26; {
			at++
		}
		// A quote after a letter, and before a colon and a value, ends a key. One that
		// opens a value follows punctuation.
		if at == 0 || at+2 >= len(object) || object[at] != '"' || object[at+1] != ':' || (object[at-1]|0x20)-'a' >= 26 {
			return true
		}
	}
	return false
}
