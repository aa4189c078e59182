package profile

import "slices"

// Schema describes the payloads whose "type" is its Name.
type Schema struct {
	Name                                              string
	TooltipLabel, TableLabel, ChartLabel, Description string
	// Display lists where the markers appear, such as "marker-chart".
	Display []string
	Fields  []Field
	Extra   Object
}

// FreeForm is the member of a schema that is true if its fields may hold any JSON.
const FreeForm = "freeForm"

// Field describes one member of a payload.
type Field struct {
	Key, Label string
	// Format is "" for a table, whose format is an object and stays in Extra.
	Format string
	Extra  Object
}

func (s *Schema) texts() []textField {
	return []textField{
		{"name", &s.Name, true}, {"tooltipLabel", &s.TooltipLabel, false}, {"tableLabel", &s.TableLabel, false},
		{"chartLabel", &s.ChartLabel, false}, {"description", &s.Description, false},
	}
}

func (f *Field) texts() []textField {
	return []textField{{"key", &f.Key, true}, {"label", &f.Label, false}, {"format", &f.Format, false}}
}

// ParseSchema converts one element of a processed profile's meta.markerSchema.
func ParseSchema(o Object) (s Schema) {
	s.Display, s.Fields = parseTexts(o.Get("display")), ParseEach(o.Get("fields"), ParseField)
	s.Extra = o.Without("display", "fields").takeTexts(s.texts())
	return s
}

// ParseField converts one element of a schema's fields.
func ParseField(o Object) (f Field) {
	f.Extra = o.takeTexts(f.texts())
	return f
}

// JSON returns the schema as the processed format writes it.
func (s Schema) JSON() []byte {
	o := s.Extra.withTexts(s.texts())
	o.Set("display", textsJSON(s.Display))
	o.Set("fields", ListJSON(s.Fields, Field.JSON))
	return o.JSON()
}

// JSON returns the field as the processed format writes it.
func (f Field) JSON() []byte { return f.Extra.withTexts(f.texts()).JSON() }

// HoldsStringIndex reports whether a number in this field indexes the strings.
func (f *Field) HoldsStringIndex() bool {
	return f.Format == "unique-string" || f.Format == "flow-id" || f.Format == "terminating-flow-id"
}

// Schema returns the schema of a payload type, or nil.
func (m *Meta) Schema(payloadType string) *Schema {
	if i := slices.IndexFunc(m.Schemas, func(s Schema) bool { return s.Name == payloadType }); i >= 0 {
		return &m.Schemas[i]
	}
	return nil
}

// AddSchema adds a schema unless one has its name.
func (m *Meta) AddSchema(s Schema) {
	if m.Schema(s.Name) == nil {
		m.Schemas = append(slices.Clip(m.Schemas), s)
	}
}

// StringFields returns the members in which payloads of a type hold string indexes.
func (m *Meta) StringFields(payloadType string) (keys []string) {
	if schema := m.Schema(payloadType); schema != nil {
		for _, field := range schema.Fields {
			if field.HoldsStringIndex() {
				keys = append(keys, field.Key)
			}
		}
	}
	if keys == nil && payloadType == "CompositorScreenshot" {
		return []string{"url"}
	}
	return keys
}
