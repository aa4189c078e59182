package container

import (
	"io"

	"github.com/tracefold/tracefold/core/input"
)

// hostedFrom is the size of gzip file from which the host's help pays.
const hostedFrom = 256 << 10

// hostedReader lets the host inflate, which it does faster and beside us. A
// browser refuses several members and padding, and no host says what is wrong
// or where, so after any failure our own decoder takes over and decides.
type hostedReader struct {
	io.Reader
	packed input.File
	offset int64
	ours   bool
}

func (c *codec) openFile(packed input.File) (io.Reader, error) {
	if c.name != "gzip" || packed.Gunzip == nil || packed.Size < hostedFrom {
		return c.open(packed.Open())
	}
	return &hostedReader{Reader: packed.Gunzip(), packed: packed}, nil
}

func (r *hostedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.offset += int64(n)
	if err == nil || err == io.EOF || r.ours { //nolint:errorlint // io.EOF is never wrapped
		return n, err
	}
	r.ours = true
	if r.Reader, err = openGzip(r.packed.Open()); err == nil {
		_, err = io.CopyN(io.Discard, r.Reader, r.offset)
	}
	return n, err
}
