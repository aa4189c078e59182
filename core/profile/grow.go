package profile

// Push is append for a column of moderate size. It doubles a full column,
// where append would grow it by a quarter and so copy it four times as often.
func Push[T any](column []T, cell T) []T {
	if len(column) == cap(column) {
		column = append(make([]T, 0, 2*len(column)+8), column...)
	}
	return append(column, cell)
}

// Grow is slices.Grow by doubling.
func Grow[T any](column []T, n int) []T {
	if cap(column)-len(column) >= n {
		return column
	}
	return append(make([]T, 0, 2*len(column)+n), column...)
}

// Growing collects a column of unknown and possibly great length in blocks, so
// that growing it copies nothing. WebAssembly memory never shrinks, and the
// arrays that append abandons are too small to be used again.
type Growing[T any] struct {
	full   [][]T
	last   []T
	length int // of the full blocks
}

// Len returns the number of cells.
func (g *Growing[T]) Len() int { return g.length + len(g.last) }

// Add appends a cell.
func (g *Growing[T]) Add(cell T) {
	if len(g.last) == cap(g.last) {
		g.Reserve(min(g.Len()+16, 1<<16))
	}
	g.last = append(g.last, cell)
}

// Reserve makes room for n more cells in one block. If that is the only block,
// Take does not copy it.
func (g *Growing[T]) Reserve(n int) {
	if cap(g.last)-len(g.last) >= n {
		return
	}
	if len(g.last) > 0 {
		g.full, g.length = append(g.full, g.last), g.Len()
	}
	g.last = make([]T, 0, n)
}

// Take returns the cells as one slice and empties g.
func (g *Growing[T]) Take() []T {
	column := g.last
	if len(g.full) > 0 {
		column = make([]T, 0, g.Len())
		for _, block := range g.full {
			column = append(column, block...)
		}
		column = append(column, g.last...)
	}
	*g = Growing[T]{}
	return column
}
