package uftrace

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

// studio builds the programs in testdata and records them with uftrace.
type studio struct {
	dir   string
	built map[string]bool
}

func newStudio(t *testing.T) *studio {
	for _, tool := range []string{"uftrace", "cc", "c++"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("%s is not installed", tool)
		}
	}
	return &studio{t.TempDir(), map[string]bool{}}
}

func run(t *testing.T, command ...string) string {
	t.Helper()
	out, err := exec.Command(command[0], command[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", command, err, out)
	}
	return string(out)
}

// record returns the recording, and a function that runs a uftrace command on it.
func (s *studio) record(t *testing.T, build, options, argument string) (opened, func(command string) string) {
	program, data := filepath.Join(s.dir, strings.NewReplacer(" ", "", "/", "").Replace(build)), filepath.Join(t.TempDir(), "data")
	if !s.built[build] {
		s.built[build] = true
		run(t, append(strings.Fields(build), "-g", "-pthread", "-o", program)...)
	}
	run(t, slices.Concat([]string{"uftrace", "record", "-d", data}, strings.Fields(options), []string{program, argument})...)
	paths, _ := filepath.Glob(data + "/*")
	var files []input.File
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, input.FromBytes(path, content))
	}
	return open(t, files), func(command string) string { return run(t, "uftrace", command, "--no-pager", "-d", data) }
}

const c, cxx = "cc -pg testdata/program.c", "c++ -pg testdata/shapes.cc"

func TestFreshRecordingsAgreeWithUftrace(t *testing.T) {
	s := newStudio(t)
	for _, test := range []struct{ build, options string }{
		{c, ""},
		{c, "-a"},
		{c, "-A pick@arg1/s,arg2/c -A scale@fparg1/32,arg1/i32,fparg2 -R scale@retval/f -R pick@retval/s -A fib@arg1/x16"},
		{c, "-A ^(fib|work)$@arg1/u -A work@arg1/i32 -R ^fi@retval -A open -R close"},
		{c, "--match glob -A f?b@arg1%rdi -R w*@retval/i8"},
		{c, "-a -A pick@arg2/c -R work@retval/x"},
		{c, "-t 1ms"},
		{c, "-D 3"},
		{c, "-Z 60"},
		{c, "-F fib -F nap -N usleep"},
		{c, "--no-libcall"},
		{c, "--nest-libcall"},
		{c, "-T nap@read=proc/statm -T fib@read=page-fault -W cpu"},
		{"cc -pg -no-pie -fno-pie testdata/program.c", "--srcline"},
		{"cc -finstrument-functions testdata/program.c", ""},
		{"cc -fpatchable-function-entry=5 testdata/program.c", "-P ."},
		{cxx, ""},
		{cxx, "-a"},
		{cxx, "-A shapes::measure@arg1 -R Box::.*@retval/i32 -A twice$@arg1 -A shapes::Box::Box@arg2"},
	} {
		t.Run(test.build+" "+test.options, func(t *testing.T) {
			o, uftrace := s.record(t, test.build, test.options, "plain")
			o.checkReport(uftrace("report"))
			o.checkReplay(uftrace("replay"))
			if len(o.Notices) > 0 && !strings.HasPrefix(test.options, "-t") {
				t.Errorf("notices: %q", o.Notices)
			}
		})
	}
}

func TestFreshEstimatedReturns(t *testing.T) {
	o, uftrace := newStudio(t).record(t, c, "-e --no-event", "plain")
	o.checkReport(uftrace("report"))
	if len(o.Notices) != 1 || !strings.Contains(o.Notices[0], "estimates") {
		t.Errorf("notices: %q", o.Notices)
	}
}

// These are the cases in which uftrace's own report is wrong or has no callers.
func TestFreshControlFlow(t *testing.T) {
	s := newStudio(t)
	for _, test := range []struct {
		options, argument string
		want              []string
	}{
		{"", "jump", []string{"main;jump;middle;leap;longjmp", "main;jump;work"}},
		{"", "fork", []string{"main;spawn;child;work"}},
		{"--no-event", "fork", []string{"main;spawn;child;work"}},
		{"--no-event", "thread", []string{"spawn;child;work"}},
		{"", "vfork", []string{"main;replace;execl", "main;work"}},
		{"--max-stack 4000", "deep", []string{"main" + strings.Repeat(";descend", 2101) + ";work", "main;work"}},
	} {
		t.Run(test.argument+test.options, func(t *testing.T) {
			o, _ := s.record(t, c, test.options, test.argument)
			for _, want := range test.want {
				found := 0
				for _, thread := range o.Threads {
					for _, stack := range thread.Calls.Stack {
						if o.nameOf(stack) == want[strings.LastIndexByte(want, ';')+1:] && profiletest.Path(o.Profile, stack) == want {
							found++
						}
					}
				}
				if found != 1 {
					t.Errorf("%d calls of %.80s in\n%.2000s", found, want, profiletest.Folded(o.Profile))
				}
			}
		})
	}
}
