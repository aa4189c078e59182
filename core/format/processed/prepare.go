package processed

import (
	"fmt"
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/profile"
)

// readTable is a table as it was read, with the length that it states or NaN.
type readTable struct {
	profile.Table
	length float64
}

// prepare makes the columns of each table equally long and checks every index,
// so that no upgrader has to. It leaves string indexes pointing into Strings.
func (d *document) prepare() error {
	names := make([]int32, d.names.Len())
	for i := range names {
		names[i] = d.Strings.InternBytes(d.names.Bytes(int32(i)))
	}
	all := append([]*scope{d.shared}, d.own...)
	for _, step := range []func(*scope) error{d.fitTables, func(sc *scope) error { return d.resolveTexts(sc, names) }, d.check} {
		for _, sc := range all {
			if err := step(sc); err != nil && sc != d.shared {
				return fmt.Errorf("thread %q: %w", sc.Threads[0].Name, err)
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

// tablesOf returns the tables of a scope, with its thread's unless it is the shared one.
func (d *document) tablesOf(sc *scope) []profile.Table {
	if sc == d.shared {
		return sc.describe()
	}
	return append(sc.describe(), sc.Threads[0].Tables()...)
}

func (d *document) fitTables(sc *scope) error {
	sc.hasFrameCategories = len(sc.Frames.Category) > 0
	for _, table := range sc.read {
		if err := d.fit(table); err != nil {
			return err
		}
	}
	if d.version >= frameFlagsVersion && len(sc.frameFlags) != sc.Frames.Len() {
		return fault.New(fault.Malformed, "frameTable.flags is missing")
	}
	if d.version >= funcFlagsVersion && len(sc.funcFlags) != sc.Funcs.Len() {
		return fault.New(fault.Malformed, "funcTable.flags is missing")
	}
	sc.unpackFlags()
	sc.normalizeAddresses()
	return nil
}

// fit fills in the columns that a table lacks. Before tables were shared, their
// columns were often sparse arrays, which end early, or ran past the length.
func (d *document) fit(table readTable) error {
	rows, lax := table.Len(), d.version < sharedTablesVersion
	if lax && table.length >= 0 && table.length < float64(rows) {
		rows = int(table.length)
		notice := "Left out the rows of " + table.Name + " that lie beyond its stated length."
		if !slices.Contains(d.Notices, notice) {
			d.Notices = append(d.Notices, notice)
		}
	}
	if !math.IsNaN(table.length) && table.length != float64(rows) {
		return fault.New(fault.Malformed, "%s.%s has %d rows, but %s.length is %v", table.Name, table.Columns[0].Name, rows, table.Name, table.length)
	}
	for _, c := range table.Columns {
		n := c.Len()
		if n == rows || (n == 0 && c.Is(profile.Optional)) {
			continue
		}
		filler, canFill := d.filler(table.Name, &c)
		if (n > 0 && !lax) || (n < rows && !canFill) {
			return fault.New(fault.Malformed, "%s.%s has %d rows, but %s.%s has %d", table.Name, c.Name, n, table.Name, table.Columns[0].Name, rows)
		}
		switch {
		case c.Ints != nil:
			resize(c.Ints, rows, int32(filler))
		case c.Bytes != nil:
			resize(c.Bytes, rows, 0)
		case c.Is(profile.Nullable):
			resize(c.Floats, rows, math.NaN())
		default:
			resize(c.Floats, rows, float64(filler))
		}
	}
	return nil
}

// filler returns what a missing cell stands for, unless a profile means nothing without it.
func (d *document) filler(table string, c *profile.Column) (cell int, ok bool) {
	switch c.Name {
	case "stack", "prefix", "startTime", "count":
		return 0, false
	case "phase":
		return 0, d.version < phasesVersion
	case "startLine", "startColumn":
		return 1, true
	case "inlineDepth", "category":
		return profile.None, true
	}
	return profile.None, c.Is(profile.Nullable|profile.Sentinel|profile.Boolean) || table == "resourceTable"
}

func resize[T any](column *[]T, rows int, filler T) {
	old := *column
	*column = make([]T, rows)
	for i := copy(*column, old); i < rows; i++ {
		(*column)[i] = filler
	}
}

// normalizeAddresses undoes what signed typed arrays and old nulls do to addresses.
func (sc *scope) normalizeAddresses() {
	for i, address := range sc.Frames.Address {
		if address < profile.None && address >= math.MinInt32 {
			sc.Frames.Address[i] = address + 1<<32
		} else if math.IsNaN(address) {
			sc.Frames.Address[i] = profile.None
		}
	}
	for i, address := range sc.Symbols.Address {
		if math.IsNaN(address) {
			sc.Symbols.Address[i] = 0
		}
		if sc.Symbols.Size[i] < 0 {
			sc.Symbols.Size[i] = math.NaN()
		}
	}
}

func (d *document) resolveTexts(sc *scope, names []int32) error {
	for _, table := range d.tablesOf(sc) {
		for _, c := range table.Columns {
			if c.Ref != profile.StringRef {
				continue
			}
			indexes := d.textsOf(sc).texts
			if c.Is(profile.Inline | profile.Private) {
				indexes = names
			}
			if i := lookUp(*c.Ints, indexes); i != profile.None {
				return fault.New(fault.Malformed, "%s.%s[%d] is %d, but there are %d strings", table.Name, c.Name, i, (*c.Ints)[i], len(indexes))
			}
		}
	}
	if slices.Contains(sc.Resources.Name, profile.None) {
		replace(sc.Resources.Name, profile.None, d.Strings.Intern("<unnamed resource>"))
	}
	return nil
}

// lookUp replaces each index of a column by that cell of indexes. It stops at
// the first that is out of range and returns its row, or else None.
func lookUp(column, indexes []int32) int {
	for i, cell := range column {
		if uint(cell) < uint(len(indexes)) {
			column[i] = indexes[cell]
		} else if cell != profile.None {
			return i
		}
	}
	return profile.None
}

// check validates what upgraders follow. Categories wait until they are indexes.
func (d *document) check(sc *scope) error {
	if d.version >= profile.Version {
		return nil
	}
	sizes := sc.Sizes()
	sizes[profile.CategoryRef], sizes[profile.SourceRef], sizes[profile.LibRef] = math.MaxInt32, d.Sources.Len(), len(d.Libs)
	if d.version < sharedLibsVersion {
		sizes[profile.LibRef] = len(sc.libs)
	}
	if d.version >= sharedTablesVersion {
		sizes[profile.StackRef] = d.Stacks.Len()
	}
	for _, table := range d.tablesOf(sc) {
		for i := range table.Columns {
			if c := &table.Columns[i]; c.Ref == profile.CategoryRef {
				c.Traits |= profile.Nullable
			}
		}
		if err := table.Validate(&sizes); err != nil {
			return err
		}
	}
	return sc.Stacks.ValidateOrder()
}
