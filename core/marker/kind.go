package marker

import (
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/profile"
)

// The payload types that mean more than their schemas can say.
const (
	networkType    = "Network"
	ipcType        = "IPC"
	screenshotType = "CompositorScreenshot"
	jankType       = "Jank"
)

// The display areas that also show markers without a schema.
const (
	chartArea = "marker-chart"
	tableArea = "marker-table"
)

// areas lists the display areas that Firefox Profiler knows.
var areas = []string{
	chartArea, tableArea, "timeline-overview", "timeline-memory", "timeline-ipc", "timeline-fileio", "timeline-network",
}

// The kinds that every index has.
const (
	noKind int32 = iota
	jankKind
)

// joining says how the raw rows of a kind become markers.
type joining uint8

const (
	byPhase joining = iota
	byRequest
	byMessage
	byWindow
)

// kind is what the markers of one payload type share.
type kind struct {
	name    string
	schema  *profile.Schema // nil if the type has none
	joining joining

	fields []profile.Field
	// hasIndexes is set if some field holds a string index.
	hasIndexes            bool
	table, tooltip, chart label
}

func newKind(meta *profile.Meta, name string) *kind {
	k := &kind{name: name, schema: meta.Schema(name)}
	everywhere := []string{chartArea, tableArea}
	// The derived fields of these types are ours, so their schemas are too.
	switch name {
	case networkType:
		k.joining, k.schema = byRequest, &profile.Schema{
			Display:    append(everywhere, "timeline-network"),
			ChartLabel: "{marker.data.URI}",
			Fields: []profile.Field{
				{Key: "URI", Label: "URL", Format: "url"},
				{Key: "RedirectURI", Label: "Redirected to", Format: "url"},
				{Key: "requestMethod", Label: "Method", Format: "string"},
				{Key: "responseStatus", Label: "Response status", Format: "integer"},
				{Key: "contentType", Label: "Content type", Format: "string"},
				{Key: "count", Label: "Size", Format: "bytes"},
				{Key: "secPurpose", Label: "Sec-Purpose", Format: "string"},
				{Key: "deliveryType", Label: "Delivery type", Format: "string"},
			},
		}
	case ipcType:
		k.joining, k.schema = byMessage, &profile.Schema{
			Display:      append(everywhere, "timeline-ipc"),
			TooltipLabel: "IPC — {marker.data.niceDirection}",
			TableLabel:   "{marker.data.messageType} — {marker.data.niceDirection}",
			ChartLabel:   "{marker.data.messageType}",
			Fields: []profile.Field{
				{Key: "messageType", Label: "Type", Format: "string"},
				{Key: "sync", Label: "Sync", Format: "string"},
				{Key: senderKey, Label: "From", Format: "string"},
				{Key: receiverKey, Label: "To", Format: "string"},
				{Key: "otherPid", Label: "Other process", Format: "pid"},
			},
		}
	case jankType:
		k.schema = &profile.Schema{
			Display: everywhere, TooltipLabel: "Jank – event processing delay", TableLabel: "Event processing delay",
		}
	case screenshotType:
		k.joining = byWindow
	}
	if k.schema != nil {
		k.adoptSchema()
	}
	return k
}

// kindOf is the one lookup rule: a cell of Markers.Type alone gives the schema.
func (x *Index) kindOf(payloadType int32) int32 {
	if payloadType == profile.None {
		return noKind
	}
	if x.growKinds(); x.kindOfType[payloadType] == noKind {
		x.kindOfType[payloadType] = int32(len(x.kinds))
		x.kinds = append(x.kinds, newKind(&x.p.Meta, x.p.Strings.Get(payloadType)))
	}
	return x.kindOfType[payloadType]
}

func (x *Index) growKinds() {
	if more := x.p.Strings.Len() - len(x.kindOfType); more > 0 {
		x.kindOfType = append(x.kindOfType, make([]int32, more)...)
	}
}

// shows reports whether the markers appear in a display area; "" is anywhere.
func (k *kind) shows(area string) bool {
	if k.schema == nil {
		return area == "" || area == chartArea || area == tableArea
	}
	return area == "" || slices.Contains(k.schema.Display, area)
}

// field returns the description of a member, or nil.
func (k *kind) field(key string) *profile.Field {
	for i := range k.fields {
		if k.fields[i].Key == key {
			return &k.fields[i]
		}
	}
	return nil
}

// isContent reports whether a member is shown and searched: those of the schema
// are, and if it describes none, all but the plumbing and a screenshot's pixels.
func (k *kind) isContent(key string) bool {
	if len(k.fields) > 0 {
		return k.field(key) != nil
	}
	return key != "type" && key != "cause" && key != "innerWindowID" && (k.joining != byWindow || key != "url")
}

// fileIOLabel is the table label of FileIO schemas that have none.
const fileIOLabel = "{marker.data.source ? '(' : ''}{marker.data.source}{marker.data.source ? ') ' : ''}" +
	"{marker.data.operation}{marker.data.filename ? ' — ' : ''}{marker.data.filename}"

func (k *kind) adoptSchema() {
	k.fields = k.schema.Fields
	k.hasIndexes = slices.ContainsFunc(k.fields, func(f profile.Field) bool { return f.HoldsStringIndex() })
	table := k.schema.TableLabel
	if table == "" && k.name == "FileIO" {
		table = fileIOLabel
	}
	// A table has a column for the name.
	for _, prefix := range [...]string{"{marker.name} - ", "{marker.name} — "} {
		table = strings.TrimPrefix(table, prefix)
	}
	k.table, k.tooltip, k.chart = parseLabel(table), parseLabel(k.schema.TooltipLabel), parseLabel(k.schema.ChartLabel)
}
