package traceevent

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/calls"
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/sampled"
	"github.com/tracefold/tracefold/core/format/v8"
	"github.com/tracefold/tracefold/core/profile"
)

// tally counts the events that could not be taken as they are.
type tally struct{ timeless, unknown, negative, unbegun, unended, preempted, overlapping int }

func (t tally) notices() (notices []string) {
	note := func(count int, text string) {
		if count > 0 {
			notices = append(notices, fmt.Sprintf("%s: %d.", text, count))
		}
	}
	note(t.timeless, "Events that were left out because they have no ts")
	note(t.unknown, "Events that were left out because they have no phase")
	note(t.negative, "Events with a negative duration, which count as calls of no length")
	note(t.unbegun, "End events that were left out because no such call had begun")
	note(t.unended, "Calls that never end, and count until the last event of their thread")
	note(t.preempted, "Pre-emptions that have no start in the file, and count as time in the function they interrupted")
	note(t.overlapping, "Events that are markers but not calls, because too many overlap without nesting")
	return notices
}

// finish is the second stage of reading.
func (r *reader) finish(weight string) (*profile.Profile, error) {
	if err := r.addRecordings(); err != nil {
		return nil, err
	}
	threads := r.threads.active()
	if len(threads) == 0 {
		return nil, fault.New(fault.Empty, "the trace has no events")
	}
	clock := calls.Clock{Base: r.threads.first(), PerMs: 1e6}
	r.setStartTime(clock.Base)
	for _, t := range threads {
		t.out = r.threads.newThread(t)
		// Viewers sort markers, but end each screenshot at the next in the table.
		if r.Strings.Find(screenshotType) != profile.None {
			t.marks.sort()
		}
	}
	r.pairAsyncs()
	r.buildCalls(threads, clock)
	indexes := make([]int32, len(r.threads.list))
	for _, t := range threads {
		r.buildMarkers(t, clock)
		indexes[t.index], r.Threads = int32(len(r.Threads)), append(r.Threads, t.out)
		if err := r.addSamples(t, clock, weight); err != nil {
			return nil, err
		}
	}
	for _, s := range r.counters.list {
		r.Counters = append(r.Counters, s.counter(clock, indexes[s.thread.index]))
	}
	// Threads with only markers have the unit of the others.
	if i := slices.IndexFunc(r.Threads, func(t *profile.Thread) bool { return t.Samples.Len() > 0 }); i >= 0 {
		for _, t := range r.Threads {
			if t.Samples.Len() == 0 {
				t.Samples.WeightType = r.Threads[i].Samples.WeightType
			}
		}
	}
	r.Notices = append(r.Notices, r.tally.notices()...)
	return r.Profile, nil
}

// setStartTime dates the profile if the trace's clock tells the time of day.
func (r *reader) setStartTime(first int64) {
	const year2001, year2100 = 1e15, 4.1e15
	if start := r.epoch + r.micros(first); start > year2001 && start < year2100 {
		r.Meta.StartTime = start / 1000
	}
}

func (r *reader) buildCalls(threads []*thread, clock calls.Clock) {
	p, freed := pairer{reader: r, opened: make([]int32, r.Strings.Len()+1)}, 0
	for _, t := range threads {
		p.pair(t)
		freed += t.edges / 2
	}
	r.payloads.held = profile.Texts{}
	n, trace := nester{reader: r}, calls.NewTrace(r.Builder)
	for _, t := range threads {
		// Hermes announces each sampled thread with an event of no length.
		if (t.hasSamples() && !t.calls.hasLength()) || r.isSummary(t) {
			for i := range t.calls.n {
				t.marks.add(*t.calls.at(i))
			}
			continue
		}
		if t.calls.n > 0 {
			freed = collect(freed) + t.calls.n
			n.nest(t, trace.Thread(t.out))
		}
	}
	collect(freed)
	trace.Finish(clock)
}

// collect lets the next columns take the place of the rows that were freed, if
// those are many, and returns how many are left. WebAssembly memory never shrinks.
func collect(freed int) int {
	if freed < 1<<20 {
		return freed
	}
	runtime.GC()
	return 0
}

