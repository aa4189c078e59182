package edit

import (
	"math"

	"github.com/tracefold/tracefold/core/profile"
)

// renumbering gives the rows of one profile their indexes in another.
type renumbering struct {
	// rows holds the new index of each old row. A nil list changes nothing.
	rows [profile.RefCount][]int32

	// A string is copied when it is first asked for. Without to, strings stay as they are.
	from, to *profile.Strings
	copied   []int32 // the new index plus 1, or 0
}

func newRenumbering(from, to *profile.Strings) *renumbering {
	return &renumbering{from: from, to: to, copied: make([]int32, from.Len())}
}

func (r *renumbering) text(old int32) int32 {
	if r.copied[old] == 0 {
		r.copied[old] = r.to.InternBytes(r.from.Bytes(old)) + 1
	}
	return r.copied[old] - 1
}

// textNumber is text for an index in JSON. One that names no string becomes
// null, or else it would come to name another.
func (r *renumbering) textNumber(old float64) float64 {
	if index := indexBelow(old, len(r.copied)); index != profile.None {
		return float64(r.text(index))
	}
	return math.NaN()
}

// table replaces each column of indexes by a renumbered one.
func (r *renumbering) table(t profile.Table) {
	for _, c := range t.Columns {
		rows := r.rows[c.Ref]
		if c.Ref == profile.StringRef && r.to != nil {
			*c.Ints = mapCells(*c.Ints, r.text)
		} else if rows != nil {
			*c.Ints = profile.LookUp(rows, *c.Ints)
		}
	}
}

// thread renumbers all that a thread refers to.
func (r *renumbering) thread(t *profile.Thread) {
	for _, table := range t.Tables() {
		r.table(table)
	}
	if r.to != nil {
		mapTracerEvents(t, r.textNumber)
	}
}

// mapTracerEvents changes the string indexes of a thread's JS tracer.
func mapTracerEvents(t *profile.Thread, change func(float64) float64) {
	t.Extra.Edit("jsTracer", func(events *profile.Object) { editNumbers(events, change, "events") })
}

// profile renumbers every column of a profile that has its own threads.
func (r *renumbering) profile(p *profile.Profile) {
	for _, table := range p.SharedTables() {
		r.table(table)
	}
	for _, t := range p.Threads {
		r.thread(t)
	}
}

// mapCells returns a column in which each index is changed and None stays.
func mapCells(column []int32, change func(int32) int32) []int32 {
	changed := make([]int32, len(column))
	for i, cell := range column {
		if cell != profile.None {
			cell = change(cell)
		}
		changed[i] = cell
	}
	return changed
}

// payloadTypes returns the type of each payload as a string index, or None.
func payloadTypes(p *profile.Profile) []int32 {
	types := make([]int32, p.Payloads.Len())
	for i := range types {
		types[i] = profile.None
	}
	for _, t := range p.Threads {
		for row, payload := range t.Markers.Payload {
			if payload != profile.None {
				types[payload] = t.Markers.Type[row]
			}
		}
	}
	return types
}

// perType makes and keeps one value for each payload type.
func perType[T any](strings *profile.Strings, create func(payloadType string) T) func(int32) T {
	var (
		index  profile.PairIndex
		values []T
	)
	return func(payloadType int32) T {
		i := index.Intern(payloadType, 0, int32(len(values)))
		if int(i) == len(values) {
			values = append(values, create(strings.Get(payloadType)))
		}
		return values[i]
	}
}
