package uftrace

import (
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/jsonwrite"
)

const firstBuiltInEvent, firstUserEvent = 100000, 1000000

// builtInEvent is an event whose payload is a row of equally wide integers.
type builtInEvent struct {
	name string
	// fields holds names, each with its unit after a space.
	fields []string
}

func builtInEventOf(id uint64) builtInEvent {
	memory, faults := []string{"vmsize KB", "vmrss KB", "shared KB"}, []string{"major", "minor"}
	cycles, cache, branches := []string{"cycles", "instructions"}, []string{"refers", "misses"}, []string{"branch", "misses"}
	events := [...]builtInEvent{
		{"read:proc/statm", memory}, {"read:page-fault", faults}, {"diff:proc/statm", memory}, {"diff:page-fault", faults},
		{"read:pmu-cycle", cycles}, {"diff:pmu-cycle", cycles}, {"read:pmu-cache", cache}, {"diff:pmu-cache", cache},
		{"read:pmu-branch", branches}, {"diff:pmu-branch", branches}, {"watch:cpu", []string{"cpu"}},
	}
	if i := id - firstBuiltInEvent - 1; i < uint64(len(events)) {
		return events[i]
	}
	return builtInEvent{}
}

const watchVariableEvent, callSiteEvent = firstBuiltInEvent + 12, firstBuiltInEvent + 13

func (w *walker) callMarker(note *frameNote, passed, returned []byte) {
	w.markers.Call(w.task.thread, note.function.name, w.clock.Ms(note.start), w.clock.Ms(w.calls.Now()), passed, returned)
}

func (w *walker) eventMarker(rec *record) {
	var name string
	text := w.text[:0]
	switch event, long := builtInEventOf(rec.address), w.info.longSize; {
	case event.name != "":
		name, text = event.name, w.appendFields(text, event.fields, rec.values)
	case rec.address == watchVariableEvent && len(rec.values) > long && len(rec.values) <= long+8:
		name, text = "watch:var", w.appendSymbol(text, rec.space, w.info.unsigned(rec.values[:long]))
		text = appendHex(append(text, '='), w.info.unsigned(rec.values[long:]))
	case rec.address == callSiteEvent && len(rec.values) == 8:
		name, text = "callsite", w.appendSymbol(text, rec.space, w.info.unsigned(rec.values))
	default:
		name = w.eventName(rec.address)
	}
	w.text = text
	w.markers.Event(w.task.thread, name, w.clock.Ms(rec.time), text)
}

func (r *recording) appendFields(dst []byte, fields []string, data []byte) []byte {
	size := min(len(data)/len(fields), 8)
	for i := 0; i < len(fields) && size > 0; i++ {
		if i > 0 {
			dst = append(dst, ' ')
		}
		name, unit, _ := strings.Cut(fields[i], " ")
		dst = append(jsonwrite.AppendInt(append(append(dst, name...), '='), int64(r.info.unsigned(data[i*size:][:size]))), unit...)
	}
	return dst
}

func (r *recording) eventName(id uint64) string {
	if r.eventNames == nil && id >= firstUserEvent {
		r.eventNames = map[uint64]string{}
		data, _ := r.dir.need("events.txt", "events show their ids")
		for line := range r.dir.wholeLines("events.txt", data) {
			number, name, _ := strings.Cut(strings.TrimPrefix(line, "EVENT: "), " ")
			if id, err := strconv.ParseUint(number, 10, 64); err == nil {
				r.eventNames[id] = name
			}
		}
	}
	if name := r.eventNames[id]; name != "" {
		return name
	}
	return "event " + strconv.FormatUint(id, 10)
}

func (w *walker) taskMarker(h happening) {
	if h.kind == renamed {
		w.markers.Event(w.task.thread, "linux:task-name", w.clock.Ms(h.time), w.builder.Strings.Bytes(h.name))
	} else {
		w.markers.Event(w.task.thread, "linux:task-exit", w.clock.Ms(h.time), nil)
	}
}

func (w *walker) lossMarker(start, end int64) {
	text := "damaged records"
	if w.lost > 0 {
		text = strconv.FormatInt(w.lost, 10) + " records"
		w.dir.notice(w.task.fileName(), "lacks records that uftrace lost; their time shows as %s, and callers near it may be wrong", lostRecords)
	}
	w.lost = 0
	w.markers.Period(w.task.thread, lostRecords, w.clock.Ms(start), w.clock.Ms(end), []byte(text))
}

// readExternal adds the lines of extern.dat, which the user wrote, to the first thread.
func (r *recording) readExternal() {
	data, _ := r.dir.read("extern.dat")
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if end := strings.IndexAny(line, " \t"); end > 0 && len(r.tasks) > 0 {
			if time, ok := parseTime(line[:end]); ok {
				r.markers.Event(r.tasks[0].thread, "external-data", r.clock.Ms(time), []byte(strings.TrimSpace(line[end:])))
			}
		}
	}
}
