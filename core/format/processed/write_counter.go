package processed

import "github.com/tracefold/tracefold/core/profile"

// A look is how Firefox Profiler draws the track of a kind of counter. Its
// texts are part of the format: the viewer translates them by their keys.
type look struct {
	graph, unit, color, markers, label string
	order                              float64
	tooltip                            []tooltipRow
}

// A tooltipRow with no source is a separator.
type tooltipRow struct{ source, format, key, label string }

const (
	asNumber  = `{"unit":"number"}`
	asBytes   = `{"unit":"bytes"}`
	asTraffic = `{"unit":"bytes","co2":"per-byte"}`
	asPower   = `{"unit":"number","co2":"per-watthour","scale":"power"}`
	asEnergy  = `{"unit":"number","co2":"per-watthour","scale":"energy"}`
)

func lookOf(c *profile.Counter) look {
	switch {
	case c.Category == "Bandwidth":
		return look{"line-rate", "bytes", "blue", "", "Bandwidth", 10, []tooltipRow{
			{"rate", `{"unit":"bytes-per-second","co2":"per-byte"}`, "bandwidth-speed", "Transfer speed for this sample"},
			{"sample-number", asNumber, "bandwidth-operations", "read/write operations since the previous sample"},
			{},
			{"accumulated", asTraffic, "bandwidth-cumulative", "Data transferred up to this time"},
			{"count-range", asTraffic, "bandwidth-total-graph", "Data transferred in the visible range"},
			{"selection-total", asTraffic, "bandwidth-total-selection", "Data transferred in the current selection"},
		}}
	case c.Category == "Memory":
		return look{"line-accumulated", "bytes", "orange", "timeline-memory", "Memory", 20, []tooltipRow{
			{"accumulated", asBytes, "memory-relative", "relative memory at this time"},
			{"count-range", asBytes, "memory-range", "memory range in graph"},
			{"sample-number", asNumber, "memory-operations", "allocations and deallocations since the previous sample"},
		}}
	case c.Category == "power":
		return look{"line-rate", "pWh", "grey", "", c.Name, 30, []tooltipRow{
			{"count", asPower, "power", "Power"},
			{"selection-total", asEnergy, "power-energy-preview", "Energy used in the current selection"},
			{"selection-rate", asPower, "power-average-preview", "Average power in the current selection"},
			{"committed-range-total", asEnergy, "power-energy-range", "Energy used in the visible range"},
		}}
	case c.Category == "CPU" && c.Name == "processCPU":
		return look{"line-rate", "percent", "grey", "", "Process CPU", 40, []tooltipRow{{"cpu-ratio", `{"unit":"percent"}`, "cpu", "CPU"}}}
	}
	return look{"line-rate", "", "grey", "", c.Name, 50, []tooltipRow{{"count", asNumber, "", c.Name}}}
}

// counterDisplay returns the "display" member, which every counter must have.
func counterDisplay(c *profile.Counter) []byte {
	l := lookOf(c)
	var o profile.Object
	o.SetText("graphType", l.graph)
	o.SetText("unit", l.unit)
	o.SetText("color", l.color)
	o.Set("markerSchemaLocation", []byte("null"))
	if l.markers != "" {
		o.SetText("markerSchemaLocation", l.markers)
	}
	o.SetFloat("sortWeight", l.order)
	o.SetText("label", l.label)
	o.Set("tooltipRows", profile.ListJSON(l.tooltip, tooltipRow.json))
	return o.JSON()
}

func (r tooltipRow) json() []byte {
	if r.source == "" {
		return []byte(`{"type":"separator"}`)
	}
	var o profile.Object
	o.SetText("type", "value")
	o.SetText("source", r.source)
	o.Set("format", []byte(r.format))
	o.SetText("label", r.label)
	if r.key != "" {
		o.SetText("labelKey", r.key)
	}
	if r.source == "selection-total" || r.source == "selection-rate" {
		o.SetBool("requiresPreviewSelection", true)
	}
	return o.JSON()
}
