package sampled

import (
	"bytes"
	"fmt"
	"io"
	"math/bits"
	"unsafe"

	"github.com/tracefold/tracefold/core/profile"
)

// Lines reads text line by line, in constant memory.
type Lines struct {
	*Window
	// Line is the current line without its end. It lasts until the next call.
	Line []byte
	// Unended is set if Line is the last one and has no line end.
	Unended bool

	number, skipped, firstSkipped int
	example                       string
}

// NewLines returns a reader of UTF-8 text whose lines end in LF or CRLF.
func NewLines(source io.Reader) *Lines { return &Lines{Window: NewWindow(source)} }

// Next moves to the next line, or returns false at the end or on an error.
func (l *Lines) Next() bool {
	length := Index(l.Data, '\n')
	for length == len(l.Data) && l.More() {
		length += Index(l.Data[length:], '\n')
	}
	if length == len(l.Data) {
		if length == 0 || l.Err() != nil {
			return false
		}
		l.Unended = true
	}
	l.Line, l.Data = l.Data[:length], l.Data[min(length+1, len(l.Data)):]
	if length > 0 && l.Line[length-1] == '\r' {
		l.Line = l.Line[:length-1]
	}
	l.number++
	return true
}

// Skip records that the current line made no sense.
func (l *Lines) Skip() {
	if l.skipped++; l.skipped == 1 {
		l.firstSkipped, l.example = l.number, fmt.Sprintf("%.60q", bytes.TrimSpace(l.Line))
	}
}

// NoteSkipped tells the user of the lines that were skipped, if any.
func (l *Lines) NoteSkipped(p *profile.Profile, expected string) {
	if l.skipped == 1 {
		p.Notices = append(p.Notices, fmt.Sprintf("Left out line %d, which is not %s: %s", l.firstSkipped, expected, l.example))
	} else if l.skipped > 1 {
		p.Notices = append(p.Notices, fmt.Sprintf("Left out %d lines that are not %s. The first is line %d: %s", l.skipped, expected, l.firstSkipped, l.example))
	}
}

// Index returns the place of the first c in text, or the length of text. It
// looks at eight bytes at a time, where bytes.IndexByte in WebAssembly looks at one.
func Index(text []byte, c byte) int {
	i, pattern, data := 0, profile.EachByte*uint64(c), unsafe.Pointer(unsafe.SliceData(text))
	for ; i+8 <= len(text); i += 8 {
		if found := profile.ZeroBytes(profile.WordAt(data, i) ^ pattern); found != 0 {
			return i + bits.TrailingZeros64(found)>>3
		}
	}
	for i < len(text) && text[i] != c {
		i++
	}
	return i
}

// Trim removes the spaces and tabs around a text.
func Trim(text []byte) []byte {
	start, end := 0, len(text)
	for start < end && IsBlank(text[start]) {
		start++
	}
	for start < end && IsBlank(text[end-1]) {
		end--
	}
	return text[start:end]
}

// IsBlank reports whether c is a space or a tab.
func IsBlank(c byte) bool { return c == ' ' || c == '\t' }

// Decimal returns the value of 1 to 18 digits, or -1 for any other text.
func Decimal(text []byte) (value int64) {
	if len(text) == 0 || len(text) > 18 {
		return -1
	}
	for _, c := range text {
		if c -= '0'; c > 9 {
			return -1
		}
		value = value*10 + int64(c)
	}
	return value
}

// IsText reports whether data is free of the control characters that text never has.
func IsText(data []byte) bool {
	for _, c := range data {
		if c < '\t' || (c > '\r' && c < 0x1b) {
			return false
		}
	}
	return true
}

// CutLastField returns the text before the last field, with its padding.
func CutLastField(text []byte) (before, field []byte) {
	end := len(text)
	for end > 0 && IsBlank(text[end-1]) {
		end--
	}
	start := end
	for start > 0 && !IsBlank(text[start-1]) {
		start--
	}
	return text[:start], text[start:end]
}
