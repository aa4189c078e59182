package marker

import "github.com/tracefold/tracefold/core/profile"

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
				{Key: "sendThreadName", Label: "From", Format: "string"},
				{Key: "recvThreadName", Label: "To", Format: "string"},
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
	return k
}

// kindOf is the one lookup rule: a cell of Markers.Type alone gives the schema.
func (x *Index) kindOf(payloadType int32) int32 {
	if payloadType == profile.None {
		return noKind
	}
	if int(payloadType) < len(x.kindOfType) && x.kindOfType[payloadType] != noKind {
		return x.kindOfType[payloadType]
	}
	return x.addKind(payloadType)
}

func (x *Index) addKind(payloadType int32) int32 {
	x.kindOfType = append(x.kindOfType, make([]int32, x.p.Strings.Len()-len(x.kindOfType))...)
	x.kindOfType[payloadType] = int32(len(x.kinds))
	x.kinds = append(x.kinds, newKind(&x.p.Meta, x.p.Strings.Get(payloadType)))
	return x.kindOfType[payloadType]
}
