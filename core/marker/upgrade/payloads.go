package upgrade

import (
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/profile"
)

const domEvent = "DOMEvent"

// TypeDOMEvents moves the kind of a DOM event out of the payload's type.
func TypeDOMEvents(p *profile.Profile, t *profile.Thread) {
	Edit(p, t, Named(p, domEvent), func(_ int, data *profile.Object) {
		data.Set("eventType", data.Get("type"))
		data.SetText("type", domEvent)
	})
}

// SplitDOMEvents turns each DOM event into a tracing start and a tracing end.
// The ends come after all other rows, so the caller has to sort.
func SplitDOMEvents(p *profile.Profile, t *profile.Thread) {
	m := &t.Markers
	m.ThreadID = nil // no such profile had merged threads, and Add leaves this column out
	Edit(p, t, Named(p, domEvent), func(row int, data *profile.Object) {
		if data.Text("type") == tracing {
			return
		}
		m.Start[row] = data.FloatOr("startTime", m.Start[row])
		end := m.Row(row)
		end.Start, end.Cause = data.FloatOr("endTime", m.Start[row]), profile.None

		*data = data.Only("timeStamp", "eventType", "phase", "cause")
		data.SetText("type", tracing)
		data.SetText("category", domEvent)
		endData := data.Without("cause")
		data.SetText("interval", "start")
		endData.SetText("interval", "end")
		end.Payload, end.Type = p.Payloads.Add(endData.JSON()), p.Strings.Intern(tracing)
		m.Add(end)
	})
}

// DOMEventLatency gives tracing markers of DOM events a type of their own, and
// replaces the time when the event was created by how long it waited. A marker
// with no start time counts as starting at noStart; NaN leaves its latency out.
func DOMEventLatency(p *profile.Profile, t *profile.Thread, noStart float64) {
	Edit(p, t, OfType(p, tracing), func(row int, data *profile.Object) {
		if data.Text("category") != domEvent {
			return
		}
		start := t.Markers.Start[row]
		if math.IsNaN(start) {
			start = noStart
		}
		if latency := start - data.Float("timeStamp"); !math.IsNaN(latency) {
			data.SetFloat("latency", latency)
		}
		data.Set("timeStamp", nil)
		data.SetText("type", domEvent)
	})
}

// TypeGraphicsPayloads gives a type to three payloads that only their marker's
// name identified.
func TypeGraphicsPayloads(p *profile.Profile, t *profile.Thread) {
	for _, name := range []string{"VsyncTimestamp", "LayerTranslation", "CompositorScreenshot"} {
		Edit(p, t, Named(p, name), func(_ int, data *profile.Object) {
			data.SetText("type", name)
			data.Set("category", nil)
		})
	}
}

// RenameDiskIO makes FileIO markers of DiskIO markers.
func RenameDiskIO(p *profile.Profile, t *profile.Thread) {
	Edit(p, t, OfType(p, "DiskIO"), func(row int, data *profile.Object) {
		data.SetText("type", "FileIO")
		t.Markers.Name[row] = p.Strings.Intern("FileIO")
	})
}

// Phases gives a phase, a start and an end to markers that have a single time,
// in Start, and say in their payloads whether they last.
func Phases(p *profile.Profile, t *profile.Thread) {
	m := &t.Markers
	m.End = slices.Repeat([]float64{math.NaN()}, m.Len())
	m.Phase = slices.Repeat([]uint8{profile.PhaseInstant}, m.Len())
	Edit(p, t, Any, func(row int, data *profile.Object) {
		payloadType, interval := data.Text("type"), data.Text("interval")
		start, end := data.Float("startTime"), data.Float("endTime")
		switch {
		case payloadType == tracing && interval == "start":
			m.Phase[row] = profile.PhaseStart
		case payloadType == tracing && interval == "end":
			m.Phase[row], m.Start[row], m.End[row] = profile.PhaseEnd, math.NaN(), m.Start[row]
		case payloadType != tracing && (start < end || start > end):
			m.Phase[row], m.Start[row], m.End[row] = profile.PhaseInterval, start, end
		}
		// The phases of requests and messages are joined by their payloads' times.
		if payloadType != "IPC" && payloadType != "Network" {
			*data = data.Without("startTime", "endTime")
		}
	})
}
