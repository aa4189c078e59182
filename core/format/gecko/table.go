package gecko

import (
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

const (
	// maxColumns limits the positions in a schema. Firefox uses at most 10.
	maxColumns = 64
	blockCells = 4096
	absent     = -1
)

// schema gives the position of each column in the rows of a table.
type schema profile.Object

// position returns where a column is in a row, or absent.
func (o schema) position(name string) int {
	if at := profile.Object(o).Float(name); at >= 0 && at < maxColumns {
		return int(at)
	}
	return absent
}

// bit returns the column's bit in a set of positions.
func (o schema) bit(name string) uint64 { return 1 << uint(o.position(name)) }

// readTable reads an object with a schema and data, and hands the data to rows
// when both are known.
func readTable(s *jsonscan.Scanner, rows func(*jsonscan.Scanner, schema)) {
	var known schema
	var early *jsonscan.Scanner
	for s.Object(); s.NextKey(); {
		switch key := string(s.Key); {
		case s.Null():
		case key == "schema":
			known = schema(profile.ReadObject(s))
		case key != "data":
			s.Skip()
		case known == nil:
			early = s.Capture()
		default:
			rows(s, known)
		}
	}
	if early != nil && known == nil {
		s.Fail("a table has data but no schema")
	} else if early != nil {
		rows(early, known)
		s.Stop(early.Err())
	}
}

// column names a numeric column and where its cells go. It stays empty if the
// schema lacks it.
type column struct {
	name   string
	floats *[]float64
	ints   *[]int32
	// sparse marks a column that most threads have nothing in.
	sparse bool
}

func floats(name string, cells *[]float64) column { return column{name: name, floats: cells} }
func ints(name string, cells *[]int32) column     { return column{name: name, ints: cells} }

func sparse(name string, cells *[]float64) column {
	return column{name: name, floats: cells, sparse: true}
}

// tableReader reads tables of numbers. Its columns grow once and serve every
// table, which gets copies of just the right size.
type tableReader struct {
	block   []float64
	columns [][]float64
	allNull []float64
}

// nulls returns a column of NaN, which shares its memory with others.
func (t *tableReader) nulls(n int) []float64 {
	if n > len(t.allNull) {
		t.allNull = slices.Repeat([]float64{math.NaN()}, max(n, 2*len(t.allNull)))
	}
	return t.allNull[:n:n]
}

func (t *tableReader) read(s *jsonscan.Scanner, columns ...column) {
	if t.block == nil {
		t.block, t.columns = make([]float64, blockCells), make([][]float64, maxColumns)
	}
	readTable(s, func(s *jsonscan.Scanner, known schema) {
		positions := make([]int, len(columns))
		width, numeric := min(max(len(known), 1), maxColumns), uint64(0)
		for i, c := range columns {
			t.columns[i] = t.columns[i][:0]
			if positions[i] = known.position(c.name); positions[i] != absent {
				width, numeric = max(width, positions[i]+1), numeric|known.bit(c.name)
			}
		}
		for s.Array(); s.More(); {
			rows := s.Rows(t.block, width, numeric)
			for i, at := range positions {
				if at != absent {
					t.columns[i] = appendEvery(t.columns[i], t.block[at:], width, rows)
				}
			}
		}
		for i, c := range columns {
			if c.sparse && nilIfNull(t.columns[i]) == nil {
				*c.floats = t.nulls(len(t.columns[i]))
			} else if c.floats != nil {
				*c.floats = slices.Clone(t.columns[i])
			} else if bad := toIndexes(c.ints, t.columns[i]); bad != absent {
				s.Fail("row %d of the table that ends here has %v as its %s, which is no index", bad, t.columns[i][bad], c.name)
			}
		}
	})
}

// appendEvery appends n cells that lie stride apart.
func appendEvery(dst, cells []float64, stride, n int) []float64 {
	dst = profile.Grow(dst, n)
	added := dst[len(dst) : len(dst)+n]
	for i := range added {
		added[i] = cells[i*stride]
	}
	return dst[:len(dst)+n]
}

// toIndexes converts a column, and returns the first row that is no index.
func toIndexes(dst *[]int32, cells []float64) (bad int) {
	indexes := make([]int32, len(cells))
	for i, cell := range cells {
		var ok bool
		if indexes[i], ok = jsonscan.Index(cell); !ok {
			return i
		}
	}
	*dst = indexes
	return absent
}

// nilIfNull drops a column that holds nothing.
func nilIfNull(cells []float64) []float64 {
	for _, cell := range cells {
		if !math.IsNaN(cell) {
			return cells
		}
	}
	return nil
}

// smallTable converts a table of any values to one object for each row.
func smallTable(text []byte) (rows []profile.Object) {
	table := profile.ParseObject(text)
	known := schema(profile.ParseObject(table.Get("schema")))
	for _, row := range profile.ParseList(table.Get("data")) {
		cells := profile.ParseList(row)
		object := make(profile.Object, len(known))
		for i, name := range known {
			object[i] = profile.Member{Key: name.Key, Value: []byte("null")}
			if at := known.position(name.Key); at != absent && at < len(cells) {
				object[i].Value = cells[at]
			}
		}
		rows = append(rows, object)
	}
	return rows
}

// asColumns writes rows as the processed format does, a list for each column.
func asColumns(rows []profile.Object, names ...string) []byte {
	var table profile.Object
	for _, name := range names {
		table.Set(name, profile.ListJSON(rows, func(row profile.Object) []byte {
			if !row.Has(name) {
				return []byte("null")
			}
			return row.Get(name)
		}))
	}
	table.SetFloat("length", float64(len(rows)))
	return table.JSON()
}

func keysOf(rows []profile.Object) (names []string) {
	for _, row := range rows[:min(len(rows), 1)] {
		for _, m := range row {
			names = append(names, m.Key)
		}
	}
	return names
}
