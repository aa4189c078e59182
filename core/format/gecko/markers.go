package gecko

import (
	"math"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
)

// markerReader reads the markers of one thread after another, and reuses its
// buffers. It leaves names and causes as indexes into the thread's own tables.
type markerReader struct {
	p       *profile.Profile
	process *process
	thread  *thread

	kinds    map[int32]*kind
	lastKind *kind
	template stackTemplate

	rows   profile.Markers
	keys   []float64
	cells  []float64
	out    []byte
	object profile.Object

	// A payload that refers to the thread's strings, which Firefox writes after
	// the markers, waits in drafts with a hole for each index.
	drafts  []byte
	holes   []hole
	waiting []draft
}

type hole struct {
	at    int // in drafts
	index int32
}

type draft struct {
	end, holesEnd int
	row           int32
}

func (m *markerReader) enter(p *process) {
	m.process, m.kinds, m.lastKind = p, map[int32]*kind{}, nil
}

func (m *markerReader) begin(t *thread) {
	m.thread = t
	for _, k := range m.kinds {
		k.lastPayload, k.lastWindow = profile.None, 0
	}
	r := &m.rows
	*r = profile.Markers{
		Name: r.Name[:0], Start: r.Start[:0], End: r.End[:0], Phase: r.Phase[:0], Category: r.Category[:0],
		Payload: r.Payload[:0], Type: r.Type[:0], Cause: r.Cause[:0],
	}
	m.keys, m.drafts, m.holes, m.waiting = m.keys[:0], m.drafts[:0], m.holes[:0], m.waiting[:0]
}

// markerLayout gives the position of each cell in a row.
type markerLayout struct{ name, start, end, phase, category, data int }

// noPhases is the position of the phase in rows from before there were any.
const noPhases = absent - 1

func layoutOf(known schema) markerLayout {
	return markerLayout{
		known.position("name"), known.position("startTime"), known.position("endTime"),
		known.position("phase"), known.position("category"), known.position("data"),
	}
}

func (m *markerReader) readRows(s *jsonscan.Scanner, known schema) {
	at := layoutOf(known)
	for s.Array(); s.More(); {
		m.readRow(s, &at)
	}
}

func cellAt(cells []float64, at int) float64 {
	if uint(at) < uint(len(cells)) {
		return cells[at]
	}
	return math.NaN()
}

func (m *markerReader) readRow(s *jsonscan.Scanner, at *markerLayout) {
	row := profile.Marker{Payload: profile.None, Type: profile.None, Cause: profile.None}
	var allocations *profile.Samples
	cells := m.cells[:0]
	for s.Array(); s.More(); {
		switch n := len(cells); {
		case n < at.data:
			cells = s.Run(cells, at.data-n)
		case n > at.data:
			cells = append(cells, s.Float())
		default:
			if s.Peek() == 'n' {
				s.Null()
			} else {
				allocations = m.readPayload(s, &row)
			}
			cells = append(cells, math.NaN())
		}
	}
	m.cells = cells
	row.Start, row.End = cellAt(cells, at.start), cellAt(cells, at.end)
	if allocations != nil {
		m.addAllocationTime(allocations, &row)
		return
	}
	at.classify(s, cells, &row)
	m.add(s, &row)
}

func (m *markerReader) addAllocationTime(allocations *profile.Samples, row *profile.Marker) {
	allocations.Time = profile.Push(allocations.Time, m.process.shifted(row.Start))
}

// classify gives a marker its name, phase and category.
func (at *markerLayout) classify(s *jsonscan.Scanner, cells []float64, row *profile.Marker) {
	name, nameOK := jsonscan.Index(cellAt(cells, at.name))
	phase, phaseOK := jsonscan.Index(cellAt(cells, at.phase))
	category, categoryOK := jsonscan.Index(cellAt(cells, at.category))
	if at.phase == noPhases {
		phase = 0
	}
	if !nameOK || !phaseOK || !categoryOK || uint32(phase) > uint32(profile.PhaseEnd) {
		s.Fail("the marker that ends here has no valid name, phase or category")
	}
	row.Name, row.Phase, row.Category = name, uint8(phase), category
}

func (m *markerReader) add(s *jsonscan.Scanner, row *profile.Marker) {
	if row.Category == profile.None {
		row.Category = m.p.Meta.DefaultCategory()
	}
	// Firefox writes 0 for a time that the phase has no use for.
	key := row.End
	if key == 0 || math.IsNaN(key) {
		key = row.Start
	}
	if math.IsNaN(key) {
		if key = row.End; math.IsNaN(key) {
			s.Fail("the marker that ends here has neither a start nor an end time")
		}
	}
	if shift := m.process.shift; shift != 0 {
		if row.Phase != profile.PhaseEnd || row.Start != 0 {
			row.Start = profile.RoundTime(row.Start + shift)
		}
		if row.Phase == profile.PhaseInterval || row.Phase == profile.PhaseEnd || row.End != 0 {
			row.End = profile.RoundTime(row.End + shift)
		}
	}
	m.keys = profile.Push(m.keys, key)
	m.rows.Add(*row)
}

// end gives the thread its markers, in time order.
func (m *markerReader) end(s *jsonscan.Scanner) {
	if s.Err() != nil {
		return
	}
	var done draft
	for _, d := range m.waiting {
		if missing, ok := m.fill(done, d); !ok {
			s.Fail("a marker of the thread that ends here refers to string %d, but there are %d", missing, len(m.thread.strings.shared))
			return
		}
		done = d
	}
	order := profile.SortedOrder(m.keys)
	if order == nil {
		order = make([]int32, len(m.keys))
		for i := range order {
			order[i] = int32(i)
		}
	}
	t := m.thread
	if len(order) > 0 {
		t.Markers = m.rows
		t.Markers.Table().Pick(order)
	}
	for _, table := range []*profile.Samples{&t.JSAllocations, &t.NativeAllocations} {
		table.MemoryAddress, table.ThreadID = nilIfNull(table.MemoryAddress), nilIfNull(table.ThreadID)
		table.Table("").SortBy(table.Time)
	}
}

// fill completes the draft that follows another.
func (m *markerReader) fill(before, d draft) (missing int32, ok bool) {
	out, from := m.out[:0], before.end
	for _, h := range m.holes[before.holesEnd:d.holesEnd] {
		if !m.thread.strings.has(h.index) {
			return h.index, false
		}
		out = jsonwrite.AppendInt(append(out, m.drafts[from:h.at]...), int64(m.thread.strings.intern(h.index, m.p.Strings)))
		from = h.at
	}
	m.out = append(out, m.drafts[from:d.end]...)
	m.rows.Payload[d.row] = m.p.Payloads.Add(m.out)
	return 0, true
}

// explainLate converts the string indexes of payloads whose schema came only
// with a later process.
func (m *markerReader) explainLate(p *process, t *thread) {
	var mapper profile.NumberMapper
	for _, payloadType := range p.unexplained {
		keys := m.p.Meta.StringFields(m.p.Strings.Get(payloadType))
		if keys == nil {
			continue
		}
		for row, rowType := range t.Markers.Type {
			if rowType != payloadType {
				continue
			}
			t.Markers.Payload[row] = m.p.Payloads.Add(mapper.Map(m.p.Payloads.Bytes(t.Markers.Payload[row]), keys, func(v float64) float64 {
				if index, _ := jsonscan.Index(v); t.strings.has(index) {
					return float64(t.strings.intern(index, m.p.Strings))
				}
				return math.NaN()
			}))
		}
	}
}
