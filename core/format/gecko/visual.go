package gecko

import (
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/profile"
)

const progressType = "VisualMetricProgress"

// addVisualMetrics shows the progress that Browsertime measured as markers, on
// the main threads of the parent process and of the tab.
func addVisualMetrics(p *profile.Profile) {
	metrics := profile.ParseObject(p.Meta.Extra.Get("visualMetrics"))
	if len(metrics) == 0 {
		return
	}
	parent := slices.IndexFunc(p.Threads, func(t *profile.Thread) bool { return t.IsMain && t.ProcessType == "default" })
	tab := slices.IndexFunc(p.Threads, func(t *profile.Thread) bool { return t.IsMain && t.ProcessType == "tab" && paintsPage(p, t) })
	if parent < 0 || tab < 0 {
		return
	}
	navigation := math.NaN()
	if row := slices.Index(p.Threads[tab].Markers.Name, p.Strings.Find("Navigation::Start")); row >= 0 {
		navigation = p.Threads[tab].Markers.Start[row]
	}
	for _, name := range []string{"Visual", "ContentfulSpeedIndex", "PerceptualSpeedIndex"} {
		for _, m := range progressMarkers(p, name, profile.ParseList(metrics.Get(name+"Progress")), navigation) {
			if !math.IsNaN(m.Start) && (m.Phase == profile.PhaseInstant || !math.IsNaN(m.End)) {
				p.Threads[parent].Markers.Add(m)
				p.Threads[tab].Markers.Add(m)
			}
		}
	}
}

// paintsPage reports whether a thread refreshes a top-level page.
func paintsPage(p *profile.Profile, t *profile.Thread) bool {
	topLevel := map[float64]bool{}
	for _, text := range profile.ParseList(p.Extra.Get("pages")) {
		page := profile.ParseObject(text)
		topLevel[page.Float("innerWindowID")] = page.Float("embedderInnerWindowID") == 0
	}
	tick := p.Strings.Find("RefreshDriverTick")
	for row, name := range t.Markers.Name {
		if name == tick && topLevel[profile.ParseObject(p.Payloads.Bytes(t.Markers.Payload[row])).Float("innerWindowID")] {
			return true
		}
	}
	return false
}

func progressMarkers(p *profile.Profile, name string, steps [][]byte, start float64) []profile.Marker {
	if len(steps) == 0 {
		return nil
	}
	p.Meta.AddSchema(profile.Schema{
		Name: progressType, TableLabel: "{marker.name} — {marker.data.percentage}", Display: []string{"marker-chart", "marker-table"},
		Fields: []profile.Field{{Key: "percentage", Label: "Percentage", Format: "percentage"}},
	})
	whole := profile.Marker{
		Name: p.Strings.Intern(name + " Progress"), Category: p.Meta.Category("Test", "darkgrey"), Phase: profile.PhaseInterval,
		Payload: profile.None, Type: profile.None, Cause: profile.None,
	}
	markers := make([]profile.Marker, 1+len(steps))
	for i, text := range steps {
		step := profile.ParseObject(text)
		var payload profile.Object
		payload.SetText("type", progressType)
		payload.SetFloat("percentage", step.Float("percent")/100)
		markers[1+i] = profile.Marker{
			Name: p.Strings.Intern(name + " Change"), Category: whole.Category, Start: step.Float("timestamp"), End: math.NaN(),
			Payload: p.Payloads.Add(payload.JSON()), Type: p.Strings.Intern(progressType), Cause: profile.None,
		}
	}
	if math.IsNaN(start) {
		start = markers[1].Start
	}
	whole.Start, whole.End = start, markers[len(steps)].Start
	markers[0] = whole
	return markers
}
