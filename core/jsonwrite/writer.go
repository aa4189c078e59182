package jsonwrite

import "io"

const chunkSize = 1 << 20

// Writer streams text in large chunks. Append to Buf, by hand or with the
// methods, and call Spill now and then. The first write error sticks.
type Writer struct {
	Buf []byte
	to  io.Writer
	err error
}

// NewWriter returns a Writer that sends its chunks to w.
func NewWriter(w io.Writer) *Writer { return &Writer{to: w} }

// Spill sends the buffer on if it is full. It keeps the last byte, which tells
// Key and Element whether a comma is due.
func (w *Writer) Spill() {
	if len(w.Buf) >= chunkSize {
		w.send(len(w.Buf) - 1)
	}
}

// Flush sends all that is left and returns the first error.
func (w *Writer) Flush() error {
	w.send(len(w.Buf))
	return w.err
}

// Err returns the first write error, so that a long loop can stop early.
func (w *Writer) Err() error { return w.err }

func (w *Writer) send(n int) {
	if w.err == nil && n > 0 {
		_, w.err = w.to.Write(w.Buf[:n])
	}
	w.Buf = w.Buf[:copy(w.Buf, w.Buf[n:])]
}

// Raw appends text as it is.
func (w *Writer) Raw(text string) *Writer {
	w.Buf = append(w.Buf, text...)
	return w
}

// Key starts the next member of an object.
func (w *Writer) Key(key string) *Writer {
	w.Buf = AppendKey(w.Buf, key)
	return w
}

// Element starts the next element of an array, and spills.
func (w *Writer) Element() *Writer {
	w.Spill()
	if w.Buf[len(w.Buf)-1] != '[' {
		w.Buf = append(w.Buf, ',')
	}
	return w
}

// String appends text in quotes.
func (w *Writer) String(text string) *Writer {
	w.Buf = AppendString(w.Buf, text)
	return w
}

// Int appends a whole number.
func (w *Writer) Int(n int64) *Writer {
	w.Buf = AppendInt(w.Buf, n)
	return w
}

// Float appends a number, or null if it is not finite.
func (w *Writer) Float(v float64) *Writer {
	w.Buf = AppendFloat(w.Buf, v)
	return w
}
