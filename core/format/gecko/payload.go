package gecko

import (
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
)

// readPayload gives a marker its payload, type and cause. If the marker is an
// allocation, it returns the table that has taken it instead.
func (m *markerReader) readPayload(s *jsonscan.Scanner, row *profile.Marker) *profile.Samples {
	var text []byte
	var members []jsonscan.Member
	c, known := m.template.match(s)
	if known > 0 {
		text, members = s.RestOfMembers(known)
	} else {
		text, members = s.Members()
	}
	if text == nil {
		return nil
	}
	k := m.kindOf(typeOf(text, members))
	row.Type, row.Cause = k.index, c.stack
	if k.convert != nil {
		return m.convert(k, text, members, row)
	}
	holes := len(m.holes)
	if edited := m.applyRules(s, k, text, members, &c); edited || known > 0 {
		row.Cause = c.stack
		m.out = c.closePayload(m.out, m.process)
		text = m.out
	}
	switch {
	case len(m.holes) > holes:
		if cap(m.drafts)-len(m.drafts) < len(text) {
			m.drafts = slices.Grow(m.drafts, len(m.drafts)+len(text))
		}
		m.drafts = append(m.drafts, text...)
		m.waiting = profile.Push(m.waiting, draft{len(m.drafts), len(m.holes), int32(m.rows.Len())})
	case profile.SameText(m.p.Payloads.Get(k.lastPayload), profile.AsString(text)):
		row.Payload = k.lastPayload
	default:
		row.Payload = m.p.Payloads.Add(text)
		k.lastPayload = row.Payload
	}
	return nil
}

func typeOf(text []byte, members []jsonscan.Member) []byte {
	for i := range members {
		if key := members[i].Key(text); len(key) == 4 && string(key) == "type" {
			return members[i].Value(text)
		}
	}
	return nil
}

// applyRules reports whether the payload changes. If it does, or if text lacks
// its opening brace, m.out holds the result without its closing brace.
func (m *markerReader) applyRules(s *jsonscan.Scanner, k *kind, text []byte, members []jsonscan.Member, c *cause) (edited bool) {
	e := editor{out: append(m.out[:0], '{'), text: text}
	for i := range members {
		member := &members[i]
		a := k.actionFor(member.Key(text))
		if a == keep {
			e.keep(member)
			continue
		}
		value := member.Value(text)
		number := math.NaN()
		if value[0] <= '9' && value[0] != '"' && a != quote {
			number = s.Number(value)
		}
		switch {
		case a == drop, a == takeCause && m.template.learn(value, text[:member.End], i == 0, c), a == takeReadyCause && c.parse(value):
			e.flush()
		case a == quote && value[0] != '"':
			e.startMember(member)
			e.out = append(append(append(e.out, '"'), scalarOnly(value)...), '"')
		case a == shiftTime && !math.IsNaN(number):
			e.startMember(member)
			e.out = jsonwrite.AppendFloat(e.out, profile.RoundTime(number+m.process.shift))
		case a == mapString && !math.IsNaN(number):
			e.startMember(member)
			index, _ := jsonscan.Index(number)
			m.holes = profile.Push(m.holes, hole{len(m.drafts) + len(e.out), index})
		default:
			if a == noteWindow && number > 0 && number != k.lastWindow {
				k.lastWindow, m.thread.windows[number] = number, true
			}
			e.keep(member)
			continue
		}
		edited = true
	}
	if edited || text[0] != '{' {
		e.flush()
	}
	m.out = e.out
	return edited
}

// scalarOnly returns a value that is safe to put in quotes.
func scalarOnly(value []byte) []byte {
	if value[0] == '{' || value[0] == '[' {
		return nil
	}
	return value
}

// editor copies an object, with each run of unchanged members in one piece.
type editor struct {
	out, text        []byte
	runStart, runEnd int32
}

func (e *editor) keep(member *jsonscan.Member) {
	if e.runEnd == 0 {
		e.runStart = member.Start
	}
	e.runEnd = member.End
}

func (e *editor) flush() {
	if e.runEnd == 0 {
		return
	}
	if len(e.out) > 1 {
		e.out = append(e.out, ',')
	}
	e.out, e.runEnd = append(e.out, e.text[e.runStart:e.runEnd]...), 0
}

// startMember copies a member up to its value.
func (e *editor) startMember(member *jsonscan.Member) {
	e.keep(member)
	e.runEnd = member.ValueStart
	e.flush()
}
