package sampled

import (
	"slices"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/profile"
)

// Track is a table of samples that a writer exports, with its thread.
type Track struct {
	Thread *profile.Thread
	*profile.Samples
}

// Tracks returns the samples of the threads that have any. In a profile with no
// samples at all, a table of allocations takes their place.
func Tracks(p *profile.Profile) (tracks []Track) {
	for kind := range len(new(profile.Thread).SampleTables()) {
		for _, t := range p.Threads {
			if table := t.SampleTables()[kind]; slices.ContainsFunc(table.Stack, func(stack int32) bool { return stack != profile.None }) {
				tracks = append(tracks, Track{t, table})
			}
		}
		if tracks != nil {
			break
		}
	}
	return tracks
}

// Units returns the distinct weight types of the tracks, in order of appearance.
func Units(tracks []Track) (units []string) {
	for _, track := range tracks {
		if !slices.Contains(units, track.WeightType) {
			units = append(units, track.WeightType)
		}
	}
	return units
}

// Total is the weight of all the samples that have one stack.
type Total struct {
	Stack  int32
	Weight float64
}

// Totals returns for each track the stacks that have any weight.
func Totals(p *profile.Profile, tracks []Track) [][]Total {
	all := make([][]Total, len(tracks))
	places := make([]int32, p.Stacks.Len()) // in the current track's list, plus 1
	for t, track := range tracks {
		var totals []Total
		for i, stack := range track.Stack {
			if stack == profile.None {
				continue
			}
			if places[stack] == 0 {
				totals = profile.Push(totals, Total{Stack: stack})
				places[stack] = int32(len(totals))
			}
			totals[places[stack]-1].Weight += track.WeightAt(i)
		}
		for _, total := range totals {
			places[total.Stack] = 0
		}
		all[t] = slices.DeleteFunc(totals, func(total Total) bool { return total.Weight == 0 })
	}
	return all
}

// Depths returns the number of frames in each stack.
func Depths(stacks *profile.StackTable) []int32 {
	depths := make([]int32, stacks.Len())
	for i, prefix := range stacks.Prefix {
		if depths[i] = 1; prefix != profile.None {
			depths[i] += depths[prefix]
		}
	}
	return depths
}

// maxSpelledOut limits the frames in a file that repeats each stack in full,
// whose size is the square of a deep recursion's. docs/formats.md states it.
const maxSpelledOut = 1_000_000_000

// CheckSpelledOut refuses to write so many frames.
func CheckSpelledOut(frames int64) error {
	if frames > maxSpelledOut {
		return fault.New(fault.Limit, "this format spells out each stack, which would take %d frames, and the limit is %d; "+
			"shorten the stacks with a transform such as collapse-recursion, or choose the firefox format", frames, maxSpelledOut)
	}
	return nil
}
