package v8

import (
	"cmp"
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/sampled"
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

func malformed(format string, args ...any) error { return fault.New(fault.Malformed, format, args...) }

// defaultInterval is V8's own, in microseconds.
const defaultInterval = 1000

// Samples returns the samples of a CPU profile in time order, with Time and
// Weight in microseconds. Each lasts until the next, as in Chrome's DevTools.
// If the recording has a flaw, the error names the first, and the samples are
// those that can be made all the same.
func (r *Recording) Samples() (profile.Samples, error) {
	t := r.tree()
	start := r.Start
	if math.IsNaN(start) {
		start = 0
	}
	if len(r.ids) == 0 && len(r.deltas) == 0 {
		return r.hits(t, start), t.flaw
	}
	times := r.times
	if len(times) == 0 {
		// The sum includes negative deltas, or every later sample would drift.
		times = make([]float64, len(r.deltas))
		for i, delta := range r.deltas {
			start += delta
			times[i] = start
		}
	}
	n := min(len(times), len(r.ids))
	if n < len(r.ids) || len(r.deltas) > n {
		t.flaw = cmp.Or(t.flaw, malformed("there are %d samples, but %d times", len(r.ids), len(times)))
	}
	if i := slices.IndexFunc(times[:n], func(time float64) bool { return !(math.Abs(time) < 1<<63) }); i >= 0 {
		t.flaw, n = cmp.Or(t.flaw, malformed("sample %d has no time", i)), i
	}
	samples := profile.Samples{Time: times[:n], Stack: make([]int32, n), WeightType: profile.WeightTime}
	for i, cell := range r.ids[:n] {
		id, whole := jsonscan.Index(cell)
		if row := t.rows.Find(id, 0); whole && row != profile.None {
			samples.Stack[i] = t.stacks[row]
		} else if samples.Stack[i] = profile.None; t.flaw == nil {
			t.flaw = malformed("samples[%d] is %v, but there is no such node", i, cell)
		}
	}
	samples.Table("").SortBy(samples.Time)
	samples.Weight = Durations(samples.Time, defaultInterval)
	if n > 0 && r.End >= samples.Time[n-1] {
		samples.Weight[n-1] = min(samples.Weight[n-1], r.End-samples.Time[n-1])
	}
	return samples, t.flaw
}

// Durations returns the distance from each of some ascending times to the
// next. The last gets the mean, or alone if it is the only one.
func Durations(times []float64, alone float64) []float64 {
	durations := make([]float64, len(times))
	last := len(times) - 1
	for i := range last {
		durations[i] = times[i+1] - times[i]
	}
	if last > 0 {
		durations[last] = (times[last] - times[0]) / float64(last)
	} else if last == 0 {
		durations[last] = alone
	}
	return durations
}

// maxHits limits the samples that a profile without any can ask for.
const maxHits = 1 << 24

// hits spreads the hit counts of a profile that lists no samples over its length.
func (r *Recording) hits(t *tree, start float64) profile.Samples {
	samples := profile.Samples{WeightType: profile.WeightTime}
	for row, n := range r.nodes {
		if n.self > float64(maxHits-len(samples.Stack)) {
			t.flaw = fault.New(fault.Limit, "the profile lists no samples, and its hit counts add up to more than the limit of %d", maxHits)
			break
		}
		for hit := 1.0; hit <= n.self; hit++ {
			samples.Stack = profile.Push(samples.Stack, t.stacks[row])
		}
	}
	interval := (r.End - start) / float64(len(samples.Stack))
	if r.inSeconds() {
		interval *= 1e6
	}
	if !(interval > 0 && interval < 1<<63 && math.Abs(start) < 1<<63) {
		start, interval = 0, defaultInterval
	}
	samples.Weight = slices.Repeat([]float64{interval}, len(samples.Stack))
	for i := range samples.Stack {
		samples.Time = profile.Push(samples.Time, start+float64(i)*interval)
	}
	return samples
}

// inSeconds reports whether Start and End are seconds, as they are in the old
// profiles that nest their nodes.
func (r *Recording) inSeconds() bool { return len(r.nodes) > 1 && r.nodes[1].parent != profile.None }

// Allocations returns one sample for each node of a heap profile that holds
// memory. The profile has no times, so they are a millisecond apart.
func (r *Recording) Allocations() (profile.Samples, error) {
	t, samples := r.tree(), profile.Samples{WeightType: profile.WeightBytes}
	for row, n := range r.nodes {
		if n.self > 0 {
			samples.Time = profile.Push(samples.Time, float64(len(samples.Time)))
			samples.Stack, samples.Weight = profile.Push(samples.Stack, t.stacks[row]), profile.Push(samples.Weight, n.self)
		}
	}
	return samples, t.flaw
}

// The kinds of weight that timed samples offer.
const (
	ByTime  = "time"
	ByCount = "samples"
)

// Choose lists the two kinds of weight in p, and returns the one to use.
func Choose(p *profile.Profile, wanted, usual string) (string, error) {
	kinds := []string{ByTime, ByCount}
	chosen, err := sampled.ChooseWeight(p, kinds, slices.Index(kinds, usual), wanted)
	return kinds[chosen], err
}

// Convert changes what Samples returned to milliseconds since base, weighted by
// ByTime or ByCount.
func Convert(samples *profile.Samples, base float64, weight string) {
	for i, time := range samples.Time {
		samples.Time[i], samples.Weight[i] = profile.RoundTime((time-base)/1000), profile.RoundTime(samples.Weight[i]/1000)
	}
	if weight == ByCount {
		samples.Weight, samples.WeightType = nil, profile.WeightSamples
	}
}
