package calls

import (
	"math"

	"github.com/tracefold/tracefold/core/profile"
)

// Coarsen returns p with at most one sample for each stack in each slot of
// resolutionMs. Every stack keeps its total weight, and no sample moves by
// more than a slot. Calls and markers stay as they are, and so does p.
func Coarsen(p *profile.Profile, resolutionMs float64) *profile.Profile {
	if !(resolutionMs > 0) {
		return p
	}
	coarse := *p
	coarse.Threads = make([]*profile.Thread, len(p.Threads))
	j := joiner{totals: make([]stackTotal, p.Stacks.Len()+1)}
	for i, thread := range p.Threads {
		joined := *thread
		joined.Samples, joined.Calls.Joined = j.join(thread.Samples, resolutionMs), true
		coarse.Threads[i] = &joined
	}
	return &coarse
}

// joiner keeps the last sample of each stack in a slot. So the slot's last
// sample, which alone may reach far beyond it, stays last.
type joiner struct {
	totals []stackTotal // by stack plus 1; zero between slots

	rows           profile.Growing[int32]
	times, weights profile.Growing[float64]
}

type stackTotal struct {
	weight  float64
	lastRow int
}

func (j *joiner) join(samples profile.Samples, resolutionMs float64) profile.Samples {
	for start, end := 0, 0; start < samples.Len(); start = end {
		slot := math.Floor(samples.Time[start] / resolutionMs)
		for end++; end < samples.Len() && math.Floor(samples.Time[end]/resolutionMs) == slot; {
			end++
		}
		j.joinSlot(&samples, start, end)
	}
	rows, cpu := j.rows.Take(), samples.CPUDelta
	samples.Time, samples.Weight, samples.CPUDelta = nil, nil, nil
	samples.Table("samples").Pick(rows)
	samples.Time, samples.Weight, samples.CPUDelta = j.times.Take(), j.weights.Take(), sumUpTo(cpu, rows)
	return samples
}

func (j *joiner) joinSlot(samples *profile.Samples, start, end int) {
	for row := start; row < end; row++ {
		total := &j.totals[samples.Stack[row]+1]
		total.weight += samples.WeightAt(row)
		total.lastRow = row
	}
	next := samples.Time[start]
	for row := start; row < end; row++ {
		total := &j.totals[samples.Stack[row]+1]
		if total.lastRow != row {
			continue
		}
		time := samples.Time[row]
		if samples.WeightType == profile.WeightTime {
			// Durations are laid end to end, as they were.
			time = max(samples.Time[start], min(profile.RoundTime(next), samples.Time[end-1]))
			next += max(total.weight, 0)
			// Take off the noise of the sum, but no true fraction of a nanosecond.
			if rounded := profile.RoundTime(total.weight); math.Abs(rounded-total.weight) < 1e-10 {
				total.weight = rounded
			}
		}
		j.rows.Add(int32(row))
		j.times.Add(time)
		j.weights.Add(total.weight)
		*total = stackTotal{}
	}
}

// sumUpTo gives each kept row the deltas since the kept row before it.
func sumUpTo(deltas []float64, rows []int32) []float64 {
	if len(deltas) == 0 {
		return nil
	}
	sums, next := make([]float64, len(rows)), int32(0)
	for i, row := range rows {
		for sums[i] = deltas[row]; next < row; next++ {
			if !math.IsNaN(deltas[next]) {
				sums[i] += deltas[next]
			}
		}
		next++
	}
	return sums
}
