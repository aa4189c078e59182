package marker

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/profile"
)

// Check returns the payload types that have no schema, and the labels that use
// a field which no marker of their type has or that mean nothing. Fields that
// a conditional tests are optional. Schemas that no marker uses are left out.
func (x *Index) Check() []Problem {
	var checks []kindCheck
	for _, t := range x.p.Threads {
		for row, payloadType := range t.Markers.Type {
			k := x.kindOf(payloadType)
			for len(checks) < len(x.kinds) {
				checks = append(checks, newKindCheck(x.kinds[len(checks)]))
			}
			c := &checks[k]
			if c.markers++; len(c.unseen) > 0 {
				c.see(&x.reader, x.p.Payloads.Bytes(t.Markers.Payload[row]))
			}
		}
	}
	var problems []Problem
	for k, c := range checks {
		if int32(k) != noKind && c.markers > 0 {
			problems = append(problems, c.problems()...)
		}
	}
	profile.SortStable(problems, func(a, b *Problem) int { return strings.Compare(a.Type, b.Type) })
	return problems
}

type kindCheck struct {
	*kind
	markers int
	// unseen holds the fields of the labels that no payload has had so far.
	unseen  []Problem
	invalid []Problem
}

func newKindCheck(k *kind) kindCheck {
	c := kindCheck{kind: k}
	if k.schema == nil || k.joining == byRequest || k.joining == byMessage {
		return c
	}
	for _, l := range [...][2]string{
		{"tableLabel", k.schema.TableLabel}, {"tooltipLabel", k.schema.TooltipLabel}, {"chartLabel", k.schema.ChartLabel},
	} {
		parts := parseLabel(l[1])
		for _, part := range parts {
			optional := slices.ContainsFunc(parts, func(p labelPart) bool { return p.kind == conditionalPart && p.text == part.text })
			if part.kind == invalidPart {
				c.invalid = noteUse(c.invalid, BadLabel, part.text, l[0])
			} else if part.kind == fieldPart && !optional {
				c.unseen = noteUse(c.unseen, MissingField, part.text, l[0])
			}
		}
	}
	return c
}

func noteUse(problems []Problem, kind, field, label string) []Problem {
	i := slices.IndexFunc(problems, func(p Problem) bool { return p.Field == field })
	if i == profile.None {
		return append(problems, Problem{Kind: kind, Field: field, Labels: []string{label}})
	}
	if !slices.Contains(problems[i].Labels, label) {
		problems[i].Labels = append(problems[i].Labels, label)
	}
	return problems
}

func (c *kindCheck) see(r *payloadReader, payload []byte) {
	r.read(payload)
	c.unseen = slices.DeleteFunc(c.unseen, func(p Problem) bool { return r.get(p.Field) != nil })
}

func (c *kindCheck) problems() []Problem {
	problems := slices.Concat(c.unseen, c.invalid)
	if c.schema == nil {
		problems = []Problem{{Kind: NoSchema}}
	}
	for i := range problems {
		p := &problems[i]
		p.Type, p.Markers = c.name, c.markers
		switch labels := strings.Join(p.Labels, ", "); p.Kind {
		case NoSchema:
			p.Message = fmt.Sprintf("Payload type %q has no schema.", p.Type)
		case MissingField:
			p.Message = fmt.Sprintf("Schema %q uses the field %q, which none of its markers has (in %s).", p.Type, p.Field, labels)
		default:
			p.Message = fmt.Sprintf("Schema %q uses {%s}, which is no part of a marker (in %s).", p.Type, p.Field, labels)
		}
	}
	return problems
}
