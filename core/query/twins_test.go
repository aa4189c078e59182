package query

import (
	"fmt"
	"testing"

	"github.com/tracefold/tracefold/core/profile"
)

func TestTwinThreadsCountTheirTimeOnce(t *testing.T) {
	// The task runs from 0 to 5 ms, and the samples cover 2 to 8 ms.
	p := traced("task x ) y ) )")
	b, twin := profile.NewBuilder(p), profile.NewThread("main (JavaScript)", "1", "1-js")
	stack := func(name string) int32 {
		return b.Stack(none, b.Frame(b.Label(name)))
	}
	twin.Samples = profile.Samples{
		Time: []float64{2, 4}, Stack: []int32{stack("js"), stack("wait")}, Weight: []float64{2, 4}, WeightType: profile.WeightTime,
	}
	p.Threads = append(p.Threads, twin)
	categorize(p, "Idle", profile.IdleColor, "wait")
	profile.MarkTwins(p.Threads[0], twin)
	for _, test := range []struct {
		sel  Selection
		want string
	}{
		{Selection{}, "8 3 1"},
		{Selection{HideIdle: true}, "5 0 1"},
		{Selection{Threads: []string{"1-js"}}, "6 4 0"},
		{steps("drop-samples func=task"), "6 4 0"},
		{Selection{Range: []Number{0, 2}}, "2 0 0"},
	} {
		view := mustView(t, New(p), ViewRequest{Selection: test.sel, Categories: true})
		expect(t, "total, idle and notices", fmt.Sprint(view.Total, view.Idle, len(view.Notices)), test.want)
	}
	expect(t, "functions", functions(t, New(p), Selection{}), "js 2/2×0, task 3/5×1, wait 4/4×0, x 1/1×1, y 1/1×1")
}
