package format

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/formattest"
	"github.com/tracefold/tracefold/core/input"
)

func TestLimitsOfLines(t *testing.T) {
	megabyte := gzipped(bytes.Repeat([]byte("x"), 1<<20))
	for name, megabytes := range map[string]int{"folded": 257, "nacl-xray": 17} {
		for _, start := range sampleOf(t, name) {
			_, err := openBytes(slices.Concat(gzipped(start), gzipped(bytes.Repeat([]byte("\n"), input.HeadSize)), bytes.Repeat(megabyte, megabytes)))
			formattest.WantFault(t, err, fault.Limit, "is longer than")
		}
	}
}

func TestLimitsOfWrittenWeights(t *testing.T) {
	p := mustOpen(t, input.Options{}, text("a", "a;b 1"+strings.Repeat("0", 25)+"\n"))
	for name, words := range map[string]string{"pprof": "64-bit", "chrome": "60 years"} {
		write, _ := Writer(name)
		formattest.WantFault(t, write(io.Discard, p), fault.Limit, words)
	}
}
