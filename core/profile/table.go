package profile

import (
	"slices"
)

// Ref says which table the cells of a column index.
type Ref uint8

// The tables that can be indexed. A shared table refers only to itself and to
// those after it, so one pass in this order follows every reference.
const (
	NoRef Ref = iota
	StackRef
	FrameRef
	FuncRef
	ResourceRef
	SymbolRef
	LocationRef
	SourceRef
	LibRef
	CategoryRef
	PayloadRef
	StringRef
	RefCount
)

// Traits say what a column may hold, and how the processed format writes it.
type Traits uint8

// The traits of a column.
const (
	Nullable Traits = 1 << iota // may hold None or NaN, written as null
	Sentinel                    // may hold None, written as -1
	Boolean                     // written as true and false
	Inline                      // a string index, written as the string itself
	Optional                    // may be empty as a whole, and is then left out
	Private                     // not a column of the processed format
)

// Column describes one column, so that validating, copying, reading and
// writing need no code for each table. One of Ints, Floats and Bytes is set.
type Column struct {
	Name   string
	Ints   *[]int32
	Floats *[]float64
	Bytes  *[]uint8
	Ref    Ref
	Traits Traits
}

// Is reports whether the column has any of the traits.
func (c *Column) Is(traits Traits) bool { return c.Traits&traits != 0 }

// Len returns the number of cells.
func (c *Column) Len() int {
	switch {
	case c.Ints != nil:
		return len(*c.Ints)
	case c.Floats != nil:
		return len(*c.Floats)
	}
	return len(*c.Bytes)
}

// Table describes a table. Its first column is never optional.
type Table struct {
	Name string
	// Self is how other tables refer to this one.
	Self    Ref
	Columns []Column
}

// Len returns the number of rows.
func (t Table) Len() int { return t.Columns[0].Len() }

// Pick replaces each column by a new one that holds the given rows. The old
// columns stay as they are, so a copy of a table can be picked from.
func (t Table) Pick(rows []int32) {
	for _, c := range t.Columns {
		pick(c.Ints, rows)
		pick(c.Floats, rows)
		pick(c.Bytes, rows)
	}
}

func pick[T any](column *[]T, rows []int32) {
	if column == nil || len(*column) == 0 {
		return
	}
	old, picked := *column, make([]T, len(rows))
	for i, row := range rows {
		picked[i] = old[row]
	}
	*column = picked
}

// Reserve makes room for n more rows.
func (t Table) Reserve(n int) {
	for _, c := range t.Columns {
		reserve(c.Ints, n)
		reserve(c.Floats, n)
		reserve(c.Bytes, n)
	}
}

func reserve[T any](column *[]T, n int) {
	if column != nil {
		*column = slices.Grow(*column, n)
	}
}

// SortBy sorts the rows stably by keys, which has one cell for each.
func (t Table) SortBy(keys []float64) {
	if order := SortedOrder(keys); order != nil {
		t.Pick(order)
	}
}

// LookUp returns the cell of table at each index, and None for None.
func LookUp(table, indexes []int32) []int32 {
	cells := make([]int32, len(indexes))
	for i, index := range indexes {
		if cells[i] = None; index != None {
			cells[i] = table[index]
		}
	}
	return cells
}

// Clip makes the next append to a copied table leave the original alone.
func (t Table) Clip() {
	for _, c := range t.Columns {
		switch {
		case c.Ints != nil:
			*c.Ints = slices.Clip(*c.Ints)
		case c.Floats != nil:
			*c.Floats = slices.Clip(*c.Floats)
		default:
			*c.Bytes = slices.Clip(*c.Bytes)
		}
	}
}
