package jsonscan

import "io"

// NewAt is New for size bytes of JSON that start at an offset within a file.
// Errors count from the start of that file.
func NewAt(source io.Reader, offset, size int64) *Scanner {
	// One byte to spare lets the first read see the end.
	return &Scanner{source: source, buf: make([]byte, min(size+1, firstRead)+padding), pin: unpinned, base: offset}
}
