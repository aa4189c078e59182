package depthtrace

import (
	"fmt"
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/calls"
	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
)

const annotationType = "Annotation"

// call is one row. Its name and annotation index tree.texts.
type call struct {
	depth, name, annotation int32
	start, end              int64
}

// tree nests calls by their depths. Ticks differ between CPUs, so it then fits
// each call's times between its caller's, and after those of the call before.
type tree struct {
	b      *profile.Builder
	thread *profile.Thread
	trace  *calls.Trace
	out    *calls.Thread

	texts []string
	// frames and payloads are by text, and None until they are needed.
	frames, payloads []int32

	open      []openCall
	annotated []annotated
	rows      int32
	first     int64
	moved     int
}

type openCall struct {
	depth int32
	end   int64
	// limit is the latest time of its callees, and shift is added to their times.
	limit, shift int64
}

type annotated struct{ row, name, payload int32 }

func newTree(threadName string, texts []string) *tree {
	t := &tree{b: profile.NewBuilder(profile.New()), thread: profile.NewThread(threadName, "0", "0"), texts: texts}
	t.b.Threads, t.trace = []*profile.Thread{t.thread}, calls.NewTrace(t.b)
	t.out, t.frames = t.trace.Thread(t.thread), slices.Repeat([]int32{profile.None}, len(texts))
	t.payloads = slices.Clone(t.frames)
	t.b.Meta.Product = "Depth-coded trace"
	return t
}

func (t *tree) add(c call) {
	t.endCalls(int64(c.depth))
	caller := openCall{limit: math.MaxInt64}
	if len(t.open) > 0 {
		caller = t.open[len(t.open)-1]
	}
	if t.rows == 0 {
		t.first = c.start
	}
	now, shift := t.out.Now(), caller.shift
	if c.start <= c.end && c.start+shift < now && c.end+shift <= now {
		shift = now - c.start // it ran on a clock that is behind, and keeps its length
	} else if c.start <= c.end && c.start+shift > caller.limit {
		shift = now - c.start // or on one that is ahead
	}
	start := min(max(c.start+shift, now), caller.limit)
	open := openCall{depth: c.depth, end: min(max(c.end+shift, start), caller.limit), shift: shift}
	// A call that ends before it starts lasts as long as its callees do.
	if open.limit = open.end; c.end < c.start {
		open.limit = caller.limit
	}
	if start != c.start || open.end != c.end {
		t.moved++
	}
	frame := t.frame(c.name)
	if c.annotation != profile.None && t.texts[c.annotation] != "" {
		t.annotated = profile.Push(t.annotated, annotated{t.rows, t.b.Funcs.Name[t.b.Frames.Func[frame]], t.payload(c.annotation)})
	}
	t.out.Enter(frame, start)
	t.open = append(t.open, open)
	t.rows++
}

// endCalls ends the open calls of at least a depth.
func (t *tree) endCalls(depth int64) {
	for top := len(t.open) - 1; top >= 0 && int64(t.open[top].depth) >= depth; top-- {
		t.out.Exit(max(t.open[top].end, t.out.Now()))
		t.open = t.open[:top]
	}
}

func (t *tree) endFrame() { t.endCalls(math.MinInt64) }

func (t *tree) frame(text int32) int32 {
	if t.frames[text] == profile.None {
		t.frames[text] = t.b.Frame(t.b.Label(t.texts[text]))
	}
	return t.frames[text]
}

func (t *tree) payload(text int32) int32 {
	if t.payloads[text] == profile.None {
		payload := jsonwrite.AppendString([]byte(`{"type":"`+annotationType+`","annotation":`), t.texts[text])
		t.payloads[text] = t.b.Payloads.Add(append(payload, '}'))
	}
	return t.payloads[text]
}

// finish returns the profile, with the first call at time 0. Times have been
// nanoseconds, or else ticks, which then stand in for milliseconds.
func (t *tree) finish(inTicks bool) *profile.Profile {
	b, clock := t.b, calls.Clock{Base: t.first, PerMs: 1e6}
	if inTicks {
		clock.PerMs = 1
		b.Meta.SetTicks()
	}
	t.endFrame()
	t.trace.Finish(clock)
	if len(t.annotated) > 0 {
		const label = "{marker.data.annotation}"
		b.Meta.AddSchema(profile.Schema{
			Name: annotationType, ChartLabel: label, TableLabel: label, Display: []string{"marker-chart", "marker-table"},
			Fields: []profile.Field{{Key: "annotation", Label: "Annotation", Format: "string"}},
		})
	}
	payloadType, rows := b.Strings.Intern(annotationType), &t.thread.Calls
	for _, a := range t.annotated {
		t.thread.Markers.Add(profile.Marker{
			Name: a.name, Category: b.Meta.DefaultCategory(), Payload: a.payload, Type: payloadType, Cause: profile.None,
			Phase: profile.PhaseInterval, Start: rows.Start[a.row], End: rows.End[a.row],
		})
	}
	if t.moved > 0 {
		b.Notices = append(b.Notices, fmt.Sprintf("Calls whose times were changed to fit their depths, because ticks ran backwards: %d.", t.moved))
	}
	return b.Profile
}
