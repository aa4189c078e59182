package calls

import "github.com/tracefold/tracefold/core/profile"

// A Step is the entry of a frame or, if Frame is None, an exit.
type Step struct {
	Ticks int64
	Frame int32
}

// Take is Enter or Exit for each step, and faster after Reserve.
func (t *Thread) Take(steps []Step) {
	for len(steps) > 0 {
		if steps = steps[t.takeUsual(steps):]; len(steps) == 0 {
			return
		}
		if step := steps[0]; step.Frame == profile.None {
			t.Exit(step.Ticks)
		} else {
			t.Enter(step.Frame, step.Ticks)
		}
		steps = steps[1:]
	}
}

// takeUsual stops at the first step that needs more than a few stores, and
// returns how many it took. It calls nothing, so its variables stay in registers.
func (t *Thread) takeUsual(steps []Step) (n int) {
	sample, call, depth := len(t.times), len(t.calls.Stack), len(t.open)
	room := min(len(steps), cap(t.times)-sample, cap(t.stacks)-sample)
	callRoom := min(cap(t.calls.Stack), cap(t.calls.Start), cap(t.calls.End))
	times, stacks, open := t.times[sample:sample+room], t.stacks[sample:sample+room], t.open[:cap(t.open)]
	callStacks, starts, ends := t.calls.Stack[:callRoom], t.calls.Start[:callRoom], t.calls.End[:callRoom]
	now, stack, recent := t.now, t.stack, &t.trace.recent
	for ; n < room; n++ {
		ticks, frame := steps[n].Ticks, steps[n].Frame
		if ticks <= now {
			break
		}
		if frame == profile.None {
			if depth < 2 || open[depth-1].call == profile.None {
				break
			}
			depth--
			ends[open[depth].call], stack = pack(ticks), open[depth-1].stack
		} else {
			entry := recent[recentPlace(stack, frame)].find(stack, frame)
			if entry == 0 || call == callRoom || depth == len(open) {
				break
			}
			stack = entry - 1
			open[depth] = openFrame{frame, stack, int32(call)}
			callStacks[call], starts[call] = stack, pack(ticks)
			depth++
			call++
		}
		times[n], stacks[n], now = pack(ticks), stack, ticks
	}
	t.now, t.stack, t.open = now, stack, t.open[:depth]
	t.times, t.stacks = t.times[:sample+n], t.stacks[:sample+n]
	t.calls.Stack, t.calls.Start, t.calls.End = t.calls.Stack[:call], t.calls.Start[:call], t.calls.End[:call]
	return n
}
