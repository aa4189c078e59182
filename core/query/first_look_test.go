package query

import (
	"fmt"
	"testing"

	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

func TestRecordedLeavesOutEarlyMarkersButNoSample(t *testing.T) {
	for _, c := range []struct {
		start, end float64
		want       string
	}{{99, 110, "[79 90]"}, {101, 101.5, "[80 83]"}, {0, 200, "[]"}, {0, 0, "[]"}} {
		p := profiletest.FromStacks("a", "a", "a")
		p.Threads[0].Samples.Time = []float64{100, 101, 102}
		profiletest.AddMarkers(p, p.Threads[0], "early 20..101")
		p.Meta.Extra.SetFloat("profilingStartTime", c.start)
		p.Meta.Extra.SetFloat("profilingEndTime", c.end)
		expect(t, fmt.Sprint(c.start, c.end), fmt.Sprint(mustView(t, New(p), ViewRequest{}).Recorded), c.want)
	}
}

func TestHeaviestPathAvoidsIdle(t *testing.T) {
	p := profiletest.FromStacks("main wait poll", "main wait poll", "main work hash")
	p.Frames.Category[1] = p.Meta.Category("Idle", profile.IdleColor)

	var names []string
	for _, row := range mustView(t, New(p), ViewRequest{TreeParts: TreeParts{Tree: &TreeRequest{ExpandHeaviest: true}}}).Tree.Rows {
		names = append(names, row.Name)
	}
	expect(t, "rows", fmt.Sprint(names), "[main wait work hash]")
}
