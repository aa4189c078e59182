package format

import (
	"bytes"
	"debug/elf"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/format/formattest"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
	"github.com/tracefold/tracefold/core/symbolize"
	"github.com/tracefold/tracefold/core/symbolize/demangle"
)

func corpusFile(t *testing.T, pattern string) []byte {
	return profiletest.ReadFile(t, profiletest.Corpus(t, pattern)[0])
}

func TestCorpusOpensAndExports(t *testing.T) {
	answers := regexp.MustCompile(`LICENSE$|\.(top|traces|report-self)\.txt`)
	for _, pattern := range []string{"other/*/*", "public/*/*", "public/*/*/*"} {
		for _, path := range profiletest.Corpus(t, pattern) {
			data, err := os.ReadFile(path)
			if err != nil || answers.MatchString(path) { // a folder, or no profile
				continue
			}
			t.Run(filepath.Base(path), func(t *testing.T) {
				p := mustOpen(t, input.Options{}, input.FromBytes("x", data))
				if len(profiletest.Fold(p)) == 0 && p.Format != "chrome" { // whose calls may all be of no length
					t.Fatal("the profile has no stacks")
				}
				if len(data) < 150_000 { // the larger ones add only time
					checkRoundTrips(t, p)
				}
			})
		}
	}
}

// figures returns the self and total weight of each function's name.
func figures(p *profile.Profile) map[string][2]float64 {
	all := map[string][2]float64{}
	for _, t := range p.Threads {
		for i, leaf := range t.Samples.Stack {
			seen := map[string]bool{}
			for stack := leaf; stack != profile.None; stack = p.Stacks.Prefix[stack] {
				if name, weight := p.FuncName(p.Frames.Func[p.Stacks.Frame[stack]]), t.Samples.WeightAt(i); !seen[name] {
					all[name], seen[name] = [2]float64{all[name][0] + weight*float64(profile.Flag(stack == leaf)), all[name][1] + weight}, true
				}
			}
		}
	}
	return all
}

func TestCorpusAgreesWithPerfReport(t *testing.T) {
	got := figures(mustOpen(t, input.Options{}, input.FromBytes("x", corpusFile(t, "other/perf/cpp-fp.txt.gz"))))
	const period = 1.001001
	rows, total := regexp.MustCompile(`(?m)^ +[\d.]+% +(\d+) .*?\[[.k]\] (.*?) *$`), 0.0
	want := map[string]float64{}
	for _, row := range rows.FindAllStringSubmatch(string(corpusFile(t, "other/perf/cpp-fp.report-self.txt")), -1) {
		count, _ := strconv.ParseFloat(row[1], 64)
		want[row[2]], total = want[row[2]]+count*period, total+count
	}
	if total != 202 {
		t.Fatalf("the report has %v samples", total)
	}
	for name, self := range want {
		if math.Abs(got[name][0]-self) > 1e-6 {
			t.Errorf("%s has %v ms, want %v", name, got[name][0], self)
		}
	}
}

// checkTop compares a profile with what `pprof -top` has printed.
func checkTop(t *testing.T, p *profile.Profile, top []byte) {
	t.Helper()
	scales := map[string]float64{"": 1, "B": 1, "s": 1e3, "ms": 1, "ns": 1e-6}
	rows := regexp.MustCompile(`(?m)^ *([\d.]+)(\w*) +\S+% +\S+% +([\d.]+)(\w*) +\S+% +(.*?)( \((partial-)?inline\))?$`).FindAllStringSubmatch(string(top), -1)
	got := figures(p)
	if len(rows) != len(got) {
		t.Errorf("pprof has %d functions, and we have %d", len(rows), len(got))
	}
	for _, row := range rows {
		for i, figure := range got[row[5]] {
			if want, _ := strconv.ParseFloat(row[1+2*i], 64); math.Abs(figure-want*scales[row[2+2*i]]) > 1e-6 {
				t.Errorf("we have %v for %s", got[row[5]], row[0])
			}
		}
	}
}

func TestCorpusAgreesWithPprof(t *testing.T) {
	for _, path := range profiletest.Corpus(t, "other/pprof/*.top.txt") {
		name, weight, _ := strings.Cut(strings.TrimSuffix(filepath.Base(path), ".top.txt"), ".")
		checkTop(t, mustOpen(t, input.Options{Weight: weight}, input.FromBytes("x", corpusFile(t, "other/pprof/"+name+".pb.gz"))), profiletest.ReadFile(t, path))
	}
}

