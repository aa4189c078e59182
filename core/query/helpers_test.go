package query

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/calls"
	"github.com/tracefold/tracefold/core/format/formattest"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/transform"
)

var everyRow = Page{Count: -1}

func steps(texts ...string) (sel Selection) {
	for _, text := range texts {
		sel.Transforms = append(sel.Transforms, transform.Step{Text: text})
	}
	return sel
}

func mustView(t testing.TB, s *Session, request ViewRequest) *View {
	t.Helper()
	view, err := s.View(request)
	if err != nil {
		t.Fatal(err)
	}
	return view
}

func mustProfile(t testing.TB, s *Session, sel Selection) *profile.Profile {
	t.Helper()
	p, err := s.Profile(sel)
	if err == nil {
		err = p.Validate()
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func expectSums(t testing.TB, what string, got, want map[string]float64) {
	t.Helper()
	for _, sums := range []map[string]float64{got, want} {
		maps.DeleteFunc(sums, func(_ string, sum float64) bool { return sum == 0 })
	}
	if !maps.Equal(got, want) {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// listed prints rows as "name self/total", with "×calls" if there are any.
func listed(rows []Row) string {
	var texts []string
	for _, row := range rows {
		text := fmt.Sprintf("%s %v/%v", row.Name, row.Self, row.Total)
		if row.Calls != nil {
			text += fmt.Sprintf("×%v", *row.Calls)
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, ", ")
}

func functions(t testing.TB, s *Session, sel Selection) string {
	t.Helper()
	parts := TreeParts{Functions: &FunctionsRequest{Page: everyRow, Sort: byName}}
	return listed(mustView(t, s, ViewRequest{Selection: sel, TreeParts: parts}).Functions.Rows)
}

// treePaths gives each row of a whole tree with its path from the top.
func treePaths(tree *TreeRows, visit func(path string, row *TreeRow)) {
	var path []string
	for i, row := range tree.Rows {
		path = append(path[:row.Depth], row.Name)
		visit(strings.Join(path, ";"), &tree.Rows[i])
	}
}

func wholeTree(invert bool) TreeParts {
	return TreeParts{Invert: invert, Tree: &TreeRequest{Page: everyRow, ExpandAll: new(int32)}}
}

// traced builds a thread from events that are a ms apart: a name enters a
// function, and ")" leaves one.
func traced(events string) *profile.Profile {
	b := profile.NewBuilder(profile.New())
	trace := calls.NewTrace(b)
	b.Threads = append(b.Threads, profile.NewThread("main", "1", "1"))
	thread := trace.Thread(b.Threads[0])
	for i, event := range strings.Fields(events) {
		if event == ")" {
			thread.Exit(int64(i))
		} else {
			thread.Enter(b.Frame(b.Label(event)), int64(i))
		}
	}
	trace.Finish(calls.Clock{PerMs: 1})
	return b.Profile
}

func addMarker(p *profile.Profile, t *profile.Thread, name string, start, end float64, cause int32) {
	m := profile.Marker{Name: p.Strings.Intern(name), Start: start, End: end, Phase: profile.PhaseInterval, Payload: none, Type: none, Cause: cause}
	if cause != none {
		m.Payload = p.Payloads.Add([]byte(`{"cause":{"stack":null}}`))
	}
	t.Markers.Add(m)
}

// split moves the samples from an index on to a new thread.
func split(p *profile.Profile, at int, name, tid string) *profile.Thread {
	last, t := p.Threads[len(p.Threads)-1], profile.NewThread(name, "1", tid)
	t.Samples.Time, t.Samples.Stack = last.Samples.Time[at:], last.Samples.Stack[at:]
	last.Samples.Time, last.Samples.Stack = slices.Clip(last.Samples.Time[:at]), slices.Clip(last.Samples.Stack[:at])
	p.Threads = append(p.Threads, t)
	return t
}

// categorize gives the frames of some functions a category.
func categorize(p *profile.Profile, category, color string, names ...string) {
	for frame, fn := range p.Frames.Func {
		if slices.Contains(names, p.FuncName(fn)) {
			p.Frames.Category[frame], p.Frames.Subcategory[frame] = p.Meta.Category(category, color), 0
		}
	}
}

// inLibrary puts some functions, or else all, in a library.
func inLibrary(p *profile.Profile, library string, names ...string) *profile.Profile {
	resource := profile.NewBuilder(p).LibraryResource(library)
	for fn := range int32(p.Funcs.Len()) {
		if len(names) == 0 || slices.Contains(names, p.FuncName(fn)) {
			p.Funcs.Resource[fn] = resource
		}
	}
	return p
}

var expectFault = formattest.WantFault
