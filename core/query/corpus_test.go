package query

import (
	"encoding/json"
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
