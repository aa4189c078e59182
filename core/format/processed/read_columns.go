package processed

import (
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// formerNames maps a table and the name that a column once had to its name now.
var formerNames = map[[2]string]string{
	{"markers", "time"}:               "startTime",
	{"samples", "duration"}:           "weight",
	{"jsAllocations", "duration"}:     "weight",
	{"nativeAllocations", "duration"}: "weight",
	{"sources", "uuid"}:               "id",
}

// The columns that hold another one as differences.
const (
	timeDeltasKey   = "timeDeltas"
	prefixOffsetKey = "prefixOffset"
)

func (r *reader) table(s *jsonscan.Scanner, table profile.Table, sc *scope) {
	r.tableWith(s, table, sc, "", nil)
}

// tableWith reads the columns of a table, and leaves one member to readSpecial.
func (r *reader) tableWith(s *jsonscan.Scanner, table profile.Table, sc *scope, special string, readSpecial func(*jsonscan.Scanner)) {
	length := math.NaN()
	r.members(s, func(s *jsonscan.Scanner, key string) {
		c := columnNamed(table, key)
		switch {
		case key == "length":
			length = s.Float()
		case key == special && readSpecial != nil:
			readSpecial(s)
		case c == nil, key == timeDeltasKey && c.Len() > 0:
			s.Skip()
		default:
			r.column(s, table, c)
			switch key {
			case timeDeltasKey:
				sumDeltas(*c.Floats)
			case prefixOffsetKey:
				prefixesOfOffsets(s, *c.Ints)
			}
		}
	})
	sc.read = append(sc.read, readTable{table, length})
}

// columnNamed returns the column that a member fills, or nil.
func columnNamed(table profile.Table, key string) *profile.Column {
	switch key {
	case timeDeltasKey:
		key = "time"
	case prefixOffsetKey:
		key = "prefix"
	default:
		if name, ok := formerNames[[2]string{table.Name, key}]; ok {
			key = name
		}
	}
	for i := range table.Columns {
		if c := &table.Columns[i]; c.Name == key && (!c.Is(profile.Private) || key == "prefix") {
			return c
		}
	}
	return nil
}

func sumDeltas(times []float64) {
	now := 0.0
	for i, delta := range times {
		now += delta
		times[i] = profile.RoundTime(now)
	}
}

func prefixesOfOffsets(s *jsonscan.Scanner, column []int32) {
	for i, offset := range column {
		if uint32(offset) > uint32(i) {
			s.Fail("stackTable.prefixOffset[%d] is %d, which leads to no earlier stack", i, offset)
			return
		}
		if column[i] = int32(i) - offset; offset == 0 {
			column[i] = profile.None
		}
	}
}

// column reads an array or a slab. It leaves the column alone if that is null.
func (r *reader) column(s *jsonscan.Scanner, table profile.Table, c *profile.Column) {
	switch {
	case c.Is(profile.Inline):
		r.array(s, func(s *jsonscan.Scanner) { *c.Ints = r.inlineTexts(s) })
	case s.Null():
	case r.atPlaceholder(s):
		if slab := r.slabs.placeholder(s); slab.kind == slabJSON {
			r.slabs.inJSON(s, slab, func(s *jsonscan.Scanner) { r.column(s, table, c) })
		} else if !r.slabs.readInPlace(s, slab, c) {
			convertColumn(s, table.Name, c, r.slabs.numbers(s, slab))
		}
	case c.Floats != nil:
		*c.Floats = readCells(s, &r.floats, rowsSoFar(table), math.NaN(), func(int) float64 { return s.Float() })
	default:
		readOne := func(row int) int32 { return toInt(s, table.Name, c, row, s.Float()) }
		if c.Ints != nil {
			*c.Ints = readCells(s, &r.ints, rowsSoFar(table), profile.None, readOne)
		} else {
			r.ints = appendCells(s, r.ints[:0], profile.None, readOne)
			*c.Bytes = saturatedBytes(r.ints)
		}
	}
}

// rowsSoFar returns the length of a column that has been read, or 0.
func rowsSoFar(table profile.Table) (rows int) {
	for i := range table.Columns {
		rows = max(rows, table.Columns[i].Len())
	}
	return rows
}

// readCells returns a column with no room to spare. Unless the number of rows
// can be guessed, it grows in scratch first.
func readCells[T int32 | float64](s *jsonscan.Scanner, scratch *[]T, rows int, none T, readOne func(row int) T) []T {
	if rows > 0 {
		return appendCells(s, make([]T, 0, rows), none, readOne)
	}
	*scratch = appendCells(s, (*scratch)[:0], none, readOne)
	return append([]T{}, *scratch...)
}

// appendCells reads an array, and leaves its unusual cells to readOne.
func appendCells[T int32 | float64](s *jsonscan.Scanner, cells []T, none T, readOne func(row int) T) []T {
	for s.Array(); s.More(); {
		cells = cells[:len(cells)+jsonscan.Cells(s, cells[len(cells):cap(cells)], none)]
		cells = profile.Push(cells, readOne(len(cells)))
	}
	return cells
}

// toInt converts a cell. In a column that holds no indexes, one that is out of
// range is unknown: producers write 2^32-1 for a line that they do not know.
func toInt(s *jsonscan.Scanner, table string, c *profile.Column, row int, cell float64) int32 {
	index, ok := jsonscan.Index(cell)
	if ok {
		return index
	}
	if c.Ref != profile.NoRef {
		s.Fail("%s.%s[%d] is %v, which is no index", table, c.Name, row, cell)
	}
	return profile.None
}

func convertColumn(s *jsonscan.Scanner, table string, c *profile.Column, cells []float64) {
	if c.Floats != nil {
		*c.Floats = cells
		return
	}
	ints := make([]int32, len(cells))
	for row, cell := range cells {
		ints[row] = toInt(s, table, c, row, cell)
	}
	if c.Ints != nil {
		*c.Ints = ints
	} else {
		*c.Bytes = saturatedBytes(ints)
	}
}

func saturatedBytes(ints []int32) []uint8 {
	cells := make([]uint8, len(ints))
	for i, cell := range ints {
		cells[i] = uint8(min(max(cell, 0), math.MaxUint8))
	}
	return cells
}

// inlineTexts reads an array of strings as indexes into r.names.
func (r *reader) inlineTexts(s *jsonscan.Scanner) []int32 {
	r.ints = r.ints[:0]
	for s.Array(); s.More(); {
		index := int32(profile.None)
		if s.Peek() == '"' {
			index = r.names.InternBytes(s.Bytes())
		} else if !s.Null() {
			index = r.names.Intern(s.Text())
		}
		r.ints = profile.Push(r.ints, index)
	}
	return slices.Clone(r.ints)
}

// stringArray adds a table of strings to the profile's. The first one keeps its
// indexes, even if it repeats a string, so payloads that use them stay right.
func (r *reader) stringArray(s *jsonscan.Scanner, sc *scope) {
	sc.hasTexts, sc.textsInPlace, sc.texts = true, r.Strings.Len() == 0, nil
	r.elements(s, func(s *jsonscan.Scanner) {
		var index int32
		if s.Peek() == '"' {
			index = r.Strings.InternBytes(s.Bytes())
		} else {
			index = r.Strings.Intern(s.Text())
		}
		if sc.textsInPlace && int(index) < len(sc.texts) {
			r.Strings.Add(r.Strings.Bytes(index))
		}
		sc.texts = profile.Push(sc.texts, index)
	})
}
