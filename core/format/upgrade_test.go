package format_test

import (
	"bytes"
	"strconv"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/format"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

// An upgradeCase is an input from just before a version, and a part of its result.
type upgradeCase struct {
	name    string
	version int
	// These are members to put in place of those of a plain profile.
	meta, top, thread string
	// path is "markers" or "stacks" for those of the last thread, or a path into the processed JSON.
	path, want string
	// byShape marks a change that goes by the shape of the input, whatever its version.
	byShape bool
}

func openText(text string) (*profile.Profile, error) {
	p, _, err := format.Open([]input.File{input.FromBytes("p", []byte(text))}, input.Options{})
	return p, err
}

func written(t *testing.T, p *profile.Profile, name string) []byte {
	t.Helper()
	var out bytes.Buffer
	write, err := format.Writer(name)
	if err == nil {
		err = write(&out, p)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func (c *upgradeCase) result(t *testing.T, text string) string {
	p, err := openText(text)
	if err != nil {
		return "error: " + err.Error()
	}
	thread := p.Threads[len(p.Threads)-1]
	switch c.path {
	case "markers":
		return strings.Join(profiletest.Resolved(t, p, thread), "\n")
	case "stacks":
		var stacks []string
		for _, stack := range thread.Samples.Stack {
			stacks = append(stacks, profiletest.Frames(p, stack))
		}
		return strings.Join(stacks, "\n")
	}
	return profiletest.At(t, written(t, p, "firefox"), c.path)
}

// checkUpgrades also checks that no change is made to input that has had it.
func checkUpgrades(t *testing.T, cases []upgradeCase, build func(c *upgradeCase, version int) string) {
	for _, c := range cases {
		t.Run(strconv.Itoa(c.version)+" "+c.name, func(t *testing.T) {
			if got := c.result(t, build(&c, c.version-1)); got != c.want {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
			if got := c.result(t, build(&c, c.version)); (got == c.want) != c.byShape {
				t.Errorf("input of version %d gives\n%s", c.version, got)
			}
		})
	}
}

const twoCategories = `"categories":[{"name":"Other","color":"grey","subcategories":["Other"]},` +
	`{"name":"JavaScript","color":"yellow","subcategories":["Other"]}]`
