package jsonscan

import "io"

// NewAt is New for size bytes of JSON that start at an offset within a file.
// Errors count from the start of that file.
func NewAt(source io.Reader, offset, size int64) *Scanner {
	// One byte to spare lets the first read see the end.
	return &Scanner{source: source, buf: make([]byte, min(size+1, firstRead)+padding), pin: unpinned, base: offset}
}

// Padding is the room that InPlace needs after its text.
const Padding = padding

// InPlace returns a scanner of text that is not copied, so the objects that it
// returns are parts of text. Padding zero bytes must follow within its capacity.
func InPlace(text []byte, offset int64) *Scanner {
	return &Scanner{buf: text[:len(text)+padding], end: len(text), pin: unpinned, base: offset}
}
