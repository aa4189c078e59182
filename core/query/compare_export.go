package query

import (
	"github.com/tracefold/tracefold/core/edit"
	"github.com/tracefold/tracefold/core/profile"
)

// Profile returns the comparison as a profile of three threads: Before, After
// and Change, in which the earlier weights are negative. That is how Firefox
// Profiler shows its own comparisons. With Shares, the earlier side is scaled
// to the later one's total. Time in it means nothing.
func (d *Diff) Profile(options CompareOptions) *profile.Profile {
	shares := options.Shares
	options.Shares = false
	j := d.join(&options)
	before, after := j.sides[0].Self, j.sides[1].Self
	if shares && j.before.Totals.Total != 0 {
		before = scaled(before, j.after.Totals.Total/j.before.Totals.Total)
	}

	p := *j.stacks.Profile
	p.Meta.Product, p.Meta.Interval = "Comparison", j.after.Interval
	p.Meta.Extra.Set("initialVisibleThreads", []byte("[0,1,2]"))
	p.Meta.Extra.Set("initialSelectedThreads", []byte("[2]"))
	p.Meta.Extra.SetBool("keepProfileThreadOrder", true)
	if d.unit == profile.Ticks {
		p.Meta.SetTicks()
	}
	for i, name := range []string{"Before", "After", "Change"} {
		id := string(rune('1' + i))
		t := profile.NewThread(name, id, id)
		if t.Samples.WeightType = d.unit; d.unit == unitMs || d.unit == profile.Ticks {
			t.Samples.WeightType = profile.WeightTime
		}
		t.ProcessName, p.Threads = name, append(p.Threads, t)
	}
	add := func(thread, stack int, weight float64) {
		if samples := &p.Threads[thread].Samples; weight != 0 {
			samples.Time = append(samples.Time, profile.RoundTime(float64(samples.Len())*p.Meta.Interval))
			samples.Stack, samples.Weight = append(samples.Stack, int32(stack)), append(samples.Weight, weight)
		}
	}
	for stack := range after {
		was, is := j.round(before[stack]), j.round(after[stack])
		add(0, stack, was)
		add(1, stack, is)
		add(2, stack, j.round(is-was))
	}
	return edit.Compact(&p)
}
