package container

import (
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
)

// stream is data that has to be decoded from its start, and whose checksum
// comes at its end. It may be read many times.
type stream struct {
	walker     *Walker
	name, kind string
	room       *allowance
	decode     func() (io.Reader, error)

	reached int64 // by any reader; so much was taken from room
	end     error // io.EOF once a reader has found the data whole
	latest  *streamReader
}

func (w *Walker) decoded(name, kind string, room *allowance, decode func() (io.Reader, error)) input.File {
	s := &stream{walker: w, name: name, kind: kind, room: room, decode: decode}
	return input.File{Name: name, Size: -1, Open: func() io.Reader { return &streamReader{stream: s} }}
}

type streamReader struct {
	*stream
	decoder io.Reader
	offset  int64
	err     error
}

func (r *streamReader) Read(p []byte) (n int, err error) {
	if r.err != nil {
		return 0, r.err
	}
	if r.latest == nil {
		r.walker.touched = append(r.walker.touched, r.stream)
	}
	if r.latest == nil || r.latest.offset < r.offset {
		r.latest = r
	}
	if r.decoder == nil {
		r.decoder, err = r.decode()
	}
	if err == nil {
		n, err = r.decoder.Read(p)
	}
	r.offset += int64(n)
	if fresh := r.offset - r.reached; fresh > 0 {
		if refusal := r.room.check(uint64(fresh)); refusal != nil {
			err = refusal
		} else {
			r.reached, r.room.left = r.offset, r.room.left-fresh
		}
	}
	if err != nil {
		if err != io.EOF { //nolint:errorlint // io.EOF is never wrapped
			err = fault.InFile(damaged(r.kind, r.offset, err), r.name)
		}
		r.err, r.end, r.decoder = err, err, nil
	}
	return n, err
}

// damaged gives a decoder's error a code and a place. The result never is
// io.ErrUnexpectedEOF, which readers take for the end of a short file.
func damaged(kind string, offset int64, err error) error {
	if _, coded := errors.AsType[*fault.Error](err); coded {
		return err
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fault.At(fault.Truncated, offset, "the %s data is cut off; copy or record the file again", kind)
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fault.At(fault.Limit, offset, "the zstd data needs a window of more than %d MB; unpack it first", maxZstdWindow>>20)
	}
	return fault.At(fault.Malformed, offset, "the %s data is damaged: %w", kind, err)
}

// Verify takes the result of reading some of the files that the walk found. It
// returns the fault of the compressed data that they came from, if any, and
// else that result. After a success it reads such data on to its checksum: a
// reader may stop early or forgive a sudden end, but a damaged file must not
// pass as a whole one.
func (w *Walker) Verify(result error) error {
	defer w.forget()
	for i := 0; i < len(w.touched); i++ {
		s := w.touched[i]
		if s.end == nil && result == nil {
			_, _ = io.Copy(io.Discard, s.latest) // sets s.end
		}
		if s.end != nil && s.end != io.EOF { //nolint:errorlint // io.EOF is never wrapped
			return s.end
		}
	}
	return result
}

// forget lets go of the decoders that Verify would read on.
func (w *Walker) forget() {
	for _, s := range w.touched {
		s.latest = nil
	}
	w.touched = nil
}
