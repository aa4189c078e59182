package traceevent

import (
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
)

// lineage tells in constant time whether one stack is a prefix of another. It
// numbers the stacks so that those above each one follow it.
type lineage struct{ place, size []int32 }

func newLineage(stacks *profile.StackTable) lineage {
	n := stacks.Len()
	l := lineage{make([]int32, n), slices.Repeat([]int32{1}, n)}
	for stack, prefix := range slices.Backward(stacks.Prefix) {
		if prefix != profile.None {
			l.size[prefix] += l.size[stack]
		}
	}
	next := make([]int32, n+1) // the next free place above each stack, by stack plus 1
	for stack, prefix := range stacks.Prefix {
		l.place[stack] = next[prefix+1]
		next[prefix+1] += l.size[stack]
		next[stack+1] = l.place[stack] + 1
	}
	return l
}

func (l lineage) leadsTo(prefix, stack int32) bool {
	return stack != profile.None && uint32(l.place[stack]-l.place[prefix]) < uint32(l.size[prefix])
}

// threadWriter writes the B and E events of a thread. The samples say which
// stack is open at each time, so the pairs are balanced and the times are right
// whatever transforms have done. The calls add what samples cannot show: calls
// of no length, and one that follows another of the same function.
type threadWriter struct {
	*writer
	t *profile.Thread
	// perUnit is the nanoseconds that one unit of weight lasts.
	perUnit float64

	open, path []int32
	// end is where the sample before ended.
	end int64
	// calls is empty if they cannot be used; next is the first not yet written.
	calls profile.Calls
	next  int
	args  callMarkers
}

func (w *writer) thread(t *profile.Thread) {
	tw := threadWriter{writer: w, t: t, perUnit: 1e6, end: math.MinInt64}
	if s := scaleOf(w.Profile, t); s != nil {
		tw.perUnit = s.nanos
		w.metadata(scaleEvent, s.args())
	}
	if tw.callsAgree() {
		tw.calls, tw.args = t.Calls, newCallMarkers(t)
	}
	for i := 0; i < t.Samples.Len() && w.out.Err() == nil; i += batch {
		tw.samples(i, min(i+batch, t.Samples.Len()))
	}
	tw.idleUntil(math.MaxInt64)
	w.markers(t, tw.args.used)
}

// callsAgree reports whether each call starts where a sample has it. That is
// not so once samples have been joined to a resolution.
func (w *threadWriter) callsAgree() bool {
	samples, calls, row := &w.t.Samples, &w.t.Calls, 0
	for i, start := range calls.Start {
		for row < samples.Len() && samples.Time[row] <= start {
			row++
		}
		if calls.Stack[i] == profile.None || (i > 0 && start < calls.Start[i-1]) {
			return false
		}
		if calls.End[i] > start && (row == 0 || !w.lineage.leadsTo(calls.Stack[i], samples.Stack[row-1])) {
			return false
		}
	}
	return calls.Len() > 0
}

func (w *threadWriter) samples(from, to int) {
	samples := &w.t.Samples
	for i := from; i < to; i++ {
		weight, stack := samples.WeightAt(i), samples.Stack[i]
		if weight < 0 && w.err == nil {
			w.err = fault.New(fault.Unsupported, "thread %q has negative weights, which trace events cannot show", w.t.Name)
		}
		start, length := w.nanos(samples.Time[i], 1e6), w.nanos(weight, w.perUnit)
		if w.calls.Len() > 0 {
			// Rounding must not part a sample from the next.
			if i+1 < samples.Len() && math.Abs(samples.Time[i]+weight-samples.Time[i+1]) < 1e-6 {
				length = w.nanos(samples.Time[i+1], 1e6) - start
			}
		} else if w.t.Calls.Len() == 0 && start-min(length, int64(w.Meta.Interval*1e6)) < w.end {
			start = w.end // a sampler's jitter is no gap
		}
		if start = max(start, w.end); start > w.end {
			w.idleUntil(start)
		}
		w.end = start + length
		w.hold(stack, start, w.end)
	}
}

// idleUntil writes the time between two samples.
func (w *threadWriter) idleUntil(time int64) { w.hold(profile.None, w.end, time) }

// hold keeps a stack open from start to end, but for the calls that start then.
func (w *threadWriter) hold(stack int32, start, end int64) {
	for ; w.next < w.calls.Len(); w.next++ {
		time, called := w.nanos(w.calls.Start[w.next], 1e6), w.calls.Stack[w.next]
		if time >= end {
			break
		}
		if time > start {
			w.moveTo(stack, start)
			start = time
		}
		w.moveTo(w.Stacks.Prefix[called], start)
		w.edge('B', called, start)
		if row := w.args.take(w.Funcs.Name[w.Frames.Func[w.Stacks.Frame[called]]], w.calls.Start[w.next], w.calls.End[w.next]); row != profile.None {
			w.writeArgs(&w.t.Markers, int(row))
		}
		w.out.Raw("}")
		w.open = append(w.open, called)
	}
	if start < end {
		w.moveTo(stack, start)
	}
}

func (w *threadWriter) moveTo(stack int32, time int64) {
	common := int32(profile.None)
	for top := len(w.open) - 1; top >= 0; top-- {
		if w.lineage.leadsTo(w.open[top], stack) {
			common = w.open[top]
			break
		}
		w.edge('E', w.open[top], time)
		w.out.Raw("}")
		w.open = w.open[:top]
	}
	for w.path = w.path[:0]; stack != common; stack = w.Stacks.Prefix[stack] {
		w.path = append(w.path, stack)
	}
	for i := len(w.path) - 1; i >= 0; i-- {
		w.edge('B', w.path[i], time)
		w.out.Raw("}")
		w.open = append(w.open, w.path[i])
	}
}

func (w *writer) edge(phase byte, stack int32, time int64) {
	frame := w.Stacks.Frame[stack]
	if w.labels[frame] == nil {
		label := jsonwrite.AppendString([]byte(`,"name":`), w.FuncName(w.Frames.Func[frame]))
		if category := w.Frames.Category[frame]; category != profile.None {
			label = jsonwrite.AppendString(append(label, `,"cat":`...), w.Meta.Categories[category].Name)
		}
		w.labels[frame] = label
	}
	w.event(phase, time)
	w.out.Buf = append(w.out.Buf, w.labels[frame]...)
}
