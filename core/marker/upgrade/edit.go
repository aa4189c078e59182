// Package upgrade brings the markers, schemas and categories of old Firefox
// profiles up to date. Raw Gecko and processed input went through the same
// changes under different version numbers, so both readers pick from here.
package upgrade

import (
	"bytes"

	"github.com/tracefold/tracefold/core/profile"
)

// Filter picks the markers whose payloads are worth parsing.
type Filter func(m *profile.Markers, row int) bool

// Any picks every marker.
func Any(*profile.Markers, int) bool { return true }

// Named picks the markers with this name.
func Named(p *profile.Profile, name string) Filter {
	index := p.Strings.Find(name)
	return func(m *profile.Markers, row int) bool { return m.Name[row] == index }
}

// OfType picks the markers whose payload has this type.
func OfType(p *profile.Profile, payloadType string) Filter {
	index := p.Strings.Find(payloadType)
	return func(m *profile.Markers, row int) bool { return index != profile.None && m.Type[row] == index }
}

// Mentioning picks the markers whose payload has this word as a key or a value.
func Mentioning(p *profile.Profile, word string) Filter {
	quoted := []byte(`"` + word + `"`)
	return func(m *profile.Markers, row int) bool {
		return bytes.Contains(p.Payloads.Bytes(m.Payload[row]), quoted)
	}
}

// Edit calls change with the payload of each picked marker that has one, and
// stores the result along with its type.
func Edit(p *profile.Profile, t *profile.Thread, pick Filter, change func(row int, data *profile.Object)) {
	m := &t.Markers
	for row := range m.Len() {
		if m.Payload[row] == profile.None || !pick(m, row) {
			continue
		}
		old := p.Payloads.Bytes(m.Payload[row])
		data := profile.ParseObject(old)
		change(row, &data)
		if changed := data.JSON(); !bytes.Equal(changed, old) {
			m.Payload[row], m.Type[row] = p.Payloads.Add(changed), profile.None
			if data.Has("type") {
				m.Type[row] = p.Strings.Intern(data.Text("type"))
			}
		}
	}
}

// Within returns a change of the object in one member of a payload.
func Within(key string, change func(*profile.Object)) func(int, *profile.Object) {
	return func(_ int, data *profile.Object) { data.Edit(key, change) }
}

// EditList changes each object of the array in one member, if there is one.
func EditList(o *profile.Object, key string, change func(*profile.Object)) {
	if o.Has(key) {
		changed := func(item profile.Object) profile.Object { change(&item); return item }
		o.Set(key, profile.ListJSON(profile.ParseEach(o.Get(key), changed), profile.Object.JSON))
	}
}

// Rename gives a member, if there is one, another key.
func Rename(o *profile.Object, from, to string) {
	if value := o.Get(from); value != nil {
		o.Set(from, nil)
		o.Set(to, value)
	}
}
