package query

import (
	"os"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/profile/profiletest"
	"github.com/tracefold/tracefold/core/transform"
)

// A picture in the manual is a table row of a step and of stacks before and
// after it: | `step` | `a b`<br>`a c` | `a`<br>dropped |.
func TestPicturesInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/transforms.md")
	if err != nil {
		t.Fatal(err)
	}
	shown := map[string]bool{}
	for line := range strings.Lines(string(manual)) {
		cells := strings.Split(strings.ReplaceAll(line, "`", ""), " | ")
		if len(cells) != 4 || !strings.Contains(cells[1], "<br>") {
			continue
		}
		text, within, _ := strings.Cut(strings.TrimPrefix(cells[0], "| "), " within ")
		sel := Selection{Transforms: []transform.Step{{Text: text, Within: within}}}
		p := mustProfile(t, New(profiletest.FromStacks(strings.Split(cells[1], "<br>")...)), sel)
		var after []string
		for _, stack := range p.Threads[0].Samples.Stack {
			if stack == none {
				after = append(after, "dropped")
			} else {
				after = append(after, strings.ReplaceAll(profiletest.Path(p, stack), ";", " "))
			}
		}
		expect(t, text, strings.Join(after, "<br>"), cells[2])
		shown[strings.Fields(text)[0]] = true
	}
	for _, op := range transform.Operations() {
		expect(t, "a picture of "+op, shown[op], true)
	}
}
