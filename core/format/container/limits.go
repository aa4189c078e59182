package container

import (
	"io"

	"github.com/tracefold/tracefold/core/fault"
)

// The limits. docs/formats.md states them.
const (
	maxDepth   = 8
	maxMembers = 500_000
	// A file may unpack to freeExpansion plus maxRatio times its size, over all
	// its layers, and to maxExpansion at most. One layer of gzip stays below
	// 1,032 times; recorded profiles reach about 100.
	freeExpansion = 256 << 20
	maxRatio      = 10_000
	maxExpansion  = 64 << 30
	// Members of a compressed tar stay in memory up to holdFreely in all. What
	// cannot be read in any other way stays up to maxHeld.
	holdFreely    = 128 << 20
	maxHeld       = 1536 << 20
	maxZstdWindow = 1 << 30
)

// allowance is how much one of the user's files may still unpack to.
type allowance struct{ left, limit int64 }

func newAllowance(size int64) *allowance {
	limit := int64(maxExpansion)
	if size >= 0 && size < maxExpansion {
		limit = min(limit, freeExpansion+maxRatio*size)
	}
	return &allowance{limit, limit}
}

// check refuses a size that is more than is left.
func (a *allowance) check(size uint64) error {
	if size > uint64(a.left) {
		return fault.New(fault.Limit, "the file unpacks to more than %d MB, the limit for one of its size; if it is a real profile, unpack it first", a.limit>>20)
	}
	return nil
}

const spoolBlock = 256 << 10

// spool holds bytes in blocks, so that memory follows the data that has
// arrived and not a length that an archive claims.
type spool struct {
	blocks [][]byte
	size   int64
}

// hold appends up to limit bytes to a spool, fewer if the source ends.
func (w *Walker) hold(s *spool, source io.Reader, limit int64) error {
	for limit > 0 {
		if w.held > maxHeld {
			return fault.New(fault.Limit, "more than %d MB of the archive would have to stay in memory; unpack it first", maxHeld>>20)
		}
		if s.size == int64(len(s.blocks))*spoolBlock {
			s.blocks = append(s.blocks, make([]byte, spoolBlock))
		}
		free := s.blocks[len(s.blocks)-1][s.size%spoolBlock:]
		n, err := source.Read(free[:min(int64(len(free)), limit)])
		s.size, w.held, limit = s.size+int64(n), w.held+int64(n), limit-int64(n)
		if err == io.EOF {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s *spool) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		if offset < 0 || offset >= s.size {
			return n, io.EOF
		}
		block := s.blocks[offset/spoolBlock][offset%spoolBlock:]
		copied := copy(p[n:], block[:min(int64(len(block)), s.size-offset)])
		n, offset = n+copied, offset+int64(copied)
	}
	return n, nil
}
