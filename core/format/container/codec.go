package container

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// readSize is how much packed data one read asks of the host.
const readSize = 128 << 10

const gzipMagic = "\x1f\x8b"

type codec struct {
	name string
	open func(io.Reader) (io.Reader, error)
}

func codecOf(head []byte) *codec {
	switch {
	case bytes.HasPrefix(head, []byte(gzipMagic)):
		return &codec{"gzip", openGzip}
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")),
		len(head) >= 4 && head[0]>>4 == 5 && string(head[1:4]) == "\x2a\x4d\x18": // a skippable frame, as pzstd writes
		return &codec{"zstd", openZstd}
	}
	return nil
}

func openZstd(source io.Reader) (io.Reader, error) {
	// Without concurrency the decoder starts no goroutine and needs no Close.
	return zstd.NewReader(bufio.NewReaderSize(source, readSize), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
}

// gzipReader reads a series of gzip members. Unlike the library, it accepts
// the padding that tar and some transfers leave after the last one.
type gzipReader struct {
	source *bufio.Reader
	member gzip.Reader
}

func openGzip(source io.Reader) (io.Reader, error) {
	r := &gzipReader{source: bufio.NewReaderSize(source, readSize)}
	return r, r.startMember()
}

func (r *gzipReader) startMember() error {
	err := r.member.Reset(r.source)
	r.member.Multistream(false)
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (r *gzipReader) Read(p []byte) (int, error) {
	for {
		n, err := r.member.Read(p)
		if errors.Is(err, io.EOF) {
			err = r.nextMember()
		}
		if n > 0 || err != nil || len(p) == 0 {
			return n, err
		}
	}
}

func (r *gzipReader) nextMember() error {
	for {
		next, err := r.source.Peek(1)
		if err != nil {
			return err
		}
		if c := next[0]; c == gzipMagic[0] {
			return r.startMember()
		} else if c != 0 && c != '\n' && c != '\r' {
			return errors.New("other data follows its end")
		}
		_, _ = r.source.Discard(1) // Peek has buffered it
	}
}
