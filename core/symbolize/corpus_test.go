package symbolize

import (
	"bytes"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

// parseLLVM reads what llvm-symbolizer --output-style=JSON prints. An address
// that it cannot name has no frames.
func parseLLVM(t testing.TB, output []byte, base uint64) (addresses []uint64, chains [][]Frame) {
	t.Helper()
	for line := range bytes.Lines(output) {
		var answer struct {
			Address string
			Symbol  []struct {
				FunctionName, FileName string
				Line                   int32
			}
		}
		if err := json.Unmarshal(line, &answer); err != nil {
			t.Fatal(err)
		}
		var chain []Frame
		for _, f := range answer.Symbol {
			if f.FileName != "" {
				f.FileName = path.Clean(f.FileName)
			}
			if f.FunctionName != "" {
				chain = append(chain, Frame{f.FunctionName, f.FileName, f.Line})
			}
		}
		address, _ := strconv.ParseUint(answer.Address, 0, 64)
		addresses, chains = append(addresses, address-base), append(chains, chain)
	}
	return addresses, chains
}

// compareChains compares the first module's mangled chains with the expected ones.
func compareChains(t *testing.T, s *Session, addresses []uint64, chains [][]Frame) {
	t.Helper()
	named, wrong := 0, 0
	for i, want := range chains {
		if want == nil {
			continue
		}
		named++
		m := &s.modules[0]
		if got := m.symbol(m.indexOf(addresses[i])); got == nil || !slices.Equal(got.Frames, want) {
			if wrong++; wrong <= 3 {
				t.Errorf("%#x:\n got %v\nwant %v", addresses[i], got, want)
			}
		}
	}
	if t.Logf("%d of %d agree", named-wrong, named); named == 0 {
		t.Error("nothing to compare")
	}
}

func TestCorpusAgreesWithLLVM(t *testing.T) {
	for _, folder := range profiletest.Corpus(t, "symbols/*") {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			var recorded struct{ Libs []json.RawMessage }
			if err := json.Unmarshal(profiletest.ReadFile(t, folder+"/addresses.gecko.json.gz"), &recorded); err != nil {
				t.Fatal(err)
			}
			lib, base := profile.ParseLib(profile.ParseObject(recorded.Libs[0])), uint64(0)
			if strings.HasSuffix(folder, "nopie") {
				base = 0x400000
			}
			addresses, chains := parseLLVM(t, profiletest.ReadFile(t, folder+"/expected-mangled.jsonl.gz"), base)
			var files []input.File
			for _, name := range profiletest.Corpus(t, "symbols/"+filepath.Base(folder)+"/*") {
				files = append(files, streamed(input.FromBytes(strings.TrimSuffix(name, ".gz"), profiletest.ReadFile(t, name))))
			}
			s := NewSession(sampled(lib, addresses...))
			attach(t, s, files...)
			compareChains(t, s, addresses, chains)
			checkRepeatable(t, s, files...)
		})
	}
}
