package sampled

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/profile"
)

// Sample is one overflow of a Linux performance counter.
type Sample struct {
	// Time is in nanoseconds. Period is the number of events that the sample
	// stands for, or negative if the file does not say.
	Time, Period int64
	// Thread and Event index the lists of a Recording.
	Thread, Event, Stack int32
}

// Recording holds the samples of several events, whose weights do not add up.
type Recording struct {
	Threads []*profile.Thread
	Events  []string
	Samples profile.Growing[Sample]
	// Ordered is set if Events is in the order in which the user asked for them.
	Ordered bool
	// Untimed is set if the samples have no times.
	Untimed bool
}

// countKind is the weight that counts the samples of the usual event.
const countKind = "samples"

// Finish gives p the threads that have samples of one event. As in perf report,
// that is the first event unless another is wanted, and periods are the weights.
func (r *Recording) Finish(p *profile.Profile, wanted string) error {
	samples := r.Samples.Take()
	counts := make([]int, len(r.Events))
	for i := range samples {
		counts[samples[i].Event]++
	}
	var kinds []string
	var events []int32
	for i, name := range r.Events {
		if counts[i] > 0 {
			kinds, events = append(kinds, cmp.Or(name, countKind)), append(events, int32(i))
		}
	}
	if kinds == nil {
		return fault.New(fault.Empty, "the recording has no samples")
	}
	usual := 0
	if !r.Ordered {
		usual = max(0, slices.IndexFunc(kinds, func(name string) bool { return isClock(name) || strings.HasSuffix(bareEvent(name), "cycles") }))
	}
	if !slices.Contains(kinds, countKind) {
		kinds = append(kinds, countKind)
	}
	chosen, err := ChooseWeight(p, kinds, usual, fullEvent(kinds, wanted))
	if err != nil {
		return err
	}
	counting := chosen == len(events)
	if counting {
		chosen = usual
	}
	if len(events) > 1 && kinds[chosen] != fullEvent(kinds, wanted) {
		p.Notices = append(p.Notices, fmt.Sprintf("Only the event %s is shown. Choose another as the weight to see it: %s.",
			kinds[chosen], strings.Join(slices.Concat(kinds[:chosen], kinds[chosen+1:len(events)]), ", ")))
	}
	r.fill(p, samples, events[chosen], counting)
	return nil
}

func (r *Recording) fill(p *profile.Profile, samples []Sample, event int32, counting bool) {
	// Time 0 is the same whichever event is shown.
	start, sizes := int64(math.MaxInt64), make([]int, len(r.Threads))
	for i := range samples {
		s := &samples[i]
		if start = min(start, s.Time); s.Event == event {
			sizes[s.Thread]++
			counting = counting || s.Period < 0
		}
	}
	unit := UnitNamed("")
	if !counting && isClock(r.Events[event]) {
		unit = UnitNamed("nanoseconds")
	}
	for i, size := range sizes {
		if t := r.Threads[i]; size > 0 {
			t.Samples = profile.Samples{Time: make([]float64, 0, size), Stack: make([]int32, 0, size), WeightType: unit.Type}
			if !counting {
				t.Samples.Weight = make([]float64, 0, size)
			}
			p.Threads = append(p.Threads, t)
		}
	}
	for i := range samples {
		s := &samples[i]
		if s.Event != event {
			continue
		}
		table, time := &r.Threads[s.Thread].Samples, float64(s.Time-start)/1e6
		if r.Untimed {
			time = float64(i)
		}
		table.Time, table.Stack = append(table.Time, time), append(table.Stack, s.Stack)
		if !counting {
			table.Weight = append(table.Weight, unit.Convert(float64(s.Period)))
		}
	}
	for _, t := range p.Threads {
		t.Samples.Table("").SortBy(t.Samples.Time)
	}
	p.Meta.Interval = UsualGap(slices.MaxFunc(p.Threads, func(a, b *profile.Thread) int { return a.Samples.Len() - b.Samples.Len() }).Samples.Time)
}

// UsualGap estimates the sampling interval, which the files do not state.
func UsualGap(times []float64) float64 {
	var gaps []float64
	for i := 1; i < len(times); i += 1 + len(times)/1000 {
		if gap := profile.RoundTime(times[i] - times[i-1]); gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	if gaps == nil {
		return 1
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

// bareEvent removes the modifiers from "cycles:u" or "cpu-clock/freq=99/", and
// the unit from "cpu_core/cycles/".
func bareEvent(name string) string {
	if unit, terms, found := strings.Cut(name, "/"); found {
		first, _, _ := strings.Cut(strings.ReplaceAll(terms, ",", "/"), "/")
		if name = unit; first != "" && !strings.Contains(first, "=") && strings.HasPrefix(unit, "cpu") && unit != "cpu-clock" {
			name = first
		}
	}
	if colon := strings.LastIndexByte(name, ':'); colon >= 0 && strings.Trim(name[colon+1:], "ukhIGHpPSDWe") == "" {
		return name[:colon]
	}
	return name
}

// isClock reports whether an event's periods are nanoseconds.
func isClock(name string) bool {
	name = bareEvent(name)
	return name == "cpu-clock" || name == "task-clock" || name == "offcpu-time"
}

// fullEvent returns the one kind that wanted is the bare name of, or else wanted.
func fullEvent(kinds []string, wanted string) string {
	matches := slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool { return bareEvent(kind) != wanted })
	if len(matches) == 1 && wanted != "" {
		return matches[0]
	}
	return wanted
}
