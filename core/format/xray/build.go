package xray

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/tracefold/tracefold/core/calls"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// builder turns the events of a log into a profile.
type builder struct {
	*log
	out     *profile.Builder
	trace   *calls.Trace
	markers *calls.Markers
	clock   calls.Clock
	// frames and openCalls go by the rows of log.functions.
	frames    []int32
	openCalls []int32
	strays    int
}

func (l *log) build(symbols []input.File) (*profile.Profile, error) {
	out := profile.NewBuilder(profile.New())
	b := &builder{log: l, out: out, trace: calls.NewTrace(out), markers: calls.NewMarkers(out), openCalls: make([]int32, len(l.functions))}
	out.Meta.Product = "XRay"
	out.Meta.Extra.SetText("importedFrom", "LLVM XRay")
	if l.damage != nil {
		b.notice("%s: %v; its whole records are kept.", l.name, l.damage)
	}
	if err := b.nameFunctions(symbols); err != nil {
		return nil, err
	}
	b.clock = calls.Clock{Base: math.MaxInt64, PerMs: float64(l.frequency) / 1e3}
	if l.frequency == 0 {
		b.clock.PerMs = 1e6
		b.notice("The XRay log states no clock frequency, so a tick counts as a nanosecond.")
	}
	plans := make([]plan, len(l.threads))
	for i, t := range l.threads {
		profile.SortStable(t.runs, func(a, b *run) int { return slices.Compare(a.buffer[:], b.buffer[:]) })
		plans[i] = b.plan(t)
		b.clock.Base = min(b.clock.Base, plans[i].first)
	}
	for i, t := range l.threads {
		b.replay(t, plans[i])
		out.Threads = append(out.Threads, t.Thread)
	}
	b.trace.Finish(b.clock)
	if b.strays > 0 {
		b.notice("%d exits in the XRay log match no open call and were left out.", b.strays)
	}
	return out.Profile, nil
}

func (b *builder) notice(format string, args ...any) {
	b.out.Notices = append(b.out.Notices, fmt.Sprintf(format, args...))
}

// A plan is what a first pass over a thread finds.
type plan struct {
	first   int64
	entries int
	// outer holds the functions that ran before the log starts, innermost first.
	outer []int32
	open  []int32
}

// stray replaces the kind of an exit that fits no call.
const stray eventKind = 0xff

func (b *builder) plan(t *thread) plan {
	p := plan{first: math.MaxInt64}
	for _, r := range t.runs {
		b.planRun(&p, r.events)
	}
	for _, row := range p.open {
		b.openCalls[row] = 0
	}
	return p
}

// planRun also settles each exit: its index becomes the number of frames it ends.
// That is more than one after an exception, which logs no exits.
func (b *builder) planRun(p *plan, events []event) {
	for i := range events {
		e := &events[i]
		if e.kind != argument {
			p.first = min(p.first, e.ticks)
		}
		switch {
		case e.kind == entry || e.kind == entryWithArguments:
			p.open = append(p.open, e.index)
			p.entries++
			b.openCalls[e.index]++
		case e.kind > tailExit:
		case len(p.open) == 0:
			p.outer, e.index = append(p.outer, e.index), 1
		case b.openCalls[e.index] == 0:
			e.kind = stray
			b.strays++
		default:
			depth := len(p.open)
			for ended := int32(profile.None); ended != e.index; depth-- {
				ended = p.open[depth-1]
				b.openCalls[ended]--
			}
			p.open, e.index = p.open[:depth], int32(len(p.open)-depth)
		}
	}
}

// replayer feeds the events of one thread to the builder of calls.
type replayer struct {
	*builder
	thread *profile.Thread
	calls  *calls.Thread
	last   int64
	// passed holds the open calls that have arguments, and text those arguments.
	passed []passedArguments
	text   []byte
	// takesArguments is set while the latest event is an entry that has them.
	takesArguments bool
}

type passedArguments struct{ depth, text int }

func (b *builder) replay(t *thread, p plan) {
	r := &replayer{builder: b, thread: t.Thread, calls: b.trace.Thread(t.Thread), last: p.first}
	r.calls.Reserve(p.entries + len(p.outer))
	for _, row := range slices.Backward(p.outer) {
		r.calls.Inherit(b.frames[row], p.first)
	}
	for i := range t.runs {
		r.replayRun(t.runs[i].events)
		t.runs[i].events = nil
	}
	for r.calls.Depth() > 0 {
		r.exit(r.last)
	}
}

func (r *replayer) replayRun(events []event) {
	for _, e := range events {
		switch e.kind {
		case entry, entryWithArguments:
			r.calls.Enter(r.frames[e.index], e.ticks)
		case exit, tailExit:
			r.exit(e.ticks)
			for range e.index - 1 {
				r.exit(r.calls.Now())
			}
		case argument:
			r.addArgument(uint64(e.ticks))
			continue
		case customEvent:
			r.markers.Event(r.thread, "Custom event", r.clock.Ms(e.ticks), readable(r.payloads.Bytes(e.index)))
		case typedEvent:
			r.markers.Event(r.thread, "Typed event "+strconv.Itoa(int(e.eventType)), r.clock.Ms(e.ticks), readable(r.payloads.Bytes(e.index)))
		}
		r.last, r.takesArguments = max(r.last, e.ticks), e.kind == entryWithArguments
	}
}

// addArgument shows the whole register, since the log has no types.
func (r *replayer) addArgument(value uint64) {
	if !r.takesArguments {
		return
	}
	if n, depth := len(r.passed), r.calls.Depth()-1; n > 0 && r.passed[n-1].depth == depth {
		r.text = append(r.text, ", "...)
	} else {
		r.passed = append(r.passed, passedArguments{depth, len(r.text)})
	}
	r.text = strconv.AppendUint(r.text, value, 10)
}

func (r *replayer) exit(ticks int64) {
	n, depth := len(r.passed), r.calls.Depth()-1
	if n == 0 || r.passed[n-1].depth != depth {
		r.calls.Exit(ticks)
		return
	}
	name, start, text := r.out.FuncName(r.out.Frames.Func[r.calls.Frame(depth)]), r.calls.Start(depth), r.passed[n-1].text
	r.calls.Exit(ticks)
	r.markers.Call(r.thread, name, r.clock.Ms(start), r.clock.Ms(r.calls.Now()), r.text[text:], nil)
	r.passed, r.text = r.passed[:n-1], r.text[:text]
}

// readable returns text as it is, and other bytes in hex, which loses none.
func readable(payload []byte) []byte {
	if utf8.Valid(payload) {
		return payload
	}
	return fmt.Appendf(nil, "% x", payload)
}
