package query

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/processed"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
	"github.com/tracefold/tracefold/core/transform"
)

func carry(from msgp.Marshaler, to msgp.Unmarshaler) error {
	message, err := from.MarshalMsg(nil)
	if err == nil {
		_, err = to.UnmarshalMsg(message)
	}
	return err
}

// compare passes the messages as bytes, as they go between workers.
func compare(first, second *Session, sel Selection) (*Diff, error) {
	var question Question
	var aggregate Aggregate
	asked, err := first.Ask(sel)
	if err == nil {
		err = carry(asked, &question)
	}
	if err != nil {
		return nil, err
	}
	answer, err := second.Aggregate(&question)
	if err == nil {
		err = carry(answer, &aggregate)
	}
	if err != nil {
		return nil, err
	}
	return first.Compare(&aggregate)
}

func mustCompare(t testing.TB, first, second *Session, sel Selection) *Diff {
	t.Helper()
	d, err := compare(first, second, sel)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func comparison(t testing.TB, before, after *profile.Profile, sel Selection, options CompareOptions) *Comparison {
	t.Helper()
	c, err := mustCompare(t, New(before), New(after), sel).View(options)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// changes prints the own weights of the functions that have any.
func changes(c *Comparison) string {
	var texts []string
	for _, row := range c.Functions.Rows {
		if row.Self != 0 || row.Before.Self != 0 {
			texts = append(texts, fmt.Sprintf("%s %v%+g=%v", row.Name, row.Before.Self, row.Change.Self, row.Self))
		}
	}
	return strings.Join(texts, ", ")
}

func expectNoChange(t *testing.T, p *profile.Profile, sel Selection) {
	t.Helper()
	for _, shares := range []bool{false, true} {
		options := CompareOptions{TreeParts: wholeTree(shares), Paths: &everyRow, Shares: shares}
		options.Functions = &FunctionsRequest{Page: everyRow}
		c := comparison(t, p, p, sel, options)
		expect(t, "total", c.Before.Total, mustView(t, New(p), ViewRequest{Selection: sel, Categories: true}).Total)
		expect(t, "after", c.After, c.Before)
		expect(t, "regression and renames", fmt.Sprint(c.Regression, c.Renames, c.Functions.Count > 0), "0 [] true")
		rows := c.Functions.Rows
		for _, row := range c.Tree.Rows {
			rows = append(rows, row.Row)
		}
		for _, row := range c.Paths.Rows {
			rows = append(rows, row.Row)
		}
		for _, row := range rows {
			expect(t, row.Name, *row.Change, Weights{})
		}
		for _, pair := range c.Threads {
			expect(t, pair.Name, pair, ThreadPair{pair.Name, pair.BeforeThread, pair.BeforeThread, pair.Before, pair.Before})
		}
	}
}

func TestProfileEqualsItself(t *testing.T) {
	p, _ := randomProfile(rand.New(rand.NewPCG(1, 2)))
	expectNoChange(t, p, Selection{})
	expectNoChange(t, p, steps("collapse-runs type=native", "drop-samples marker=GC"))
	t.Run("recorded", func(t *testing.T) {
		expectNoChange(t, open(t, profiletest.Corpus(t, "gecko/js-workers.json.gz")...), Selection{})
	})
}

func TestComparisonByFunctionAndPath(t *testing.T) {
	before := profiletest.FromStacks("m a x", "m b x", "m b x", "m gone")
	after := profiletest.FromStacks("m a x", "m a x", "m a x", "m a x", "m b x")
	c := comparison(t, before, after, Selection{}, CompareOptions{})
	expect(t, "functions", changes(c), "x 3+2=5, gone 1-1=0")
	first := c.Paths.Rows[0]
	expect(t, "paths", fmt.Sprint(c.Paths.Count, first.Path, first.Change.Self), "3 [m a x] 3")
	expect(t, "flame", boxes(c.Flame), "m0:0-1 a1:0-0.5556 b1:0.5556-0.8889 gone1:0.8889-1 x2:0-0.5556 x2:0.5556-0.8889")
	expect(t, "box", fmt.Sprint(c.Flame.Boxes[1].Before.Total, c.Flame.Boxes[1].Weights.Total), "1 4")
	expect(t, "regression", c.Regression, 25)

	c = comparison(t, before, after, Selection{}, CompareOptions{Shares: true})
	expect(t, "shares", fmt.Sprint(changes(c), " ", c.Regression), "x 75+25=100, gone 25-25=0 25")
	c = comparison(t, before, after, Selection{}, CompareOptions{Swap: true})
	expect(t, "swapped", fmt.Sprint(changes(c), " ", c.Regression), "x 5-2=3, gone 0+1=1 -20")

	// A name that one side lacks matches nothing there, optional or not.
	for _, step := range []string{"focus func=gone", "?focus func=gone"} {
		expect(t, step, changes(comparison(t, before, after, steps(step), CompareOptions{})), "gone 1-1=0")
	}
	expect(t, "from nothing", comparison(t, after, before, steps("focus func=gone"), CompareOptions{}).Regression, math.Inf(1))
	expect(t, "skipped", comparison(t, before, after, steps("?focus func=none"), CompareOptions{}).After.Total, 5)
	_, err := compare(New(after), New(before), steps("merge func=gon"))
	expectFault(t, err, fault.NotFound, `did you mean "gone"`)
	_, err = compare(New(before), New(after), Selection{Transforms: []transform.Step{{Op: "merge", Func: new(int32)}}})
	expectFault(t, err, fault.Usage, "must name")
}

func TestFunctionsMatchByNameAndResource(t *testing.T) {
	before := inLibrary(profiletest.FromStacks("work.llvm.1", "rs::f::h0123456789abcdef", "init", "parse_header", "ns::long_name::get"), "old.so", "init")
	after := inLibrary(profiletest.FromStacks("work.llvm.2", "rs::f::hfedcba9876543210", "init", "parse_headers", "ns::long_name::put"), "new.so", "init")
	sel := steps("drop-samples search=long_name")
	c := comparison(t, before, after, sel, CompareOptions{})
	expect(t, "apart", changes(c), "init 0+1=1, parse_headers 0+1=1, init 1-1=0, parse_header 1-1=0, rs::f 1+0=1, work 1+0=1")
	c = comparison(t, before, after, Selection{}, CompareOptions{})
	expect(t, "renames", fmt.Sprint(c.Renames), "[{parse_header parse_headers}]")
	c = comparison(t, before, after, sel, CompareOptions{Renames: c.Renames})
	expect(t, "asked", changes(c), "init 0+1=1, init 1-1=0, parse_headers 1+0=1, rs::f 1+0=1, work 1+0=1")
	for _, name := range []string{"work", "work.llvm.2"} {
		expect(t, name, changes(comparison(t, before, after, steps("focus func="+name), CompareOptions{})), "work 1+0=1")
	}

	c = comparison(t, inLibrary(profiletest.FromStacks("main f"), "app-v1"), inLibrary(profiletest.FromStacks("main f"), "app-v2"), Selection{}, CompareOptions{})
	expect(t, "a renamed program", fmt.Sprint(changes(c), " ", len(c.Notices)), "f 1+0=1 1")
}

func TestThreadsMatchByNameAndRole(t *testing.T) {
	before, after := profiletest.FromStacks("m", "io", "w1", "w2"), profiletest.FromStacks("m", "w1", "w2", "w2", "io", "new")
	split(before, 1, "[11] io", "11")
	split(before, 1, "worker", "12")
	split(before, 1, "worker", "13")
	after.Threads[0].Name = "renamed"
	split(after, 1, "worker", "21")
	split(after, 1, "worker", "22")
	split(after, 2, "[23] io", "23")
	split(after, 1, "extra", "24")
	for want, sel := range map[string]Selection{
		"[{main 0 0 1 1} {[11] io 1 3 1 1} {worker 2 1 1 1} {worker 3 2 1 2} {extra -1 4 0 1}]": {},
		"[{worker 3 2 1 2}]":                  {Threads: []string{"13"}},
		"[{[11] io 1 3 1 1}]":                 {Threads: []string{"23"}},
		"[{worker 2 1 1 1}]":                  {ThreadIndexes: []int32{2}},
		"[{worker 2 1 1 1} {worker 3 2 1 2}]": {Threads: []string{"worker"}},
		"[{extra -1 4 0 1}]":                  {Threads: []string{"extra"}},
	} {
		expect(t, fmt.Sprint(sel), fmt.Sprint(comparison(t, before, after, sel, CompareOptions{}).Threads), want)
	}
	expect(t, "by one id", changes(comparison(t, before, after, Selection{Threads: []string{"13"}}, CompareOptions{})), "w2 1+1=2")
	_, err := compare(New(before), New(after), Selection{Threads: []string{"extre"}})
	expectFault(t, err, fault.NotFound, `did you mean "extra"`)
}

func TestComparisonMindsUnits(t *testing.T) {
	sampled, finer := profiletest.FromStacks("a"), profiletest.FromStacks("a", "a")
	_, err := compare(New(sampled), New(traced("a )")), Selection{})
	expectFault(t, err, fault.Mismatch, "in samples and the second in ms")

	finer.Meta.Interval = 0.5
	c := comparison(t, sampled, finer, Selection{}, CompareOptions{})
	expect(t, "unlike intervals", fmt.Sprint(c.Unit, " ", changes(c), " ", c.Regression), "ms a 1+0=1 0")

	idler := profiletest.FromStacks("a", "poll", "poll")
	categorize(idler, "Idle", profile.IdleColor, "poll")
	expect(t, "more idle samples", comparison(t, sampled, idler, Selection{}, CompareOptions{}).Regression, 0)
	expect(t, "calls", *comparison(t, traced("a )"), traced("a ) a )"), Selection{}, CompareOptions{}).Functions.Rows[0].Change.Calls, 1)
}

func TestComparisonAsAProfile(t *testing.T) {
	d := mustCompare(t, New(profiletest.FromStacks("m a", "m b")), New(profiletest.FromStacks("m a", "m a", "m a", "m c")), Selection{})
	var file bytes.Buffer
	if err := processed.Write(&file, d.Profile(CompareOptions{})); err != nil {
		t.Fatal(err)
	}
	p, err := processed.Read(input.FromBytes("diff.json", file.Bytes()), input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"m;a 1\nm;b 1\n", "m;a 3\nm;c 1\n", "m;a 2\nm;b -1\nm;c 1\n"} {
		expect(t, p.Threads[i].Name, profiletest.Folded(p, p.Threads[i]), want)
	}
	flame := mustView(t, New(p), ViewRequest{Selection: Selection{Threads: []string{"Change"}}}).Flame
	expect(t, "negative weights", boxes(flame), "m0:0-1 a1:0-0.5 b1:0.5-0.75 c1:0.75-1")
	p = d.Profile(CompareOptions{Shares: true})
	expect(t, "shares", profiletest.Folded(p, p.Threads[2]), "m;a 1\nm;b -2\nm;c 1\n")
}

const workload = `
#define SPIN(n) for (volatile long i = 0; i < (n); i++) {}
void parse(void) { SPIN(200000) }
void layout(void) { SPIN(LAYOUT) }
void paint(void) { SPIN(200000) }
int main(void) { for (int i = 0; i < 5; i++) { parse(); layout(); paint(); } }
`

func TestTwoRecordingsShowAPlantedSlowdown(t *testing.T) {
	record := func(name, spins string) *profile.Profile {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "main.c"), []byte(workload), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, args := range [][]string{{"cc", "-pg", "-DLAYOUT=" + spins, "-o", name, "main.c"}, {"uftrace", "record", "--no-libcall", "./" + name}} {
			if _, err := exec.LookPath(args[0]); err != nil {
				t.Skip(args[0], "is not installed")
			}
			command := exec.Command(args[0], args[1:]...)
			command.Dir = dir
			if output, err := command.CombinedOutput(); err != nil {
				t.Fatalf("%v: %v\n%s", args, err, output)
			}
		}
		files, _ := filepath.Glob(filepath.Join(dir, "uftrace.data", "*"))
		return open(t, files...)
	}
	// The slowdown is far beyond what a busy machine adds to the other functions.
	c := comparison(t, record("before", "200000"), record("after", "40000000"), Selection{HideIdle: true}, CompareOptions{})
	top := c.Functions.Rows[0]
	expect(t, "the greatest change", fmt.Sprint(top.Name, top.Change.Self > 0, *top.Before.Calls, *top.Calls), "layouttrue 5 5")
	expect(t, "its path", fmt.Sprint(c.Paths.Rows[0].Path), "[main layout]")
	expect(t, "threads", len(c.Threads), 1)
	expect(t, "a regression", c.Regression > 100, true)
}
