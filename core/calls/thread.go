package calls

import (
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/profile"
)

// Thread takes the entries and exits of one thread in the order they happened.
// Time never runs backwards in it: an event that is earlier than the one
// before happens at that one's time. Depth 0 is the outermost frame.
type Thread struct {
	trace  *Trace
	thread *profile.Thread

	now      int64
	stack    int32
	open     []openFrame
	backward int
	index    frameIndex

	// Until finish, the time columns hold the bits of ticks. Converting them in
	// place saves a second copy of the largest arrays of the profile.
	times  []float64
	stacks []int32
	calls  profile.Calls
}

type openFrame struct {
	frame, stack int32
	call         int32 // the row in Calls, or None for an inherited frame
}

func pack(ticks int64) float64  { return math.Float64frombits(uint64(ticks)) }
func unpack(cell float64) int64 { return int64(math.Float64bits(cell)) }

// Reserve makes room for n more calls, inherited frames included. A large
// thread needs it: growing leaves arrays behind that WebAssembly never gives back.
func (t *Thread) Reserve(n int) {
	t.times, t.stacks = reserve(t.times, 2*n), reserve(t.stacks, 2*n)
	t.calls = profile.Calls{Stack: reserve(t.calls.Stack, n), Start: reserve(t.calls.Start, n), End: reserve(t.calls.End, n)}
}

func reserve[T any](column []T, n int) []T {
	if len(column) == 0 {
		return make([]T, 0, n)
	}
	return slices.Grow(column, n)
}

// Depth returns the number of open frames.
func (t *Thread) Depth() int { return len(t.open) }

// Frame returns the frame that is open at a depth.
func (t *Thread) Frame(depth int) int32 { return t.open[depth].frame }

// Stack returns the current stack, or None.
func (t *Thread) Stack() int32 { return t.stack }

// Now returns the time of the latest event.
func (t *Thread) Now() int64 { return t.now }

// Enter starts a call.
func (t *Thread) Enter(frame int32, ticks int64) {
	pair := &t.trace.recent[recentPlace(t.stack, frame)]
	entry := pair.find(t.stack, frame)
	if entry == 0 {
		entry = t.trace.builder.Stack(t.stack, frame) + 1
		pair[1] = pair[0]
		pair[0] = recentStack{t.stack, frame, entry}
	}
	t.stack = entry - 1
	if ticks > t.now {
		t.addSample(ticks)
	} else {
		t.change(ticks)
	}
	t.open = append(t.open, openFrame{frame, t.stack, int32(len(t.calls.Stack))})
	t.calls.Stack = append(t.calls.Stack, t.stack)
	t.calls.Start = append(t.calls.Start, pack(t.now))
	t.calls.End = append(t.calls.End, 0)
}

// Inherit opens a frame that is no new call: one that a forked child has from
// its parent, or one whose entry was not recorded.
func (t *Thread) Inherit(frame int32, ticks int64) {
	t.stack = t.trace.builder.Stack(t.stack, frame)
	t.open = append(t.open, openFrame{frame, t.stack, profile.None})
	t.change(ticks)
}

// Exit ends the innermost frame. With none open it does nothing.
func (t *Thread) Exit(ticks int64) {
	depth := len(t.open) - 1
	if depth < 0 {
		return
	}
	call := t.open[depth].call
	t.open, t.stack = t.open[:depth], profile.None
	if depth > 0 {
		t.stack = t.open[depth-1].stack
	}
	if ticks > t.now {
		t.addSample(ticks)
	} else {
		t.change(ticks)
	}
	if call != profile.None {
		t.calls.End[call] = pack(t.now)
	}
}

// Unwind ends frames until at most depth are open.
func (t *Thread) Unwind(depth int, ticks int64) {
	for ; len(t.open) > max(depth, 0); ticks = t.now {
		t.Exit(ticks)
	}
}

// End ends the frame at a depth alone. Those that it called go on, as callees
// of its caller. It takes time, and may add a stack, for each of them.
func (t *Thread) End(depth int, ticks int64) {
	above := t.open[depth+1:]
	t.open = t.open[:depth+1]
	t.Exit(ticks)
	for _, moved := range above {
		t.stack = t.trace.builder.Stack(t.stack, moved.frame)
		t.open = append(t.open, openFrame{moved.frame, t.stack, moved.call})
	}
	t.change(t.now)
}

func (t *Thread) addSample(ticks int64) {
	t.now = ticks
	t.times = append(t.times, pack(ticks))
	t.stacks = append(t.stacks, t.stack)
}

// change records that the stack is t.stack from ticks on. A stack that lasted
// no time leaves no sample.
func (t *Thread) change(ticks int64) {
	if ticks < t.now {
		t.backward++
	}
	ticks = max(ticks, t.now)
	n := len(t.times)
	if n > 0 && unpack(t.times[n-1]) == ticks {
		n--
		t.times, t.stacks = t.times[:n], t.stacks[:n]
	}
	if n == 0 || t.stacks[n-1] != t.stack {
		t.addSample(ticks)
	}
	t.now = ticks
}

func (t *Thread) finish(clock Clock) {
	t.Unwind(0, t.now)
	weights := make([]float64, len(t.times))
	// In pieces, so that the engine can move to its optimized code on the way.
	const piece = 1 << 14
	for i := 0; i < len(t.times); i += piece {
		clock.weigh(weights[i:], t.times[i:min(i+piece+1, len(t.times))])
	}
	for _, column := range [][]float64{t.times, t.calls.Start, t.calls.End} {
		for cells := range slices.Chunk(column, piece) {
			clock.convert(cells)
		}
	}
	t.thread.Samples = profile.Samples{Time: t.times, Stack: t.stacks, Weight: weights, WeightType: profile.WeightTime}
	t.thread.Calls = t.calls
}

//go:noinline
func (c Clock) weigh(weights, times []float64) {
	for i, next := range times[1:] {
		weights[i] = float64(unpack(next)-unpack(times[i])) / c.PerMs
	}
}

//go:noinline
func (c Clock) convert(times []float64) {
	for i, cell := range times {
		times[i] = c.Ms(unpack(cell))
	}
}
