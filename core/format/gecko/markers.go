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

	kinds map[int32]*kind
	// recentKinds spares most look-ups in kinds.
	recentKinds [64]*kind
	templates   stackTemplates
	// recent gives the row of an earlier marker with the same payload.
	recent *jsonscan.RecentObjects

	// rows holds the markers of the thread in blocks, and keys the time that orders each.
	rows []*[blockRows]profile.Marker
	keys []float64
	// row is the marker that is being read.
	row    profile.Marker
	cells  [maxColumns]float64
	out    []byte
	object profile.Object

	// A payload that refers to the thread's strings, which Firefox writes after
	// the markers, waits in drafts with a hole for each index.
	drafts  []byte
	holes   []hole
	waiting []draft
}

const blockRows = 1024

func (m *markerReader) rowAt(i int32) *profile.Marker {
	return &m.rows[uint32(i)/blockRows][uint32(i)%blockRows]
}

// firstDraft is the Payload of a marker that has the first draft. The others count down.
const firstDraft = profile.None - 1

type hole struct {
	at    int // in drafts
	index int32
}

type draft struct {
	end, holesEnd int
	payload       int32
}

func (m *markerReader) enter(p *process) {
	m.process, m.kinds, m.recentKinds = p, map[int32]*kind{}, [len(m.recentKinds)]*kind{}
}

func (m *markerReader) begin(t *thread) {
	m.thread = t
	for _, k := range m.kinds {
		k.lastWindow = 0
	}
	m.recent.Forget()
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
	row := &m.row
	row.Payload, row.Type, row.Cause = profile.None, profile.None, profile.None
	var allocations *profile.Samples
	n, closed := s.Leading(m.cells[:max(at.data, 0)])
	for ; !closed && s.More(); n++ {
		cell := math.NaN()
		if n != at.data || s.Peek() == 'n' {
			cell = s.Float()
		} else {
			allocations = m.readPayload(s, row)
		}
		if n < len(m.cells) {
			m.cells[n] = cell
		}
	}
	cells := m.cells[:min(n, len(m.cells))]
	row.Start, row.End = cellAt(cells, at.start), cellAt(cells, at.end)
	if allocations != nil {
		m.addAllocationTime(allocations, row)
		return
	}
	at.classify(s, cells, row)
	m.add(s, row)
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
	n := len(m.keys)
	if n == len(m.rows)*blockRows {
		m.rows = append(m.rows, new([blockRows]profile.Marker))
	}
	m.keys = profile.Push(m.keys, key)
	*m.rowAt(int32(n)) = *row
}

// end gives the thread its markers, in time order.
func (m *markerReader) end(s *jsonscan.Scanner) {
	if s.Err() != nil {
		return
	}
	var done draft
	for i := range m.waiting {
		d := &m.waiting[i]
		if missing, ok := m.fill(&done, d); !ok {
			s.Fail("a marker of the thread that ends here refers to string %d, but there are %d", missing, len(m.thread.strings.shared))
			return
		}
		done = *d
	}
	t, n := m.thread, len(m.keys)
	t.Markers = profile.Markers{
		Name: make([]int32, n), Start: make([]float64, n), End: make([]float64, n), Phase: make([]uint8, n),
		Category: make([]int32, n), Payload: make([]int32, n), Type: make([]int32, n), Cause: make([]int32, n),
	}
	order := profile.SortedOrder(m.keys)
	for from := 0; from < n; from += blockRows {
		m.store(&t.Markers, order, from, min(from+blockRows, n))
	}
	for _, table := range []*profile.Samples{&t.JSAllocations, &t.NativeAllocations} {
		table.MemoryAddress, table.ThreadID = nilIfNull(table.MemoryAddress), nilIfNull(table.ThreadID)
		table.Table("").SortBy(table.Time)
	}
}

// store fills some rows of the columns. A nil order is that of the input.
func (m *markerReader) store(to *profile.Markers, order []int32, from, end int) {
	for i := from; i < end; i++ {
		source := int32(i)
		if order != nil {
			source = order[i]
		}
		row := m.rowAt(source)
		to.Name[i], to.Start[i], to.End[i], to.Phase[i] = row.Name, row.Start, row.End, row.Phase
		to.Category[i], to.Payload[i], to.Type[i], to.Cause[i] = row.Category, row.Payload, row.Type, row.Cause
		if row.Payload <= firstDraft {
			to.Payload[i] = m.waiting[firstDraft-row.Payload].payload
		}
	}
}

// fill completes the draft that follows another.
func (m *markerReader) fill(before, d *draft) (missing int32, ok bool) {
	out, from := m.out[:0], before.end
	for _, h := range m.holes[before.holesEnd:d.holesEnd] {
		if !m.thread.strings.has(h.index) {
			return h.index, false
		}
		out = jsonwrite.AppendInt(append(out, m.drafts[from:h.at]...), int64(m.thread.strings.intern(h.index, m.p.Strings)))
		from = h.at
	}
	out = append(out, m.drafts[from:d.end]...)
	m.out, d.payload = out, m.p.Payloads.Add(out)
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
