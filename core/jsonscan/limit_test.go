package jsonscan

import (
	"io"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
)

type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestEndlessValuesAreRefused(t *testing.T) {
	for _, c := range []struct {
		start string
		rest  endless
		read  func(*Scanner)
		limit int
	}{
		{`"`, 'a', func(s *Scanner) { s.Bytes() }, MaxString},
		{`[`, ' ', func(s *Scanner) { s.Raw() }, MaxValue},
	} {
		s := New(io.MultiReader(strings.NewReader(c.start), io.LimitReader(c.rest, int64(c.limit))))
		if c.read(s); s.Err() == nil || fault.From(s.Err(), "").Code != fault.Limit {
			t.Errorf("after %s and %d bytes: %v", c.start, c.limit, s.Err())
		}
	}
}
