package upgrade

import (
	"slices"

	"github.com/tracefold/tracefold/core/profile"
)

const (
	tracing   = "tracing"
	tracingCC = "tracing-CC"
	// upstreamTracingCC is Firefox Profiler's name for tracingCC.
	upstreamTracingCC = "tracingCCFrom52Upgrader"
)

// TracingSchemas makes it safe to find a schema by the payload's type alone.
// Tracing markers once took the schema that their category named. Now they get
// a generic one, except that cycle collections keep the place in the memory
// track that a CC schema gave them. It suits input of any version.
func TracingSchemas(p *profile.Profile) {
	if schema := p.Meta.Schema(upstreamTracingCC); schema != nil && p.Meta.Schema(tracingCC) == nil {
		schema.Name = tracingCC
	}
	p.Meta.Schemas = slices.DeleteFunc(p.Meta.Schemas, func(s profile.Schema) bool { return s.Name == upstreamTracingCC })

	tracingType, mentionsCC := p.Strings.Find(tracing), Mentioning(p, "CC")
	mayBeCC := func(m *profile.Markers, row int) bool { return m.Type[row] == tracingType && mentionsCC(m, row) }
	hasCCSchema := p.Meta.Schema("CC") != nil
	for _, t := range p.Threads {
		if usesType(p, t, tracing) {
			p.Meta.AddSchema(tracingSchema(tracing, overviewTrack))
			if hasCCSchema {
				Edit(p, t, mayBeCC, retypeCC)
			}
		}
		if usesType(p, t, upstreamTracingCC) {
			Edit(p, t, OfType(p, upstreamTracingCC), func(_ int, data *profile.Object) { data.SetText("type", tracingCC) })
		}
		if usesType(p, t, tracingCC) {
			p.Meta.AddSchema(tracingSchema(tracingCC, memoryTrack))
		}
	}
}

func retypeCC(_ int, data *profile.Object) {
	if data.Text("category") == "CC" {
		data.SetText("type", tracingCC)
		data.Set("interval", nil)
	}
}

func usesType(p *profile.Profile, t *profile.Thread, payloadType string) bool {
	index := p.Strings.Find(payloadType)
	return index != profile.None && slices.Contains(t.Markers.Type, index)
}

const (
	overviewTrack = "timeline-overview"
	memoryTrack   = "timeline-memory"
)

// chartAndTable lists the two usual display areas, and then the given tracks.
func chartAndTable(tracks ...string) []string {
	return append([]string{"marker-chart", "marker-table"}, tracks...)
}

func tracingSchema(name, track string) profile.Schema {
	return profile.Schema{
		Name: name, Display: chartAndTable(track),
		Fields: fields(text("category", "Type")),
	}
}
