package sampled

import (
	"io"

	"github.com/tracefold/tracefold/core/fault"
)

const (
	chunkSize = 256 << 10
	// MaxRecord limits a line of text and a record of a binary file.
	// docs/formats.md states it.
	MaxRecord = 256 << 20
)

// Window is the part of a file that is being read. It grows with the data that
// arrives, never with a length that the file claims.
type Window struct {
	// Data is what was read and not yet consumed. The caller cuts it from the front.
	Data []byte

	source io.Reader
	buffer []byte
	read   int64
	err    error
}

// NewWindow returns an empty window at the start of a file.
func NewWindow(source io.Reader) *Window {
	return &Window{source: source, buffer: make([]byte, chunkSize)}
}

// Offset returns the place of Data in the file.
func (w *Window) Offset() int64 { return w.read - int64(len(w.Data)) }

// More adds to Data and moves it in memory, or returns false at the end or on an error.
func (w *Window) More() bool {
	if w.err == nil && len(w.Data) >= MaxRecord {
		w.err = fault.At(fault.Limit, w.Offset(), "a line or record is longer than %d MB", MaxRecord>>20)
	}
	if w.err != nil {
		return false
	}
	if len(w.Data) == len(w.buffer) {
		w.buffer = make([]byte, 2*len(w.buffer))
	}
	kept := copy(w.buffer, w.Data)
	end := kept
	for end < len(w.buffer) && w.err == nil {
		n, err := w.source.Read(w.buffer[end:])
		end, w.err = end+n, err
	}
	w.Data, w.read = w.buffer[:end], w.read+int64(end-kept)
	return end > kept
}

// Need reads until Data has n bytes, and reports whether the file has that many.
func (w *Window) Need(n int) bool {
	for len(w.Data) < n {
		if !w.More() {
			return false
		}
	}
	return true
}

// Take consumes n bytes, which last until the next call. It returns false, and
// consumes nothing, if the file has fewer.
func (w *Window) Take(n int) (data []byte, ok bool) {
	if !w.Need(n) {
		return nil, false
	}
	data, w.Data = w.Data[:n], w.Data[n:]
	return data, true
}

// Err returns the error that ended the file early, if any.
func (w *Window) Err() error {
	if w.err == io.EOF { //nolint:errorlint // io.EOF is never wrapped
		return nil
	}
	return w.err
}

// CutOff returns the error of a file that ends within something.
func (w *Window) CutOff(what string) error {
	if err := w.Err(); err != nil {
		return err
	}
	return fault.At(fault.Truncated, w.read, "the file ends in the middle of %s; copy or record it again", what)
}
