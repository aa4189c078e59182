package profile

import (
	"math"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/jsonwrite"
)

// CauseEnd is how a reader should end a payload that has a cause: with the
// cause as its last member, and a null stack as the last member of that.
// AppendPayload is much faster on these.
const CauseEnd = `"stack":null}}`

// NetworkTimes are the members of a Network payload that time the phases of its request.
var NetworkTimes = []string{
	"domainLookupStart", "domainLookupEnd", "connectStart", "tcpConnectEnd", "secureConnectionStart",
	"connectEnd", "requestStart", "responseStart", "responseEnd",
}

// AppendPayload appends a marker's payload as the processed format writes it,
// with its cause stack in place.
func (p *Profile) AppendPayload(dst []byte, payload, cause int32) []byte {
	text := p.Payloads.Bytes(payload)
	switch {
	case payload == None:
		return append(dst, "null"...)
	case cause == None:
		return append(dst, text...)
	case strings.HasSuffix(AsString(text), CauseEnd):
		dst = append(dst, text[:len(text)-len("null}}")]...)
		return append(jsonwrite.AppendInt(dst, int64(cause)), "}}"...)
	}
	object := ParseObject(text)
	causeObject := ParseObject(object.Get("cause"))
	causeObject.SetFloat("stack", float64(cause))
	object.Set("cause", causeObject.JSON())
	return append(dst, object.JSON()...)
}

// NumberMapper rewrites numbers in payloads. It reuses its buffers, and its
// zero value is ready.
type NumberMapper struct {
	scanner jsonscan.Scanner
	out     []byte
}

// Map returns the payload with each of the given members that is a number
// replaced by what change makes of it. The result lasts until the next call.
func (m *NumberMapper) Map(payload []byte, keys []string, change func(float64) float64) []byte {
	text, members := m.scanner.Reset(payload, 0).Members()
	m.out = m.out[:0]
	done := int32(0)
	for i := range members {
		member := &members[i]
		if text[member.ValueStart] > '9' || !slices.Contains(keys, AsString(member.Key(text))) {
			continue
		}
		if value := m.scanner.Number(member.Value(text)); !math.IsNaN(value) {
			m.out = jsonwrite.AppendFloat(append(m.out, text[done:member.ValueStart]...), change(value))
			done = member.End
		}
	}
	m.out = append(m.out, text[done:]...)
	return m.out
}
