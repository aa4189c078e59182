package processed

import (
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/marker/upgrade"
	"github.com/tracefold/tracefold/core/profile"
)

func sortMarkers(_ *profile.Profile, t *profile.Thread) { t.Markers.Table().SortBy(t.Markers.Start) }

// shift adds to those of the given members that are times other than 0, which means none.
func shift(data *profile.Object, by float64, keys ...string) {
	for _, key := range keys {
		if time := data.FloatOr(key, 0); time != 0 {
			data.SetFloat(key, time+by)
		}
	}
}

// The next three move times that were left on a child process's clock.

func shiftEventTimeStamps(p *profile.Profile, t *profile.Thread) {
	if t.ProcessType != "default" {
		upgrade.Edit(p, t, upgrade.Named(p, "DOMEvent"), func(_ int, data *profile.Object) { shift(data, t.ProcessStartupTime, "timeStamp") })
	}
}

func shiftNetworkPhases(p *profile.Profile, t *profile.Thread) {
	upgrade.Edit(p, t, upgrade.OfType(p, "Network"), func(_ int, data *profile.Object) {
		shift(data, t.ProcessStartupTime, profile.NetworkTimes...)
	})
}

func shiftCauseTimes(p *profile.Profile, t *profile.Thread) {
	shiftCause := upgrade.Within("cause", func(cause *profile.Object) {
		if cause.Has("time") {
			cause.SetFloat("time", cause.Float("time")+t.ProcessStartupTime)
		}
	})
	upgrade.Edit(p, t, upgrade.Mentioning(p, "cause"), func(row int, data *profile.Object) {
		if kind := data.Text("type"); kind != "tracing" && kind != "Styles" {
			shiftCause(row, data)
		}
	})
}

// stacksToCauses replaces the raw profile of one sample that a payload may hold.
func stacksToCauses(d *document, sc *scope) {
	t, start := sc.Threads[0], 0.0
	if t.ProcessType != "default" {
		start = t.ProcessStartupTime
	}
	upgrade.Edit(d.Profile, t, upgrade.Mentioning(d.Profile, "stack"), func(row int, data *profile.Object) {
		samples := profile.ParseObject(profile.ParseObject(data.Get("stack")).Get("samples"))
		if len(samples) == 0 && data.Has("stack") {
			return
		}
		data.Set("stack", nil)
		var sample profile.Object
		if rows := profile.ParseList(samples.Get("data")); len(rows) > 0 {
			cells, schema := profile.ParseList(rows[0]), profile.ParseObject(samples.Get("schema"))
			for _, key := range []string{"stack", "time"} {
				if at := schema.Float(key); at >= 0 && at < float64(len(cells)) {
					sample.Set(key, cells[int(at)])
				}
			}
		}
		if stack, ok := jsonscan.Index(sample.Float("stack")); ok && stack >= 0 && int(stack) < sc.Stacks.Len() {
			sample.SetFloat("time", sample.Float("time")+start)
			sample.Set("stack", []byte("null"))
			data.Set("cause", sample.JSON())
			t.Markers.Cause[row] = stack
		}
	})
}

func guessMissingCategories(p *profile.Profile, t *profile.Thread) {
	if slices.Contains(t.Markers.Category, profile.None) {
		upgrade.GuessMarkerCategories(p, t)
	}
}

// makeLoneTracingInstant repairs tracing markers that have no interval and were taken for ends.
func makeLoneTracingInstant(p *profile.Profile, t *profile.Thread) {
	m := &t.Markers
	upgrade.Edit(p, t, upgrade.OfType(p, "tracing"), func(row int, data *profile.Object) {
		if m.Phase[row] == profile.PhaseEnd && data.Text("interval") != "end" {
			m.Phase[row], m.Start[row], m.End[row] = profile.PhaseInstant, m.End[row], math.NaN()
		}
	})
}

func quoteOtherPIDs(p *profile.Profile, t *profile.Thread) {
	upgrade.Edit(p, t, upgrade.OfType(p, "IPC"), func(_ int, data *profile.Object) { data.SetText("otherPid", data.Text("otherPid")) })
}

// shareStringFields renumbers the strings that payloads and JS tracer events refer to.
func shareStringFields(d *document) {
	fields := map[int32][]string{profile.None: nil}
	var mapper profile.NumberMapper
	for _, sc := range d.own {
		if !sc.hasTexts || sc.textsInPlace {
			continue
		}
		renumber := func(old float64) float64 {
			if old >= 0 && old < float64(len(sc.texts)) {
				return float64(sc.texts[int(old)])
			}
			return math.NaN()
		}
		m := &sc.Threads[0].Markers
		for row, kind := range m.Type {
			keys, known := fields[kind]
			if !known {
				keys = d.Meta.StringFields(d.Strings.Get(kind))
				fields[kind] = keys
			}
			if keys != nil {
				d.Payloads.Replace(m.Payload[row], mapper.Map(d.Payloads.Bytes(m.Payload[row]), keys, renumber))
			}
		}
		sc.Threads[0].Extra.Edit("jsTracer", func(tracer *profile.Object) {
			events := jsonscan.FromBytes(tracer.Get("events")).Floats(nil)
			for i, event := range events {
				events[i] = renumber(event)
			}
			tracer.Set("events", profile.NumbersJSON(events))
		})
	}
}

// listInnerWindows notes which pages a thread's frames and markers belong to,
// while its frames are still its own.
func listInnerWindows(d *document, sc *scope) {
	windows := upgrade.Windows{}
	for _, id := range sc.Frames.InnerWindowID {
		if id > 0 {
			windows[id] = true
		}
	}
	t := sc.Threads[0]
	windows.AddPayloads(d.Profile, t)
	windows.ListIn(&t.Extra)
}
