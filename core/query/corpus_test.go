package query

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/tracefold/tracefold/core/format"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

func open(t testing.TB, paths ...string) *profile.Profile {
	t.Helper()
	var files []input.File
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, input.FromBytes(path, data))
	}
	p, _, err := format.Open(files, input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestStepsGiveFirefoxProfilersStacks(t *testing.T) {
	path := profiletest.Corpus(t, "gecko/transforms.cases.json.gz")[0]
	var file struct {
		Input string
		TID   int
		Cases []struct {
			Steps    []string
			Expected map[string]float64
		}
	}
	if err := json.Unmarshal(profiletest.ReadFile(t, path), &file); err != nil {
		t.Fatal(err)
	}
	expect(t, "cases", len(file.Cases), 46)
	s := New(open(t, filepath.Join(path, "../..", file.Input)))
	for _, c := range file.Cases {
		t.Run(c.Steps[0], func(t *testing.T) {
			sel := steps(c.Steps...)
			sel.Threads = []string{strconv.Itoa(file.TID)}
			expectSums(t, "exported", profiletest.Fold(mustProfile(t, s, sel)), c.Expected)
			inTree := map[string]float64{}
			treePaths(mustView(t, s, ViewRequest{Selection: sel, TreeParts: wholeTree(false)}).Tree, func(path string, row *TreeRow) {
				inTree[path] += row.Self
			})
			expectSums(t, "in the tree", inTree, c.Expected)
		})
	}
}

// Whatever the format, all parts of a view and an export must tell one story.
func TestViewsOfRecordingsAgree(t *testing.T) {
	for _, pattern := range []string{"uftrace/sched*/data.tar.gz", "uftrace/threads-crash/data.tar.gz", "public/firefox-profiler/*.gz"} {
		for _, path := range profiletest.Corpus(t, pattern) {
			if info, err := os.Stat(path); err != nil || info.Size() > 100_000 {
				continue
			}
			t.Run(filepath.Base(path), func(t *testing.T) { checkAgreement(t, New(open(t, path))) })
		}
	}
}

func checkAgreement(t *testing.T, s *Session) {
	summary := s.Summary()
	request := ViewRequest{Selection: steps("collapse-runs search=a", "merge regex=^_"), Timeline: new(TimelineRequest), Activity: &ActivityRequest{Width: 50}}
	request.Range, request.Categories = []Number{Number(summary.Duration / 7), Number(summary.Duration)}, true
	request.Invert, request.Tree, request.Functions, request.Flame = true, &TreeRequest{Page: everyRow}, &FunctionsRequest{Page: everyRow}, new(Viewport)
	view := mustView(t, s, request)
	request.ThreadIndexes = view.Threads
	sums := map[string]float64{"export": mustView(t, New(mustProfile(t, s, request.Selection)), ViewRequest{Categories: true}).Total}
	for _, row := range view.Tree.Rows {
		sums["roots"] += row.Total
	}
	for _, row := range view.Functions.Rows {
		sums["functions"] += row.Self
	}
	for _, category := range view.Categories {
		sums["categories"] += category.Weight
	}
	for what, sum := range sums {
		if !(math.Abs(sum-view.Total) < 1e-3) {
			t.Errorf("%s sum up to %v, but the total is %v", what, sum, view.Total)
		}
	}
}
