package transform

import (
	"slices"

	"github.com/tracefold/tracefold/core/profile"
)

// Rewrite returns p after the steps. It must have the source's shared tables,
// and the stacks must hold all that its threads refer to. A sample that a step
// drops keeps its row, without a stack, since its time and CPU use still tell
// about its neighbours. The threads are changed in place, but none of their columns.
func (s *Stacks) Rewrite(p *profile.Profile) *profile.Profile {
	out, threads := *p, p.Threads
	out.Strings, out.Funcs = s.Profile.Strings, s.Profile.Funcs
	stackOf := s.rewriteTables(&out)
	moved := profile.LookUp(stackOf, profile.LookUp(s.Target, s.Row))

	// Calls survive as they do in a view of the same threads.
	before := Weights{Self: make([]float64, len(s.Prefix))}
	for _, t := range threads {
		if t.Calls.Len() > 0 {
			s.Weigh(&before, t, &t.Samples, Always())
		}
	}
	called := make([]int32, len(s.Row))
	if calls := s.Move(before).Calls; calls != nil {
		for stack, row := range s.Row {
			if called[stack] = none; row != none && calls[row] > 0 {
				called[stack] = stackOf[row]
			}
		}
	}

	for _, t := range threads {
		for _, samples := range t.SampleTables() {
			samples.Stack = profile.LookUp(moved, samples.Stack)
		}
		t.Markers.Cause = profile.LookUp(moved, t.Markers.Cause)
		if t.Calls.Stack = profile.LookUp(called, t.Calls.Stack); slices.Contains(t.Calls.Stack, none) {
			rows := make([]int32, 0, t.Calls.Len())
			for i, stack := range t.Calls.Stack {
				if stack != none {
					rows = append(rows, int32(i))
				}
			}
			t.Calls.Table().Pick(rows)
		}
	}
	return &out
}

// rewriteTables gives out a new stack table, and returns the stack of each row.
// A frame that has lost the caller whose category it had gets it as its own.
func (s *Stacks) rewriteTables(out *profile.Profile) []int32 {
	old := s.source.Profile
	out.Stacks = profile.StackTable{}
	out.Frames.Table().Clip()
	b := profile.NewBuilder(out)

	alive := make([]bool, len(s.Prefix))
	MarkStacks(alive, s.Target)
	markCallers(s.Prefix, alive)
	stackOf, subcategory := make([]int32, len(alive)), make([]int32, len(alive))
	for row, origin := range s.Origin {
		frame := old.Stacks.Frame[origin]
		inherits := old.Frames.Category[frame] == none
		if !inherits {
			subcategory[row] = max(0, old.Frames.Subcategory[frame])
		} else if caller := old.Stacks.Prefix[origin]; caller != none {
			subcategory[row] = subcategory[s.Row[caller]]
		}
		if stackOf[row] = none; !alive[row] {
			continue
		}
		prefix, own := int32(none), [2]int32{s.Category[row], subcategory[row]}
		callers := [2]int32{old.Meta.DefaultCategory(), 0}
		if parent := s.Prefix[row]; parent != none {
			prefix, callers = stackOf[parent], [2]int32{s.Category[parent], subcategory[parent]}
		}
		if renamed := s.Renamed(int32(row)); renamed || (inherits && own != callers) {
			changed := old.Frames.Row(frame)
			if renamed {
				changed = profile.FrameOf(s.Func[row])
			}
			changed.Category, changed.Subcategory = own[0], own[1]
			frame = b.Frame(changed)
		}
		stackOf[row] = b.Stack(prefix, frame)
	}
	return stackOf
}

// KeepTimes empties the stacks of a thread's samples outside some times, and
// drops the calls that are. The thread is changed, but none of its columns.
func KeepTimes(t *profile.Thread, times Times) {
	for _, samples := range t.SampleTables() {
		if t.Lasting(samples) {
			cutSamples(samples, times)
			continue
		}
		stacks := slices.Repeat([]int32{none}, samples.Len())
		times.Pieces(samples, false, func(piece Piece) { copy(stacks[piece.From:], samples.Stack[piece.From:piece.To]) })
		samples.Stack = stacks
	}
	var rows profile.Growing[int32]
	times.Calls(&t.Calls, func(from, to int) {
		for row := from; row < to; row++ {
			rows.Add(int32(row))
		}
	})
	t.Calls.Table().Pick(rows.Take())
}

// cutSamples puts a sample with no stack in each gap, so that every sample
// still lasts until the next.
func cutSamples(samples *profile.Samples, times Times) {
	var rows, stacks profile.Growing[int32]
	var starts, weights profile.Growing[float64]
	add := func(row int, stack int32, start, weight float64) {
		rows.Add(int32(row))
		stacks.Add(stack)
		starts.Add(start)
		weights.Add(weight)
	}
	for i, span := range times {
		last := none
		times[i:i+1].Pieces(samples, true, func(piece Piece) {
			if last = piece.To - 1; piece.IsCut {
				add(last, samples.Stack[last], piece.Cut.Start, profile.RoundTime(piece.Cut.End-piece.Cut.Start))
				return
			}
			for row := piece.From; row < piece.To; row++ {
				add(row, samples.Stack[row], samples.Time[row], samples.Weight[row])
			}
		})
		if last != none {
			add(last, none, min(span.End, samples.Time[last]+samples.Weight[last]), 0)
		}
	}
	samples.Time, samples.Stack, samples.Weight = nil, nil, nil
	samples.Table("").Pick(rows.Take())
	samples.Time, samples.Stack, samples.Weight = starts.Take(), stacks.Take(), weights.Take()
}
