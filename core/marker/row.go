package marker

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/profile"
)

// opened is a marker whose payloads are in the readers of the index. The
// members of its end count, and then those of its start.
type opened struct {
	*Index
	d   *derived
	row int32
	// endKind describes what reader holds, and startKind what startReader does.
	kind, endKind, startKind *kind
}

func (x *Index) open(d *derived, row int32) opened {
	m := opened{Index: x, d: d, row: row, kind: x.kinds[d.kind[row]]}
	read := func(r *payloadReader, row int32) *kind {
		if row == profile.None || int(row) >= d.raw.Len() {
			r.read(nil)
			return x.kinds[noKind]
		}
		r.read(x.p.Payloads.Bytes(d.raw.Payload[row]))
		return x.kinds[x.kindOf(d.raw.Type[row])]
	}
	start := int32(profile.None)
	if d.flags[row]&paired != 0 {
		start = d.link[row]
	}
	m.endKind, m.startKind = read(&x.reader, row), read(&x.startReader, start)
	return m
}

// member returns a value, nil for null, and what its own payload's schema says about it.
func (m *opened) member(key string) ([]byte, *profile.Field) {
	value, k := m.reader.get(key), m.endKind
	if value == nil {
		value, k = m.startReader.get(key), m.startKind
	}
	if value == nil || value[0] == 'n' {
		return nil, nil
	}
	return value, k.field(key)
}

// formatted returns a field as text, and whether the marker has it.
func (m *opened) formatted(key string) (string, bool) {
	if m.d.flags[m.row]&ofMessage != 0 {
		if text := m.messageField(key); text != "" {
			return text, true
		}
	}
	value, field := m.member(key)
	if value == nil {
		return "", false
	}
	return m.formatField(field, value), true
}

func (m *opened) messageField(key string) string {
	switch key {
	case senderKey:
		return m.threadTitle(m.endpoint(m.d, m.row, sent))
	case receiverKey:
		return m.threadTitle(m.endpoint(m.d, m.row, received))
	case directionKey:
		process, _ := m.formatted("otherPid")
		if m.ipc.phases[m.d.link[m.row]].sending() {
			return "sent to " + cmp.Or(m.messageField(receiverKey), process)
		}
		return "received from " + cmp.Or(m.messageField(senderKey), process)
	}
	return ""
}

// isSet reports whether a field is there and is not false, zero or empty.
func (m *opened) isSet(key string) bool {
	value, field := m.member(key)
	if field != nil && field.HoldsStringIndex() {
		return m.formatField(field, value) != ""
	}
	if number, err := strconv.ParseFloat(string(value), 64); err == nil {
		return number != 0
	}
	return value != nil && string(value) != "false" && string(value) != `""`
}

func (m *opened) fields() (fields []Field) {
	for i := range m.kind.fields {
		field := &m.kind.fields[i]
		if value, ok := m.formatted(field.Key); ok && !field.Extra.Bool("hidden") {
			fields = append(fields, Field{field.Key, cmp.Or(field.Label, field.Key), value})
		}
	}
	if len(m.kind.fields) > 0 {
		return fields
	}
	seen := map[string]bool{}
	for _, r := range [...]*payloadReader{&m.reader, &m.startReader} {
		for i := range r.members {
			key, value := strings.Clone(r.key(i)), r.members[i].Value(r.text)
			if !seen[key] && value[0] != 'n' && m.kind.isContent(key) {
				field := m.startKind.field(key)
				if r == &m.reader {
					field = nil
				}
				fields = append(fields, Field{key, key, m.formatField(field, value)})
			}
			seen[key] = true
		}
	}
	return fields
}

func (x *Index) describe(d *derived, row int32, brief bool, stack func(int32) []string) Row {
	t, m := x.p.Threads[d.thread], x.open(d, row)
	r := Row{
		ID: ID{d.thread, row}, ThreadName: t.Name, TID: t.TID, Name: x.name(d.name[row]), Type: m.kind.name,
		Category: d.category(row), CategoryName: x.p.Meta.Categories[d.category(row)].Name,
		Start: x.sinceFirstEvent(d.start[row]), End: x.sinceFirstEvent(d.end[row]), Duration: profile.RoundTime(d.end[row] - d.start[row]),
		Instant: d.flags[row]&instant != 0, Incomplete: d.flags[row]&incomplete != 0, Label: m.label(m.kind.table),
	}
	if int(row) < len(d.raw.ThreadID) && d.raw.ThreadID[row] != profile.None {
		r.TID = x.p.Strings.Get(d.raw.ThreadID[row])
	}
	if brief {
		return r
	}
	r.TooltipLabel, r.ChartLabel, r.Fields = cmp.Or(m.label(m.kind.tooltip), r.Name), m.label(m.kind.chart), m.fields()
	if m.kind.schema != nil {
		r.Description = m.kind.schema.Description
	}
	if cause := d.cause(row); cause != profile.None {
		r.Stack = stack(cause)
	}
	return r
}

func (x *Index) funcNames(stack int32) (names []string) {
	for p := x.p; stack != profile.None; stack = p.Stacks.Prefix[stack] {
		names = append(names, p.FuncName(p.Frames.Func[p.Stacks.Frame[stack]]))
	}
	slices.Reverse(names)
	return names
}
