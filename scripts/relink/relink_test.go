//go:build !js

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func output(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	text, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, text)
	}
	return string(text)
}

func TestRelinkedProgramDoesAsNativeOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "program.wasm")
	build := exec.Command("go", "build", "-o", path, "./testdata/program")
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	output(t, build)
	linked, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	relinked := relink(linked, false)
	if err := os.WriteFile(path, relinked, 0o600); err != nil {
		t.Fatal(err)
	}
	root := strings.TrimSpace(output(t, exec.Command("go", "env", "GOROOT")))
	run := exec.Command("node", filepath.Join(root, "lib/wasm/wasm_exec_node.js"), path)
	run.Env = []string{} // Go's wasm has room for only a small one
	if got, want := output(t, run), output(t, exec.Command("go", "run", "./testdata/program")); got != want {
		t.Errorf("the relinked program printed\n%s\nwant\n%s", got, want)
	}

	// A new Go whose functions have another shape would lose the speed in silence.
	before, after := parseModule(linked).bodies, parseModule(relinked).bodies
	unchanged := 0
	for i := range before {
		if bytes.Equal(before[i], after[i]) {
			unchanged++
		}
	}
	if unchanged > len(before)/10 {
		t.Errorf("%d of %d functions have a shape that relink does not know", unchanged, len(before))
	}
}
