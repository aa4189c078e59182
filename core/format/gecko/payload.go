package gecko

import (
	"math"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
)

// readPayload gives a marker its payload, type and cause. If the marker is an
// allocation, it returns the table that has taken it instead.
func (m *markerReader) readPayload(s *jsonscan.Scanner, row *profile.Marker) *profile.Samples {
	var text []byte
	var members []jsonscan.Member
	var place *jsonscan.RecentObject
	c, known := cause{stack: profile.None}, 0
	if ahead := s.Buffered(); startsWithStack(ahead) {
		c, known = m.templates.match(s, ahead[len(stackFirst):])
	} else {
		var earlier int32
		var found bool
		if earlier, found, place = s.Recall(m.recent); found {
			same := m.rowAt(earlier)
			row.Payload, row.Type, row.Cause = same.Payload, same.Type, same.Cause
			return nil
		}
	}
	if known > 0 {
		text, members = s.RestOfMembers(len(stackFirst) + known)
	} else {
		text, members = s.Members()
	}
	if text == nil {
		return nil
	}
	k := m.kindOf(typeOf(text, members))
	row.Type, row.Cause = k.index, c.stack
	if k.convert != nil {
		return m.convert(s, k, text, members, row)
	}
	if place != nil {
		m.recent.Remember(place, text, int32(len(m.keys)))
	}
	holes := len(m.holes)
	if edited := m.applyRules(s, k, text, members, &c); edited || known > 0 {
		row.Cause = c.stack
		m.out = c.closePayload(m.out, m.process)
		text = m.out
	}
	if len(m.holes) == holes {
		row.Payload = m.p.Payloads.Add(text)
		return nil
	}
	m.drafts = append(profile.Grow(m.drafts, len(text)), text...)
	row.Payload = firstDraft - int32(len(m.waiting))
	m.waiting = profile.Push(m.waiting, draft{end: len(m.drafts), holesEnd: len(m.holes)})
	return nil
}

func typeOf(text []byte, members []jsonscan.Member) []byte {
	for i := range members {
		if key := members[i].Key(text); len(key) == 4 && key[0] == 't' && key[1] == 'y' && key[2] == 'p' && key[3] == 'e' {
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
		a := k.others
		if key := member.Key(text); len(key) == 0 || k.initials[len(key)%len(k.initials)]>>(key[0]&63)&1 != 0 {
			a = k.actionFor(key)
		}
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
		case a == drop, a == takeCause && m.templates.read(s, value, c), a == takeReadyCause && c.parse(value):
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