func TestGoToolPprofReadsOurOutput(t *testing.T) {
	for format, unit := range map[string]string{"pprof": "ns", "perf": "ns", "uftrace": "ns", "dhat": "B", "gecko": "count"} {
		p, path := mustOpen(t, input.Options{}, sampleOf(t, format).files(true, bytes.Clone)...), filepath.Join(t.TempDir(), "out.pb")
		write, _ := Writer("pprof")
		if err := os.WriteFile(path, []byte(formattest.Format{Write: write}.Export(t, p)), 0o600); err != nil {
			t.Fatal(err)
		}
		top, err := exec.Command("go", "tool", "pprof", "-top", "-nodefraction=0", "-unit="+unit, path).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, top)
		}
		checkTop(t, p, top)
	}
}

// TestCorpusPerfScriptsSymbolize asks llvm-symbolizer for each frame of the program.
func TestCorpusPerfScriptsSymbolize(t *testing.T) {
	if _, err := exec.LookPath("llvm-symbolizer"); err != nil {
		t.Skip(err)
	}
	// LLVM takes a linkage stub for part of the function before it, and names a
	// compiler's clone by its symbol where we go by DWARF.
	stubs, clones := regexp.MustCompile(`^.*@plt`), regexp.MustCompile(`\.constprop\.\d+`)
	for _, folder := range profiletest.Corpus(t, "symbols/*") {
		name := filepath.Base(folder)
		t.Run(name, func(t *testing.T) {
			binary := filepath.Join(folder, name+".gz")
			if strings.HasSuffix(name, "debuglink") {
				binary = filepath.Join(folder, name+".debug.gz")
			}
			script := profiletest.ReadFile(t, filepath.Join(folder, "perf-script-mmap.txt.gz"))
			files := []input.File{
				input.FromBytes(strings.TrimSuffix(binary, ".gz"), profiletest.ReadFile(t, binary)),
				input.FromBytes(name+".stripped", profiletest.ReadFile(t, filepath.Join(folder, name+".stripped.gz"))),
			}
			p, err := symbolize.NewSession(mustOpen(t, input.Options{}, input.FromBytes("x", script))).Attach(files)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, thread := range p.Threads {
				for _, stack := range thread.Samples.Stack {
					var names []string
					for ; stack != profile.None; stack = p.Stacks.Prefix[stack] {
						if fn := p.Frames.Func[p.Stacks.Frame[stack]]; p.ResourceName(fn) == name {
							names = append(names, p.FuncName(fn))
						}
					}
					got = append(got, stubs.ReplaceAllString(strings.Join(names, " < "), "_init"))
				}
			}
			want := llvmStacks(t, string(script), name, files[0], files[1])
			for i := range min(len(got), len(want)) {
				got[i], want[i] = clones.ReplaceAllString(got[i], ""), clones.ReplaceAllString(want[i], "")
			}
			slices.Sort(got)
			if slices.Sort(want); !slices.Equal(got, want) {
				only := func(a, b []string) []string {
					return slices.DeleteFunc(slices.Clone(a), func(s string) bool { return slices.Contains(b, s) })
				}
				t.Errorf("only we have\n%.2000q\nand only LLVM has\n%.2000q", only(got, want), only(want, got))
			}
		})
	}
}

// llvmStacks returns the functions of the program in each sample, leaf first.
func llvmStacks(t *testing.T, script, name string, symbols, stripped input.File) (stacks []string) {
	program, err := elf.NewFile(stripped.At)
	if err != nil {
		t.Fatal(err)
	}
	code := program.Progs[slices.IndexFunc(program.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_LOAD && p.Flags&elf.PF_X != 0 })]
	var addresses strings.Builder
	var counts []int
	for _, sample := range strings.Split(script, " cpu-clock: \n")[1:] {
		chain, _, _ := strings.Cut(sample, "\n\n")
		count, returns := 0, uint64(0)
		for line := range strings.SplitSeq(chain, "\n") {
			if offset, _ := strconv.ParseUint(strings.Fields(line + " 0")[0], 16, 64); strings.HasSuffix(line, "/"+name+")") {
				fmt.Fprintf(&addresses, "%#x\n", offset-code.Off+code.Vaddr-returns)
				count++
			}
			returns = uint64(profile.Flag(!strings.Contains(line, "[kernel.")))
		}
		counts = append(counts, count)
	}
	path := filepath.Join(t.TempDir(), name)
	if data, _ := symbols.ReadAll(); os.WriteFile(path, data, 0o600) != nil {
		t.Fatal("cannot write", path)
	}
	command := exec.Command("llvm-symbolizer", "--obj="+path, "--inlines", "--no-demangle", "--output-style=JSON")
	command.Stdin = strings.NewReader(addresses.String())
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	answers := json.NewDecoder(bytes.NewReader(output))
	for _, count := range counts {
		var names []string
		for range count {
			var answer struct {
				Symbol []struct{ FunctionName string }
			}
			if err := answers.Decode(&answer); err != nil {
				t.Fatal(err)
			}
			for _, frame := range answer.Symbol {
				names = append(names, demangle.Name(frame.FunctionName))
			}
		}
		stacks = append(stacks, strings.Join(names, " < "))
	}
	return stacks
}
