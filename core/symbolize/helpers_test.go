package symbolize

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// library returns a library with a Breakpad id, or with none for "".
func library(name, id string) profile.Lib {
	return profile.Lib{Name: name, DebugName: name, Path: "/opt/" + name, BreakpadID: id}
}

// sampled returns a profile with one sample for each address of a library.
func sampled(lib profile.Lib, addresses ...uint64) *profile.Profile {
	b := profile.NewBuilder(profile.New())
	index := b.Lib(lib)
	var stacks []int32
	for _, address := range addresses {
		stacks = append(stacks, b.Stack(profile.None, b.Frame(b.AddressFrame(index, address))))
	}
	addThread(b, "1", stacks...)
	return b.Profile
}

func addThread(b *profile.Builder, pid string, stacks ...int32) *profile.Thread {
	t := profile.NewThread("main", pid, pid)
	t.Samples.Stack, t.Samples.Time = stacks, make([]float64, len(stacks))
	b.Threads = append(b.Threads, t)
	return t
}

func textFile(name, text string) input.File { return input.FromBytes(name, []byte(text)) }

// streamed returns a file that cannot be read at an offset, as a gzipped one cannot.
func streamed(file input.File) input.File {
	return input.File{Name: file.Name, Size: -1, Open: file.Open}
}

func content(t testing.TB, file input.File) []byte {
	t.Helper()
	data, err := io.ReadAll(file.Open())
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func attach(t testing.TB, s *Session, files ...input.File) *profile.Profile {
	t.Helper()
	p, err := s.Attach(files)
	if err == nil {
		err = p.Validate()
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// describe returns a stack as "function file:line > function file:line", root first.
func describe(p *profile.Profile, stack int32) string {
	var frames []string
	for ; stack != profile.None; stack = p.Stacks.Prefix[stack] {
		f := p.Frames.Row(p.Stacks.Frame[stack])
		text := p.FuncName(f.Func)
		if file := p.FileName(f.Func); file != "" {
			text += " " + path.Base(file)
		}
		if f.Line != profile.None {
			text += fmt.Sprint(":", f.Line)
		}
		frames = append(frames, text)
	}
	slices.Reverse(frames)
	return strings.Join(frames, " > ")
}

func samples(p *profile.Profile) (stacks []string) {
	for _, t := range p.Threads {
		for _, stack := range t.Samples.Stack {
			stacks = append(stacks, describe(p, stack))
		}
	}
	return stacks
}

func wantSamples(t *testing.T, p *profile.Profile, want ...string) {
	t.Helper()
	if got := samples(p); !slices.Equal(got, want) {
		t.Errorf("samples:\n  %s\nwant:\n  %s", strings.Join(got, "\n  "), strings.Join(want, "\n  "))
	}
}

// dump prints every cell that symbolizing can change.
func dump(p *profile.Profile) string {
	var text strings.Builder
	tables := p.SharedTables()
	for _, t := range p.Threads {
		tables = append(tables, t.Tables()...)
	}
	for _, table := range tables {
		for _, c := range table.Columns {
			if c.Ref == profile.StringRef {
				fmt.Fprintln(&text, table.Name, c.Name, slices.Collect(p.Strings.All(*c.Ints)))
			} else {
				fmt.Fprintln(&text, table.Name, c.Name, c.Ints, c.Floats, c.Bytes)
			}
		}
	}
	fmt.Fprintf(&text, "%s %v", profile.ListJSON(p.Libs, profile.Lib.JSON), p.Meta.Symbolicated)
	return text.String()
}

// checkRepeatable holds a session to its two promises: the same files again
// change nothing, and its .syms.json gives the same profile.
func checkRepeatable(t *testing.T, s *Session, files ...input.File) {
	t.Helper()
	want := dump(s.Profile())
	var syms bytes.Buffer
	if err := s.WriteSyms(&syms); err != nil {
		t.Fatal(err)
	}
	if dump(attach(t, NewSession(s.opened), input.FromBytes("symbols", syms.Bytes()))) != want {
		t.Error("the .syms.json gives another profile")
	}
	if dump(attach(t, NewSession(s.Profile()), files...)) != want {
		t.Error("symbolizing the result changes it")
	}
	if dump(attach(t, s, files...)) != want {
		t.Error("attaching the files again changes the profile")
	}
}

func wantFault(t *testing.T, err error, code fault.Code, file string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %s", code)
	}
	if found := fault.From(err, fault.Internal); found.Code != code || found.File != file {
		t.Errorf("got %s in %q (%v), want %s in %q", found.Code, found.File, err, code, file)
	}
}

// workshop is a folder in which a test runs compilers and other tools.
type workshop struct {
	testing.TB
	folder string
}

func newWorkshop(t testing.TB) workshop { return workshop{t, t.TempDir()} }

// run skips the test if the tool is not installed.
func (w workshop) run(stdin, command string) []byte {
	w.Helper()
	words := strings.Fields(command)
	if _, err := exec.LookPath(words[0]); err != nil {
		w.Skip(err)
	}
	var problems bytes.Buffer
	tool := exec.Command(words[0], words[1:]...)
	tool.Dir, tool.Stdin, tool.Stderr = w.folder, strings.NewReader(stdin), &problems
	output, err := tool.Output()
	if err != nil {
		w.Fatalf("%s: %v\n%s", command, err, &problems)
	}
	return output
}

func (w workshop) write(name, text string) {
	w.Helper()
	if err := os.WriteFile(filepath.Join(w.folder, name), []byte(text), 0o600); err != nil {
		w.Fatal(err)
	}
}

func (w workshop) file(name string) input.File {
	w.Helper()
	data, err := os.ReadFile(filepath.Join(w.folder, name))
	if err != nil {
		w.Fatal(err)
	}
	return input.FromBytes(name, data)
}
