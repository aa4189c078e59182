package traceevent

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
)

// callMarkers finds the marker that holds the args of a call: one with its name
// and its times.
type callMarkers struct {
	first map[callKey]int32
	// next leads to the following marker with the same key.
	next []int32
	used []bool
}

type callKey struct {
	name       int32
	start, end float64
}

func newCallMarkers(t *profile.Thread) callMarkers {
	m := &t.Markers
	c := callMarkers{map[callKey]int32{}, make([]int32, m.Len()), make([]bool, m.Len())}
	for row, phase := range slices.Backward(m.Phase) {
		if phase == profile.PhaseInterval && m.Payload[row] != profile.None {
			key := callKey{m.Name[row], m.Start[row], m.End[row]}
			c.next[row], c.first[key] = c.first[key], int32(row)+1
		}
	}
	return c
}

// take returns the row of a call's marker, or None.
func (c *callMarkers) take(name int32, start, end float64) int32 {
	if len(c.first) == 0 {
		return profile.None
	}
	key := callKey{name, start, end}
	row := c.first[key] - 1
	if row != profile.None {
		c.first[key], c.used[row] = c.next[row], true
	}
	return row
}

// markers writes the markers that no call has taken. Intervals need not nest,
// so they are async events.
func (w *writer) markers(t *profile.Thread, used []bool) {
	m := &t.Markers
	for row := 0; row < m.Len() && w.out.Err() == nil; row++ {
		if used != nil && used[row] {
			continue
		}
		start, end := m.Start[row], m.End[row]
		switch phase := m.Phase[row]; {
		case phase == profile.PhaseInstant:
			w.instant(m, row)
		case phase == profile.PhaseStart || (phase == profile.PhaseInterval && math.IsNaN(end)):
			w.async('b', m, row, start, "thread "+t.PID+":"+t.TID, true)
		case phase == profile.PhaseEnd || math.IsNaN(start):
			w.async('e', m, row, end, "thread "+t.PID+":"+t.TID, true)
		default:
			w.asyncs++
			id := string(jsonwrite.AppendInt(nil, w.asyncs))
			w.async('b', m, row, start, id, true)
			w.async('e', m, row, max(start, end), id, false)
		}
	}
}

// marker starts an event, and reports false if the marker has no time.
func (w *writer) marker(phase byte, m *profile.Markers, row int, time float64) bool {
	if math.IsNaN(time) {
		return false
	}
	w.event(phase, w.nanos(time, 1e6))
	w.out.Key("name").String(w.Strings.Get(m.Name[row]))
	if category := m.Category[row]; category != profile.None {
		w.out.Key("cat").String(w.Meta.Categories[category].Name)
	}
	return true
}

func (w *writer) async(phase byte, m *profile.Markers, row int, time float64, id string, withArgs bool) {
	if !w.marker(phase, m, row, time) {
		return
	}
	if w.out.Key("id").String(id); withArgs {
		w.writeArgs(m, row)
	}
	w.out.Raw("}")
}

func (w *writer) instant(m *profile.Markers, row int) {
	phase, members := byte('i'), `,"s":"t"`
	payloadType := w.Strings.Get(m.Type[row])
	if text := w.Payloads.Bytes(m.Payload[row]); strings.HasPrefix(payloadType, "Trace") && bytes.Contains(text, []byte(flowPhaseKey)) {
		payload := profile.ParseObject(text)
		if flow := slices.Index(flowPhases[:], payload.Text(flowPhaseKey)); flow > 0 && payload.Has(idKey) {
			phase, members = byte(flow), `,"bp":"e","id":`+string(payload.Get(idKey))
		}
	}
	if w.marker(phase, m, row, m.Start[row]) {
		w.out.Raw(members)
		w.writeArgs(m, row)
		w.out.Raw("}")
	}
}

// writeArgs writes a marker's payload as args, undoing what reading did to them.
func (w *writer) writeArgs(m *profile.Markers, row int) {
	if m.Payload[row] == profile.None {
		return
	}
	payloadType := w.Strings.Get(m.Type[row])
	indexed, ok := w.stringFields[m.Type[row]]
	if !ok {
		indexed = w.Meta.StringFields(payloadType)
		w.stringFields[m.Type[row]] = indexed
	}
	ours, inData := strings.HasPrefix(payloadType, "Trace"), strings.HasPrefix(payloadType, dataType)
	if w.out.Raw(`,"args":{`); inData {
		w.out.Raw(`"data":{`)
	}
	text, members := w.scanner.Reset(w.Payloads.Bytes(m.Payload[row]), 0).Members()
	for i := range members {
		key, value := members[i].Key(text), members[i].Value(text)
		if name := string(key); name == "type" || name == "cause" || (ours && (name == idKey || name == flowPhaseKey)) {
			continue
		}
		if plain, renamed := bytes.CutPrefix(key, []byte(renamedPrefix)); ours && renamed && isReserved(plain) {
			key = plain
		}
		w.out.Key(string(key))
		if index, ok := jsonscan.Index(w.scanner.Number(value)); ok && index >= 0 && int(index) < w.Strings.Len() && slices.Contains(indexed, string(key)) {
			w.out.String(w.Strings.Get(index))
		} else {
			w.out.Buf = append(w.out.Buf, value...)
		}
	}
	if w.out.Raw("}"); inData {
		w.out.Raw("}")
	}
}