// isSummary recognizes a thread on which clang's -ftime-trace sums up the calls
// of one name. As a call, that sum would count their time again.
func (r *reader) isSummary(t *thread) bool {
	if t.calls.n != 1 {
		return false
	}
	call := t.calls.at(0)
	return call.end >= call.start && strings.HasPrefix(r.Strings.Get(r.sites.title(call.site)), "Total ") &&
		profile.ParseObject(r.Payloads.Bytes(call.payload)).Has("avg ms")
}

func (t *thread) hasSamples() bool { return t.js.Len() > 0 || t.samples.Len() > 0 }

func (l *log) hasLength() bool {
	for i := range l.n {
		if r := l.at(i); r.end > r.start {
			return true
		}
	}
	return false
}

func (r *reader) buildMarkers(t *thread, clock calls.Clock) {
	n := t.marks.n
	t.out.Markers = profile.Markers{
		Name: make([]int32, n), Start: make([]float64, n), End: make([]float64, n), Phase: make([]uint8, n),
		Category: make([]int32, n), Payload: make([]int32, n), Type: make([]int32, n), Cause: make([]int32, n),
	}
	for i := 0; i < n; i += batch {
		r.fillMarkers(t, clock, i, min(i+batch, n))
	}
	t.marks = log{}
}

func (r *reader) fillMarkers(t *thread, clock calls.Clock, from, to int) {
	m, other, none := &t.out.Markers, r.Meta.DefaultCategory(), math.NaN()
	for i := from; i < to; i++ {
		mark := t.marks.at(i)
		start, end, phase := clock.Ms(mark.start), none, profile.PhaseInstant
		switch mark.end {
		case instant:
		case opening:
			phase = profile.PhaseStart
		case closing:
			start, end, phase = none, start, profile.PhaseEnd
		default:
			end, phase = clock.Ms(mark.end), profile.PhaseInterval
		}
		m.Name[i], m.Start[i], m.End[i], m.Phase[i] = r.sites.title(mark.site), start, end, phase
		m.Category[i], m.Payload[i], m.Type[i], m.Cause[i] = r.sites.list[mark.site].category, mark.payload, profile.None, profile.None
		if m.Category[i] == profile.None {
			m.Category[i] = other
		}
		if mark.payload != profile.None {
			m.Type[i] = r.payloads.types[mark.payload]
		}
	}
}

// A sideThread holds the samples of a thread that has calls too. The two are
// views of the same time, and one tree of both would count it twice.
type sideThread struct{ tidSuffix, nameSuffix string }

var (
	jsThread      = sideThread{"-js", " (JavaScript)"}
	sampledThread = sideThread{"-samples", " (samples)"}
)

func (s sideThread) rename(tid, name string) (string, string) {
	return tid + s.tidSuffix, name + s.nameSuffix
}

func (r *reader) addSamples(t *thread, clock calls.Clock, wanted string) error {
	if t.scale != nil {
		t.scale.restore(r.Profile, t.out)
	}
	if t.js.Len() > 0 {
		weight, err := v8.Choose(r.Profile, wanted, v8.ByTime)
		if err != nil {
			return err
		}
		v8.Convert(&t.js, r.micros(clock.Base), weight)
		r.placeSamples(t, jsThread, &t.js)
	}
	if t.samples.Len() > 0 {
		weight, err := v8.Choose(r.Profile, wanted, v8.ByCount)
		if err != nil {
			return err
		}
		samples, err := r.samplesOf(t, clock, weight)
		r.placeSamples(t, sampledThread, &samples)
		return err
	}
	return nil
}

func (r *reader) placeSamples(t *thread, side sideThread, samples *profile.Samples) {
	out := t.out
	if out.Samples.Len() > 0 || out.Calls.Len() > 0 {
		out = r.threads.newThread(t)
		out.TID, out.Name = side.rename(out.TID, out.Name)
		out.IsMain, r.Threads = false, append(r.Threads, out)
		profile.MarkTwins(t.out, out)
	}
	out.Samples, r.Meta.Interval = *samples, sampled.UsualGap(samples.Time)
}
