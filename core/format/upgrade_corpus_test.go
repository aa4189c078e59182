package format_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/profile/profiletest"
)

// Old profiles give what Firefox Profiler makes of them, and that gives itself,
// also by way of a .jslb file.
func TestCorpusOfVersions(t *testing.T) {
	answers := profiletest.Corpus(t, "*/*.expected.json.gz")
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("the comparison needs Node")
	}
	check := func(t *testing.T, answer, source string, formats ...string) {
		data := profiletest.ReadFile(t, source)
		for _, name := range formats {
			p, err := openText(string(data))
			if err != nil {
				t.Fatal(err)
			}
			data = written(t, p, name)
		}
		actual := filepath.Join(t.TempDir(), "actual.json")
		if err := os.WriteFile(actual, data, 0o600); err != nil {
			t.Fatal(err)
		}
		tool := filepath.Join(answer, "../../../tools/same-profile.mjs")
		if out, err := exec.Command("node", tool, answer, actual).CombinedOutput(); err != nil || string(out) != "same\n" {
			t.Errorf("%s: %v\n%s", filepath.Base(source), err, out)
		}
	}
	for _, answer := range answers {
		t.Run(filepath.Base(answer), func(t *testing.T) {
			t.Parallel()
			check(t, answer, answer, "jslb", "firefox")
			if strings.HasPrefix(filepath.Base(answer), "v") {
				check(t, answer, strings.Replace(answer, ".expected", "", 1), "firefox")
			}
		})
	}
}
