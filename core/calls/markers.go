package calls

import (
	"math"

	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
)

// Markers adds the markers of a function tracer: the values of calls, and
// events with a text. Times are in ms.
type Markers struct {
	builder     *profile.Builder
	call, event markerKind
	payload     []byte
}

// markerKind is unset until the first marker adds its schema and category.
type markerKind struct {
	set                   bool
	payloadType, category int32
}

// NewMarkers returns a source of markers for the threads of b.
func NewMarkers(b *profile.Builder) *Markers { return &Markers{builder: b} }

// Call adds the arguments and return value of a call. Either may be empty.
func (m *Markers) Call(t *profile.Thread, function string, start, end float64, arguments, returned []byte) {
	if !m.call.set {
		m.call = m.define("Call values", "blue", profile.Schema{
			Name: "CallValues", TableLabel: "{marker.data.arguments} → {marker.data.retval}", ChartLabel: "{marker.data.arguments}",
			Fields: []profile.Field{{Key: "arguments", Label: "Arguments", Format: "string"}, {Key: "retval", Label: "Return value", Format: "string"}},
		})
	}
	m.payload = append(m.payload[:0], `{"type":"CallValues"`...)
	m.field(`,"arguments":`, arguments)
	m.field(`,"retval":`, returned)
	m.add(t, m.call, function, profile.Marker{Phase: profile.PhaseInterval, Start: start, End: end})
}

// Event adds an instant. Its text may be empty.
func (m *Markers) Event(t *profile.Thread, name string, time float64, text []byte) {
	m.addEvent(t, name, text, profile.Marker{Phase: profile.PhaseInstant, Start: time, End: math.NaN()})
}

// Period is Event for something that lasts.
func (m *Markers) Period(t *profile.Thread, name string, start, end float64, text []byte) {
	m.addEvent(t, name, text, profile.Marker{Phase: profile.PhaseInterval, Start: start, End: end})
}

func (m *Markers) addEvent(t *profile.Thread, name string, text []byte, row profile.Marker) {
	if !m.event.set {
		m.event = m.define("Events", "orange", profile.Schema{
			Name: "TracerEvent", TableLabel: "{marker.data.text}", ChartLabel: "{marker.data.text}",
			Fields: []profile.Field{{Key: "text", Label: "Details", Format: "string"}},
		})
	}
	m.payload = append(m.payload[:0], `{"type":"TracerEvent"`...)
	m.field(`,"text":`, text)
	m.add(t, m.event, name, row)
}

func (m *Markers) define(category, color string, schema profile.Schema) markerKind {
	schema.Display = []string{"marker-chart", "marker-table"}
	m.builder.Meta.AddSchema(schema)
	return markerKind{true, m.builder.Strings.Intern(schema.Name), m.builder.Meta.Category(category, color)}
}

func (m *Markers) field(key string, text []byte) {
	if len(text) > 0 {
		m.payload = jsonwrite.AppendString(append(m.payload, key...), text)
	}
}

func (m *Markers) add(t *profile.Thread, kind markerKind, name string, row profile.Marker) {
	m.payload = append(m.payload, '}')
	row.Name, row.Payload = m.builder.Strings.Intern(name), m.builder.Payloads.Add(m.payload)
	row.Type, row.Category, row.Cause = kind.payloadType, kind.category, profile.None
	t.Markers.Add(row)
}

// Start returns when the frame that is open at a depth was entered. For an
// inherited frame it is the time of the latest event.
func (t *Thread) Start(depth int) int64 {
	if call := t.open[depth].call; call != profile.None {
		return unpack(t.calls.Start[call])
	}
	return t.now
}
