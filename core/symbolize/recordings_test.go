package symbolize_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/format"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
	"github.com/tracefold/tracefold/core/symbolize"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func symbolized(t *testing.T, recording input.File, symbols ...input.File) (s *symbolize.Session, exported []byte) {
	t.Helper()
	p, _, err := format.Open([]input.File{recording}, input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s = symbolize.NewSession(p)
	var out bytes.Buffer
	if err := must(format.Writer("firefox"))(&out, must(s.Attach(must(format.Unpack(symbols))))); err != nil {
		t.Fatal(err)
	}
	return s, out.Bytes()
}

// ownLeaves counts the samples that end in each function and line of a library.
func ownLeaves(p *profile.Profile, name string) map[[3]any]int {
	counts := map[[3]any]int{}
	for _, t := range p.Threads {
		for _, stack := range t.Samples.Stack {
			if f := p.Frames.Row(p.Stacks.Frame[stack]); p.ResourceName(f.Func) == name {
				counts[[3]any{f.Address, p.FuncName(f.Func), f.Line}]++
			}
		}
	}
	return counts
}

// Each case has one recording both as samply imports it and as perf prints it. The
// one has relative addresses and build ids, the other file offsets and names.
func TestCorpusRecordings(t *testing.T) {
	for _, folder := range profiletest.Corpus(t, "symbols/*") {
		name := filepath.Base(folder)
		t.Run(name, func(t *testing.T) {
			var files []input.File
			for _, path := range profiletest.Corpus(t, "symbols/"+name+"/*") {
				files = append(files, input.FromBytes(path, must(os.ReadFile(path))))
			}
			var leaves []map[[3]any]int
			for _, recorded := range []string{"samply-import.json.gz", "perf-script-mmap.txt.gz"} {
				recording := files[slices.IndexFunc(files, func(f input.File) bool { return strings.HasSuffix(f.Name, recorded) })]
				s, exported := symbolized(t, recording, files...)
				modules := s.Modules()
				own := modules[slices.IndexFunc(modules, func(m symbolize.Status) bool { return strings.HasPrefix(m.Module.Name, name) })]
				if own.State != symbolize.Resolved || own.Unresolved > 0 {
					t.Errorf("%s: %+v", recorded, own)
				}
				leaves = append(leaves, ownLeaves(s.Profile(), own.Module.Name))

				var syms bytes.Buffer
				if err := s.WriteSyms(&syms); err != nil {
					t.Fatal(err)
				}
				if _, again := symbolized(t, recording, input.FromBytes("syms", syms.Bytes())); !bytes.Equal(again, exported) {
					t.Errorf("%s: the .syms.json gives another export", recorded)
				}
			}
			for leaf, count := range leaves[0] {
				if leaves[1][leaf] != count {
					t.Errorf("%v: %d samples from samply, %d from perf", leaf, count, leaves[1][leaf])
				}
			}
			if len(leaves[0]) == 0 {
				t.Error("no sample ends in the program")
			}
		})
	}
}

func TestPerfMapServesThreadsWhoseProcessIsUnknown(t *testing.T) {
	script := ""
	for _, tid := range []string{"70", "71"} {
		script += "node " + tid + " 1.000000: 1 cpu-clock: \n\t7f0000001004 [unknown] (/tmp/perf-70.map)\n\n"
	}
	s, _ := symbolized(t, input.FromBytes("script", []byte(script)), input.FromBytes("perf-70.map", []byte("7f0000001000 10 compiled\n")))
	if got := profiletest.Folded(s.Profile()); !strings.HasPrefix(got, "compiled ") || strings.Count(got, "\n") != 1 {
		t.Errorf("got %s", got)
	}
}
