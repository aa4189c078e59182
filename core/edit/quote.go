package edit

import (
	"bytes"
	"slices"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
)

// QuoteObjects returns p with the objects in free-form payloads as JSON text.
// Firefox Profiler has no format for them, and would show "[object Object]".
func QuoteObjects(p *profile.Profile) *profile.Profile {
	isFreeForm := perType(p.Strings, func(name string) bool {
		schema := p.Meta.Schema(name)
		return schema != nil && schema.Extra.Bool(profile.FreeForm)
	})
	if !slices.ContainsFunc(p.Meta.Schemas, func(s profile.Schema) bool { return s.Extra.Bool(profile.FreeForm) }) {
		return p
	}
	out := *p
	out.Payloads = p.Payloads.Pick(profile.Identity(p.Payloads.Len()))
	var q quoter
	for i, payloadType := range payloadTypes(p) {
		if isFreeForm(payloadType) && q.quote(p.Payloads.Bytes(int32(i))) {
			out.Payloads.Replace(int32(i), q.text)
		}
	}
	return &out
}

type quoter struct {
	scanner jsonscan.Scanner
	text    []byte
}

// quote makes the text of a payload, unless it needs no change.
func (q *quoter) quote(payload []byte) (changed bool) {
	if bytes.IndexByte(payload[1:], '{') < 0 {
		return false
	}
	text, members := q.scanner.Reset(payload, 0).Members()
	done := int32(0)
	q.text = q.text[:0]
	for i := range members {
		m := &members[i]
		if value := m.Value(text); value[0] != '"' && bytes.IndexByte(value, '{') >= 0 && string(m.Key(text)) != "cause" {
			q.text, done = jsonwrite.AppendString(append(q.text, text[done:m.ValueStart]...), profile.AsString(value)), m.End
		}
	}
	q.text = append(q.text, text[done:]...)
	return done > 0
}
