package traceevent

import (
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// The members of an event or a sample.
const (
	keyPhase = iota
	keyTime
	keyDuration
	keyThreadDuration
	keyName
	keyCategory
	keyPID
	keyTID
	keyArgs
	keyID
	keyID2
	keyScope
	keyStack
	keyWeight
)

func newEvent() *jsonscan.Record {
	return jsonscan.NewRecord("ph", "ts", "dur", "tdur", "name", "cat", "pid", "tid", "args", "id", "id2", "scope", "sf", "weight")
}

// textOf returns a string without its quotes, a number as it is written, or ""
// for null.
func textOf(raw []byte) string {
	if string(raw) == "null" {
		return ""
	}
	return string(jsonscan.Unquote(raw))
}

func (r *reader) text(key int) string { return textOf(r.event.Value(key)) }

// hasArgs is quick and may be wrong one way: args may turn out to be empty.
func (r *reader) hasArgs() bool { return r.event.Len(keyArgs) > len("{}") }

func (r *reader) fail(code fault.Code, format string, args ...any) {
	r.s.Stop(fault.At(code, r.s.Offset()-int64(r.event.Size()), format, args...))
}

// maxSpan is 60 years in microseconds. Sums and differences of such times fit
// an int64 of nanoseconds.
const maxSpan = 60 * 365 * 24 * 3600 * 1_000_000

// time returns the time of the event, and false if it has none.
func (r *reader) time() (int64, bool) {
	micros, nanos, ok := r.event.Decimal(keyTime)
	if since := micros - r.origin; ok && r.hasOrigin && uint64(since+maxSpan) <= 2*maxSpan {
		return since*1000 + nanos, true
	}
	switch {
	case !ok && r.text(keyTime) == "":
		r.tally.timeless++
	case !ok:
		r.fail(fault.Malformed, "the ts of an event is %.40s, which is no time", r.event.Value(keyTime))
	case r.hasOrigin:
		r.fail(fault.Limit, "an event is more than the limit of 60 years away from the first; ts counts microseconds")
	default:
		r.origin, r.hasOrigin = micros, true
		return nanos, true
	}
	return 0, false
}

// end returns the end of a complete event, or unfinished if it has no duration.
func (r *reader) end(start int64) int64 {
	micros, nanos, ok := r.event.Decimal(keyDuration)
	if !ok && r.text(keyDuration) != "" {
		r.fail(fault.Malformed, "the dur of an event is %.40s, which is no duration", r.event.Value(keyDuration))
	} else if !ok {
		micros, nanos, ok = r.event.Decimal(keyThreadDuration)
	}
	switch {
	case !ok || (micros == -1 && nanos == 0): // Perfetto's mark for a call that never ended
		return unfinished
	case micros > maxSpan:
		r.fail(fault.Limit, "an event lasts longer than the limit of 60 years; dur counts microseconds")
		return start
	case micros < 0 || nanos < 0:
		r.tally.negative++
		return start
	}
	return start + micros*1000 + nanos
}

func (r *reader) addEvent() {
	word := r.event.Word(keyPhase)
	phase := byte(word >> 8)
	if word&^0xff00 != '"'|'"'<<16 {
		text := r.text(keyPhase)
		if len(text) != 1 {
			r.tally.unknown += int(profile.Flag(r.event.Len(keyTime) > 0))
			return
		}
		phase = text[0]
	}
	if phase|0x20 == 'm' {
		r.addMetadata()
		return
	}
	time, ok := r.time()
	if !ok {
		return
	}
	t := r.threads.of(r.event)
	switch phase {
	case 'B', 'E':
		r.addEdge(t, time, phase == 'B')
	case 'X':
		end := r.end(time)
		if t.cover(time, time); end != unfinished {
			t.cover(time, end)
		}
		if r.keeps(t, time, end) {
			t.calls.add(row{time, end, r.sites.of(r.event), r.payload()})
		}
	default:
		r.addOther(t, phase, time)
	}
}

// addEdge logs a B or an E. Its payload stays raw until it has been paired.
func (r *reader) addEdge(t *thread, time int64, begins bool) {
	if t.cover(time, time); t.dropped {
		t.shuffled, t.lastEdge = t.shuffled || time < t.lastEdge, time
		return
	}
	edge := row{time, closing, r.sites.of(r.event), profile.None}
	if begins {
		edge.end = opening
	}
	if (time < r.from || time > r.to) && r.skipsEdge(t, edge) {
		return
	}
	if r.hasArgs() {
		edge.payload = r.payloads.hold(r.event.Value(keyArgs))
	}
	t.edges++
	t.calls.add(edge)
}

func (r *reader) payload() int32 {
	if !r.hasArgs() {
		return profile.None
	}
	return r.payloads.of(r.event.Value(keyArgs))
}

func (r *reader) addOther(t *thread, phase byte, time int64) {
	site := r.sites.of(r.event)
	switch phase {
	case 'C':
		r.addCounter(t, time, site)
		return
	case 'P', 'I', 'i':
		if r.addRecording(t, time, site) {
			return
		}
		if phase == 'P' && r.event.Len(keyStack) > 0 {
			r.addSample()
			return
		}
	case 'b', 'S', 'e', 'F':
		t.cover(time, time)
		r.addAsync(t, time, site, phase == 'b' || phase == 'S')
		return
	}
	if t.cover(time, time); !r.keeps(t, time, time) {
		return
	}
	mark := row{time, instant, site, profile.None}
	switch phase {
	case 's', 't', 'f':
		mark.payload = r.payloads.flow(phase, r.id(), r.event.Value(keyArgs))
	case 'n', 'T', 'p', 'N', 'D':
		mark.payload = r.payloads.of(r.payloads.withID(r.id(), r.event.Value(keyArgs)))
	default:
		if !r.hasArgs() || !r.addScreenshot(&mark) {
			mark.payload = r.payload()
		}
	}
	t.marks.add(mark)
}

// id returns the id of the event as it is written, or nothing.
func (r *reader) id() []byte {
	id, _ := r.scopedID()
	return id
}

// scopedID also reports whether the id holds only within its process.
func (r *reader) scopedID() (id []byte, local bool) {
	if r.event.Len(keyID2) > 0 {
		if text, members := r.inner.Reset(r.event.Value(keyID2), 0).Members(); len(members) > 0 {
			return members[0].Value(text), string(members[0].Key(text)) == "local"
		}
	}
	return r.event.Value(keyID), false
}
