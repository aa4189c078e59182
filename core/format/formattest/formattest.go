// Package formattest holds the checks that the tests of every format make.
package formattest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

// Format is an entry of the format table, to be tried on small inputs.
type Format input.Format

func (f Format) detects(data string) bool {
	return f.Detect == nil || f.Detect([]byte(data[:min(len(data), input.HeadSize)]))
}

// Open detects and reads data, which must give a valid profile.
func (f Format) Open(t testing.TB, data, weight string) *profile.Profile {
	t.Helper()
	if !f.detects(data) {
		t.Fatalf("not detected: %.300q", data)
	}
	p, err := f.Read(input.FromBytes("x", []byte(data)), input.Options{Weight: weight})
	if err == nil {
		err = p.Validate()
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// Refuses checks that reading data fails with a code and a phrase.
func (f Format) Refuses(t testing.TB, data, weight string, code fault.Code, phrase string) {
	t.Helper()
	_, err := f.Read(input.FromBytes("x", []byte(data)), input.Options{Weight: weight})
	WantFault(t, err, code, phrase)
}

// Export returns what the format writes for p.
func (f Format) Export(t testing.TB, p *profile.Profile) string {
	t.Helper()
	var out strings.Builder
	if err := f.Write(&out, p); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// Fuzz starts from the format's samples. Whatever the reader accepts must be
// safe to validate, and if it is valid, to write and to read again.
func (f Format) Fuzz(fuzz *testing.F, seeds ...string) {
	paths, _ := filepath.Glob(filepath.Join("..", "testdata", f.Name, "*"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			fuzz.Fatal(err)
		}
		fuzz.Add(string(data))
	}
	for _, seed := range seeds {
		fuzz.Add(seed)
	}
	fuzz.Fuzz(func(t *testing.T, data string) {
		if !f.detects(data) {
			return
		}
		p, err := f.Read(input.FromBytes("x", []byte(data)), input.Options{})
		if err != nil {
			return
		}
		// Only numbers that overflow are left for Validate to find.
		if err := p.Validate(); err != nil && !strings.Contains(err.Error(), "finite") {
			t.Fatal(err)
		} else if out := new(strings.Builder); err == nil && f.Write != nil && f.Write(out, p) == nil && !strings.Contains(out.String(), "null") {
			f.Open(t, out.String(), "")
		}
	})
}

// WantFault checks the code of an error, and that its text has a phrase.
func WantFault(t testing.TB, err error, code fault.Code, phrase string) {
	t.Helper()
	if err == nil || fault.From(err, fault.Internal).Code != code || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got the error %v, want one of the code %s with %q", err, code, phrase)
	}
}

// WantStacks checks the unit of the first thread, and the lines of profiletest.Folded.
func WantStacks(t testing.TB, p *profile.Profile, unit string, lines ...string) {
	t.Helper()
	if got, want := strings.TrimSuffix(profiletest.Folded(p), "\n"), strings.Join(lines, "\n"); got != want {
		t.Errorf("got the stacks\n%s\nwant\n%s", got, want)
	}
	if got := p.Threads[0].Samples.WeightType; got != unit {
		t.Errorf("got the unit %s, want %s", got, unit)
	}
}

// WantThreads checks the threads, each as "name pid/tid".
func WantThreads(t testing.TB, p *profile.Profile, want ...string) {
	t.Helper()
	var got []string
	for _, thread := range p.Threads {
		got = append(got, thread.Name+" "+thread.PID+"/"+thread.TID)
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		t.Errorf("got the threads %q, want %q", got, want)
	}
}

// WantNotices checks that there is one notice for each phrase, and no other.
func WantNotices(t testing.TB, p *profile.Profile, phrases ...string) {
	t.Helper()
	ok := len(p.Notices) == len(phrases)
	for i := 0; ok && i < len(phrases); i++ {
		ok = strings.Contains(p.Notices[i], phrases[i])
	}
	if !ok {
		t.Errorf("got the notices %q, want %q", p.Notices, phrases)
	}
}

// WithNames returns a profile of one sample whose stack has these names, root first.
func WithNames(names ...string) *profile.Profile {
	b, stack := profile.NewBuilder(profiletest.FromStacks("")), int32(profile.None)
	for _, name := range names {
		stack = b.Stack(stack, b.Frame(b.Label(name)))
	}
	b.Threads[0].Samples.Stack[0] = stack
	return b.Profile
}

// Recursion returns a profile with one sample at each depth of a recursion.
func Recursion(depth int) *profile.Profile {
	p := profiletest.FromStacks("f")
	samples := &p.Threads[0].Samples
	for i := 1; i < depth; i++ {
		samples.Time, samples.Stack = append(samples.Time, float64(i)), append(samples.Stack, p.Stacks.Add(int32(i-1), 0))
	}
	return p
}
