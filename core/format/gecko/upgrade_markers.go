package gecko

import (
	"math"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/marker/upgrade"
	"github.com/tracefold/tracefold/core/profile"
)

// markerUpgraders work on the raw payloads of one thread.
var markerUpgraders = []struct {
	version int
	apply   func(*profile.Profile, *profile.Thread)
}{
	{7, upgrade.TypeDOMEvents},
	{9, upgrade.GCStatus},
	{10, upgrade.SplitDOMEvents},
	{13, upgrade.TypeGraphicsPayloads},
	{15, upgrade.RenameDiskIO},
	{subcategories, upgrade.GuessMarkerCategories},
	{20, upgrade.Phases},
	{lastMarkerChange, func(p *profile.Profile, t *profile.Thread) { upgrade.DOMEventLatency(p, t, 0) }},
}

// lastMarkerChange is the first version whose markers are converted as they are read.
const lastMarkerChange = 21

// oldMarkers holds the markers of one thread as they are written, until its
// strings are known: their upgraders go by names.
type oldMarkers struct {
	profile.Thread
	payloads profile.Texts
	types    profile.Strings
}

func (old *oldMarkers) readRows(s *jsonscan.Scanner, known schema) {
	at, time := layoutOf(known), known.position("time")
	if time != absent {
		at.start, at.phase = time, noPhases
	}
	var cells []float64
	for s.Array(); s.More(); {
		row := profile.Marker{Payload: profile.None, Type: profile.None, Cause: profile.None}
		cells = cells[:0]
		for s.Array(); s.More(); {
			if len(cells) != at.data || s.Peek() == 'n' {
				cells = append(cells, s.Float())
				continue
			}
			text, members := s.Members()
			row.Payload, cells = old.payloads.Add(text), append(cells, math.NaN())
			if quoted := typeOf(text, members); quoted != nil {
				row.Type = old.types.InternBytes(jsonscan.Unquote(quoted))
			}
		}
		row.Start, row.End = cellAt(cells, at.start), cellAt(cells, at.end)
		at.classify(s, cells, &row)
		old.Markers.Add(row)
	}
}

// upgradeMarkers upgrades a thread's markers, and then converts them like new ones.
func (r *reader) upgradeMarkers(s *jsonscan.Scanner, t *thread, old *oldMarkers) {
	p, m := &profile.Profile{Meta: r.Meta, Strings: &old.types, Payloads: &old.payloads}, &old.Markers
	own := map[int32]int32{} // from the strings of p to those of the thread
	for row, name := range m.Name {
		if !t.strings.has(name) {
			s.Fail("a marker of the thread that ends here is named by string %d, but there are %d", name, len(t.strings.shared))
			return
		}
		m.Name[row] = p.Strings.Intern(t.strings.get(name))
		own[m.Name[row]] = name
	}
	for _, u := range markerUpgraders {
		if r.version < u.version {
			u.apply(p, &old.Thread)
		}
	}
	var payloads jsonscan.Scanner
	for i := 0; i < m.Len() && s.Err() == nil; i++ {
		row, name := m.Row(i), m.Name[i]
		if _, ok := own[name]; !ok {
			own[name] = t.strings.add(p.Strings.Get(name))
		}
		row.Name, row.Type, row.Payload = own[name], profile.None, profile.None
		var allocations *profile.Samples
		if text := p.Payloads.Bytes(m.Payload[i]); text != nil {
			allocations = r.markers.readPayload(payloads.Reset(text, s.Offset()), &row)
			s.Stop(payloads.Err())
		}
		if allocations != nil {
			r.markers.addAllocationTime(allocations, &row)
		} else {
			r.markers.add(s, &row)
		}
	}
}
