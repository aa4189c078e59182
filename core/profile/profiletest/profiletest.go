// Package profiletest builds small profiles from text, prints them back, and
// finds the corpus of real recordings.
package profiletest

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/profile"
)

// FromStacks returns a profile of one thread with one sample a millisecond.
// Each stack is function names with spaces between them, root first.
func FromStacks(stacks ...string) *profile.Profile {
	b := profile.NewBuilder(profile.New())
	thread := profile.NewThread("main", "1", "1")
	for i, names := range stacks {
		stack := int32(profile.None)
		for name := range strings.FieldsSeq(names) {
			stack = b.Stack(stack, b.Frame(b.Label(name)))
		}
		thread.Samples.Time = append(thread.Samples.Time, float64(i))
		thread.Samples.Stack = append(thread.Samples.Stack, stack)
	}
	b.Threads = append(b.Threads, thread)
	return b.Profile
}

// Path returns the function names of a stack as "root;...;leaf".
func Path(p *profile.Profile, stack int32) string {
	var names []string
	for ; stack != profile.None; stack = p.Stacks.Prefix[stack] {
		names = append(names, p.FuncName(p.Frames.Func[p.Stacks.Frame[stack]]))
	}
	slices.Reverse(names)
	return strings.Join(names, ";")
}

// Fold sums sample weights by Path, over the given threads or else all.
func Fold(p *profile.Profile, threads ...*profile.Thread) map[string]float64 {
	if len(threads) == 0 {
		threads = p.Threads
	}
	byStack := map[int32]float64{}
	for _, t := range threads {
		for i, stack := range t.Samples.Stack {
			if stack != profile.None {
				byStack[stack] += t.Samples.WeightAt(i)
			}
		}
	}
	folded := map[string]float64{}
	for stack, weight := range byStack {
		folded[Path(p, stack)] += weight
	}
	return folded
}

// Folded is Fold as sorted lines of "path weight", rounded to six decimals.
func Folded(p *profile.Profile, threads ...*profile.Thread) string {
	var text strings.Builder
	folded := Fold(p, threads...)
	for _, path := range slices.Sorted(maps.Keys(folded)) {
		fmt.Fprintf(&text, "%s %s\n", path, strconv.FormatFloat(profile.RoundTime(folded[path]), 'f', -1, 64))
	}
	return text.String()
}

// Corpus returns the files that match a pattern under ../shared/corpus, beside
// the repository. It skips the test if there is no corpus.
func Corpus(t testing.TB, pattern string) []string {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	root := filepath.Join(filepath.Dir(here), "../../../../shared/corpus")
	if _, err := os.Stat(root); err != nil {
		t.Skip("no corpus beside the repository")
	}
	paths, err := filepath.Glob(filepath.Join(root, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("the corpus has no %s (%v)", pattern, err)
	}
	return paths
}

// ReadFile returns a file's content, gunzipped if its name ends in .gz.
func ReadFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil && strings.HasSuffix(path, ".gz") {
		var unzipped io.Reader
		if unzipped, err = gzip.NewReader(bytes.NewReader(data)); err == nil {
			data, err = io.ReadAll(unzipped)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}
