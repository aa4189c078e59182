package marker

import (
	"slices"
	"strings"
)

// label is a parsed template such as "{marker.name}: {marker.data.url}".
type label []labelPart

type partKind uint8

const (
	literalPart     partKind = iota
	propertyPart             // {marker.name}
	fieldPart                // {marker.data.key}
	conditionalPart          // {marker.data.key ? 'yes' : 'no'}
	invalidPart
)

type labelPart struct {
	kind partKind
	// text is the literal, the property, the key or the invalid expression.
	text    string
	yes, no string
}

var properties = []string{"name", "category", "start", "end", "duration"}

func parseLabel(template string) (parts label) {
	for template != "" {
		before, rest, _ := strings.Cut(template, "{")
		expression, after, closed := strings.Cut(rest, "}")
		switch {
		case !closed:
			return append(parts, labelPart{text: template})
		case expression == "":
			parts = append(parts, labelPart{text: before + "{}"})
		default:
			parts = append(parts, labelPart{text: before}, parseExpression(expression))
		}
		template = after
	}
	return parts
}

func parseExpression(expression string) labelPart {
	invalid := labelPart{kind: invalidPart, text: expression}
	subject, choices, isConditional := strings.Cut(expression, "?")
	property, ok := strings.CutPrefix(strings.TrimSpace(subject), "marker.")
	key, isField := strings.CutPrefix(property, "data.")
	switch {
	case ok && !isConditional && slices.Contains(properties, property):
		return labelPart{kind: propertyPart, text: property}
	case !ok || !isField || key == "":
		return invalid
	case !isConditional:
		return labelPart{kind: fieldPart, text: key}
	}
	pieces := strings.Split(choices, "'")
	if len(pieces) != 5 || strings.TrimSpace(pieces[0]+pieces[4]) != "" || strings.TrimSpace(pieces[2]) != ":" {
		return invalid
	}
	return labelPart{kind: conditionalPart, text: key, yes: pieces[1], no: pieces[3]}
}

// label fills in a template. A missing field and an invalid part leave nothing.
func (m *opened) label(parts label) string {
	var text strings.Builder
	for _, part := range parts {
		switch part.kind {
		case literalPart:
			text.WriteString(part.text)
		case propertyPart:
			text.WriteString(m.property(part.text))
		case fieldPart:
			value, _ := m.formatted(part.text)
			text.WriteString(value)
		case conditionalPart:
			if m.isSet(part.text) {
				text.WriteString(part.yes)
			} else {
				text.WriteString(part.no)
			}
		}
	}
	return strings.TrimSpace(text.String())
}

func (m *opened) property(name string) string {
	d, row := m.d, m.row
	switch {
	case name == "name":
		return m.name(d.name[row])
	case name == "category":
		return m.p.Meta.Categories[d.category(row)].Name
	case name == "start":
		return formatDuration(m.sinceFirstEvent(d.start[row]))
	case d.flags[row]&instant != 0:
		return "unknown"
	case name == "end":
		return formatDuration(m.sinceFirstEvent(d.end[row]))
	}
	return formatDuration(d.end[row] - d.start[row])
}
