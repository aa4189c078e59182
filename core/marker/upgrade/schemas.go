package upgrade

import (
	"slices"

	"github.com/tracefold/tracefold/core/profile"
)

func field(key, label, format string) profile.Field {
	return profile.Field{Key: key, Label: label, Format: format}
}

func text(key, label string) profile.Field { return field(key, label, "string") }

func fields(list ...profile.Field) []profile.Field { return list }

// FirstSchemas installs the schemas that Firefox Profiler gives to recordings
// from before Firefox wrote its own. Some name no payload type and go unused.
func FirstSchemas(meta *profile.Meta) {
	const name, event = "{marker.data.name}", "{marker.data.eventType}"
	count := func(key, label string) profile.Field { return field(key, label, "integer") }
	meta.Schemas = []profile.Schema{
		{Name: "GCMajor", Display: chartAndTable(memoryTrack)},
		{Name: "GCMinor", Display: chartAndTable(memoryTrack)},
		{Name: "GCSlice", Display: chartAndTable(memoryTrack)},
		{Name: "CC", Display: chartAndTable(memoryTrack), TooltipLabel: "Cycle Collect"},
		{Name: "FileIO", Display: chartAndTable(), Fields: fields(
			text("operation", "Operation"), text("source", "Source"), field("filename", "Filename", "file-path"))},
		{Name: "MediaSample", Display: chartAndTable(), Fields: fields(
			field("sampleStartTimeUs", "Sample start time", "microseconds"), field("sampleEndTimeUs", "Sample end time", "microseconds"))},
		{Name: "Styles", Display: chartAndTable(overviewTrack), Fields: fields(
			count("elementsTraversed", "Elements traversed"), count("elementsStyled", "Elements styled"),
			count("elementsMatched", "Elements matched"), count("stylesShared", "Styles shared"), count("stylesReused", "Styles reused"))},
		{Name: "PreferenceRead", Display: chartAndTable(), Fields: fields(
			text("prefName", "Name"), text("prefKind", "Kind"), text("prefType", "Type"), text("prefValue", "Value"))},
		{
			Name: "UserTiming", Display: chartAndTable(), Fields: fields(text("entryType", "Entry Type")),
			TooltipLabel: name, ChartLabel: name, TableLabel: name,
			Description: "UserTiming is created using the DOM APIs performance.mark() and performance.measure().",
		},
		{
			Name: "Text", Display: chartAndTable(), Fields: fields(text("name", "Details")),
			ChartLabel: "{marker.name} —\u00a0" + name, TableLabel: "{marker.name} —\u00a0" + name,
		},
		{
			Name: "Log", Display: []string{"marker-table"}, Fields: fields(text("module", "Module"), text("name", "Name")),
			TableLabel: "({marker.data.module}) " + name,
		},
		{
			Name: domEvent, Display: chartAndTable(overviewTrack), Fields: fields(field("latency", "Latency", "duration")),
			TooltipLabel: event + " — DOMEvent", ChartLabel: event, TableLabel: event,
		},
		tracingSchema("Paint", overviewTrack),
		tracingSchema("Navigation", overviewTrack),
		tracingSchema("Layout", overviewTrack),
		{
			Name: "IPC", Display: chartAndTable("timeline-ipc"),
			Fields:       fields(text("messageType", "Type"), text("sync", "Sync"), text("sendThreadName", "From"), text("recvThreadName", "To")),
			TooltipLabel: "IPC —\u00a0{marker.data.niceDirection}", ChartLabel: "{marker.data.messageType}",
			TableLabel: "{marker.name} — {marker.data.messageType} — {marker.data.niceDirection}",
		},
		{Name: "RefreshDriverTick", Display: chartAndTable(overviewTrack), Fields: fields(text("name", "Tick Reasons"))},
		{Name: "Network", Display: []string{"marker-table"}},
	}
}

// SearchedFields declares two fields that could be searched before schemas
// said which can.
func SearchedFields(meta *profile.Meta) {
	if schema := meta.Schema("FileIO"); schema != nil {
		schema.Fields = append(schema.Fields, text("threadId", "Thread ID"))
	}
	if schema := meta.Schema(domEvent); schema != nil {
		schema.Fields = append(schema.Fields, text("eventType", "Event Type"))
	}
}

// NetworkTrack lists the track that network markers had before schemas named it.
func NetworkTrack(meta *profile.Meta) {
	const track = "timeline-network"
	if schema := meta.Schema("Network"); schema != nil && !slices.Contains(schema.Display, track) {
		schema.Display = append(schema.Display, track)
	}
}

// SchemaFields splits the "data" of a schema, as Firefox and older processed
// versions write it. Entries with a key become fields. Of those with a fixed
// value, the one labelled Description or else the first becomes the description.
func SchemaFields(schema *profile.Schema) {
	described := false
	for _, entry := range profile.ParseEach(schema.Extra.Get("data"), func(o profile.Object) profile.Object { return o }) {
		switch isDescription := entry.Text("label") == "Description"; {
		case entry.Has("key"):
			schema.Fields = append(schema.Fields, profile.ParseField(entry.Without("searchable")))
		case !described && (isDescription || schema.Description == ""):
			schema.Description, described = entry.Text("value"), isDescription
		}
	}
	schema.Extra = schema.Extra.Without("data")
}
