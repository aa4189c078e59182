package format_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/format"
	"github.com/tracefold/tracefold/core/format/processed"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

// TestSameAsFirefoxProfiler holds our processing to the corpus's reference answers.
func TestSameAsFirefoxProfiler(t *testing.T) {
	for _, expected := range profiletest.Corpus(t, "gecko/*.expected.json.gz") {
		if !strings.HasPrefix(filepath.Base(expected), "v") {
			t.Run(filepath.Base(expected), func(t *testing.T) {
				raw := strings.Replace(expected, ".expected", "", 1)
				checkSame(t, raw, withRightExtensions(t, profiletest.ReadFile(t, expected)))
			})
		}
	}
}

// checkSame converts a corpus file and compares it by the corpus's own tool.
func checkSame(t *testing.T, path string, expected []byte) {
	t.Helper()
	p, _, err := format.Open([]input.File{input.FromBytes("profile", profiletest.ReadFile(t, path))}, input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var actual bytes.Buffer
	if err := processed.Write(&actual, p); err != nil {
		t.Fatal(err)
	}
	arguments := []string{filepath.Join(filepath.Dir(path), "../../tools/same-profile.mjs")}
	for _, text := range [][]byte{expected, actual.Bytes()} {
		file := filepath.Join(t.TempDir(), "profile.json")
		if err := os.WriteFile(file, text, 0o600); err != nil {
			t.Fatal(err)
		}
		arguments = append(arguments, file)
	}
	if verdict, err := exec.Command("node", arguments...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, verdict)
	}
}

// withRightExtensions corrects one fault of the references. Firefox Profiler
// finds a script's extension by the origin of its URL. Outside Firefox, the
// origin of every moz-extension: URL is "null", so the references give all such
// scripts to the first extension in the list.
func withRightExtensions(t *testing.T, reference []byte) []byte {
	t.Helper()
	var root map[string]any
	decoder := json.NewDecoder(bytes.NewReader(reference))
	if err := decoder.Decode(&root); err != nil {
		t.Fatal(err)
	}
	table := func(parent any, name string) map[string]any {
		found, _ := parent.(map[string]any)[name].(map[string]any)
		return found
	}
	column := func(table map[string]any, name string) []any {
		found, _ := table[name].([]any)
		return found
	}
	shared, extensions := table(root, "shared"), table(root["meta"], "extensions")
	funcs, resources, texts := table(shared, "funcTable"), table(shared, "resourceTable"), column(shared, "stringArray")
	for fn, source := range column(funcs, "source") {
		if source == nil {
			continue
		}
		file := texts[int(column(table(shared, "sources"), "filename")[int(source.(float64))].(float64))].(string)
		owner := slices.IndexFunc(column(extensions, "baseURL"), func(base any) bool { return strings.HasPrefix(file, base.(string)) })
		if owner < 0 {
			continue
		}
		column(funcs, "resource")[fn] = len(column(resources, "name"))
		for name, cell := range map[string]any{"name": len(texts), "host": len(texts) + 1, "type": 2} {
			resources[name] = append(column(resources, name), cell)
		}
		resources["length"] = len(column(resources, "name"))
		id := column(extensions, "id")[owner]
		texts = append(texts, fmt.Sprintf("Extension %q (ID: %s)", column(extensions, "name")[owner], id), id)
	}
	shared["stringArray"] = texts
	corrected, err := json.Marshal(root)
	if err != nil {
		t.Fatal(err)
	}
	return corrected
}
