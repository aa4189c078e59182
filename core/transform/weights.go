package transform

import "github.com/tracefold/tracefold/core/profile"

// Weights holds figures by row.
type Weights struct {
	// Self is the weight of the samples that end at a row.
	Self []float64
	// Calls is nil unless there are traced threads.
	Calls []float64
}

// Weigh adds a thread's samples in some times to w, by the rows that they
// began at, and its calls too if it is those samples that it traced.
func (s *Stacks) Weigh(w *Weights, t *profile.Thread, samples *profile.Samples, times Times) {
	lasting := t.Lasting(samples)
	times.Pieces(samples, lasting, func(piece Piece) {
		stacks := samples.Stack[piece.From:piece.To]
		switch {
		case piece.IsCut:
			addWeights(w.Self, s.Row, stacks, []float64{piece.Cut.End - piece.Cut.Start})
		case len(samples.Weight) == 0:
			addOnes(w.Self, s.Row, stacks)
		default:
			addWeights(w.Self, s.Row, stacks, samples.Weight[piece.From:])
		}
	})
	if samples == &t.Samples && t.Calls.Len() > 0 {
		if w.Calls == nil {
			w.Calls = make([]float64, len(w.Self))
		}
		times.Calls(&t.Calls, func(from, to int) { addOnes(w.Calls, s.Row, t.Calls.Stack[from:to]) })
	}
}

//go:noinline
func addOnes(sums []float64, rows, stacks []int32) {
	for _, stack := range stacks {
		if stack != none {
			sums[rows[stack]]++
		}
	}
}

//go:noinline
func addWeights(sums []float64, rows, stacks []int32, weights []float64) {
	for i, stack := range stacks {
		if stack != none {
			sums[rows[stack]] += weights[i]
		}
	}
}

// Move returns the weights where the steps have put them. Samples move to
// their targets. Calls never move: they count while their frame survives.
func (s *Stacks) Move(w Weights) Weights {
	moved := Weights{Self: make([]float64, len(w.Self))}
	for row, target := range s.Target {
		if target != none {
			moved.Self[target] += w.Self[row]
		}
	}
	if w.Calls == nil {
		return moved
	}
	survives := make([]bool, len(w.Calls))
	for row, target := range s.Target {
		survives[row] = moved.Self[row] != 0 || (target == int32(row) && w.Calls[row] != 0)
	}
	markCallers(s.Prefix, survives)
	moved.Calls = make([]float64, len(w.Calls))
	for row, calls := range w.Calls {
		if survives[row] && !s.Renamed(int32(row)) {
			moved.Calls[row] = calls
		}
	}
	return moved
}

// MarkStacks marks the stacks in a column.
func MarkStacks(used []bool, stacks []int32) {
	for from := 0; from < len(stacks); from += maxPiece {
		markPiece(used, stacks[from:min(from+maxPiece, len(stacks))])
	}
}

//go:noinline
func markPiece(used []bool, stacks []int32) {
	for _, stack := range stacks {
		if stack != none {
			used[stack] = true
		}
	}
}
