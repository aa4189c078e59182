package processed

import (
	"bytes"
	"slices"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// payloadReader holds the buffers that reading payloads reuses.
type payloadReader struct {
	// The columns so far.
	payload, kind, cause []int32

	whole, inner jsonscan.Scanner
	text         []byte
}

// payloadColumn reads the data of markers into Payload, Type and Cause.
func (r *reader) payloadColumn(s *jsonscan.Scanner, m *profile.Markers) {
	pr := &r.payloads
	pr.payload, pr.kind, pr.cause = pr.payload[:0], pr.kind[:0], pr.cause[:0]
	r.array(s, func(s *jsonscan.Scanner) {
		for s.Array(); s.More(); {
			payload, kind, cause := int32(profile.None), int32(profile.None), int32(profile.None)
			if s.Peek() == '{' {
				payload, kind, cause = r.payload(s)
			} else if !s.Null() {
				s.Fail("markers.data[%d] is neither an object nor null", len(pr.payload))
			}
			pr.payload, pr.kind, pr.cause = profile.Push(pr.payload, payload), profile.Push(pr.kind, kind), profile.Push(pr.cause, cause)
		}
	})
	m.Payload, m.Type, m.Cause = slices.Clone(pr.payload), slices.Clone(pr.kind), slices.Clone(pr.cause)
}

// payload stores one payload. Its type is an index into r.names.
func (r *reader) payload(s *jsonscan.Scanner) (payload, kind, cause int32) {
	text, members := s.Members()
	if len(members) > 0 && (members[0].ValueStart != members[0].KeyEnd+2 || (r.slabs != nil && mayHavePlaceholder(text, members))) {
		text, members = r.tidy(s, text)
	}
	kind, cause = profile.None, profile.None
	causeAt := profile.None
	for i := range members {
		switch m := &members[i]; string(m.Key(text)) {
		case "type":
			if text[m.ValueStart] == '"' {
				kind = r.names.InternBytes(jsonscan.Unquote(m.Value(text)))
			}
		case "cause":
			if text[m.ValueStart] == '{' {
				causeAt = i
			}
		}
	}
	if causeAt != profile.None {
		text, cause = r.payloads.takeCause(s, text, members, causeAt)
	}
	return r.Payloads.Add(text), kind, cause
}

// tidy returns a payload without white space and placeholders.
func (r *reader) tidy(s *jsonscan.Scanner, text []byte) ([]byte, []jsonscan.Member) {
	pr := &r.payloads
	pr.text = appendCompact(pr.text[:0], text)
	if text = pr.text; r.slabs != nil {
		text = r.slabs.expand(s, text)
	}
	text, members := pr.whole.Reset(text, s.Offset()).Members()
	s.Stop(pr.whole.Err())
	return text, members
}

// takeCause returns the stack of a payload's cause, and the payload with
// profile.CauseEnd in its place.
func (pr *payloadReader) takeCause(s *jsonscan.Scanner, text []byte, members []jsonscan.Member, causeAt int) ([]byte, int32) {
	causeText, causeMembers := pr.inner.Reset(members[causeAt].Value(text), 0).Members()
	stackAt := slices.IndexFunc(causeMembers, func(m jsonscan.Member) bool { return string(m.Key(causeText)) == "stack" })
	if stackAt < 0 {
		return text, profile.None
	}
	value := causeMembers[stackAt].Value(causeText)
	stack, ok := jsonscan.Index(pr.inner.Number(value))
	if !ok {
		s.Fail("the stack of a marker's cause is %s, which is no index", value)
	}
	if stack == profile.None {
		return text, stack
	}
	pr.text = append(appendOthers(pr.text[:0], text, members, causeAt), `"cause":`...)
	pr.text = append(appendOthers(pr.text, causeText, causeMembers, stackAt), profile.CauseEnd...)
	return pr.text, stack
}

// appendOthers opens an object with all members but one, each with a comma after it.
func appendOthers(dst, text []byte, members []jsonscan.Member, omit int) []byte {
	dst = append(dst, '{')
	if omit > 0 {
		dst = append(append(dst, text[members[0].Start:members[omit-1].End]...), ',')
	}
	if last := len(members) - 1; omit < last {
		dst = append(append(dst, text[members[omit+1].Start:members[last].End]...), ',')
	}
	return dst
}

// appendCompact appends valid JSON without the white space between its tokens.
func appendCompact(dst, text []byte) []byte {
	dst = slices.Grow(dst, len(text))
	for inString, i := false, 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			dst = append(dst, c, text[i+1])
			i++
		case c > ' ' || inString:
			dst = append(dst, c)
			inString = inString != (c == '"')
		}
	}
	return dst
}

func mayHavePlaceholder(text []byte, members []jsonscan.Member) bool {
	for i := range members {
		if m := &members[i]; text[m.ValueStart]|0x20 == '{' && bytes.IndexByte(m.Value(text), slabKey[0]) >= 0 {
			return true
		}
	}
	return text[members[0].Start+1] == slabKey[0]
}
