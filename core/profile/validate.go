package profile

import (
	"fmt"
	"math"

	"github.com/tracefold/tracefold/core/fault"
)

var refNames = [RefCount]string{
	StackRef: "stacks", FrameRef: "frames", FuncRef: "functions", ResourceRef: "resources",
	SymbolRef: "native symbols", LocationRef: "source locations", SourceRef: "sources",
	LibRef: "libraries", CategoryRef: "categories", PayloadRef: "payloads", StringRef: "strings",
}

// Sizes returns the number of rows that each kind of index can refer to.
func (p *Profile) Sizes() [RefCount]int {
	sizes := [RefCount]int{
		LibRef: len(p.Libs), CategoryRef: len(p.Meta.Categories), PayloadRef: p.Payloads.Len(), StringRef: p.Strings.Len(),
	}
	for _, table := range p.SharedTables() {
		sizes[table.Self] = table.Len()
	}
	return sizes
}

// Validate checks that the columns of each table are equally long, that every
// index is in range, and that parents precede their children. Code that is
// given a valid profile need not check these again.
func (p *Profile) Validate() error {
	if err := p.Meta.Validate(); err != nil {
		return err
	}
	sizes := p.Sizes()
	for _, table := range p.SharedTables() {
		if err := table.Validate(&sizes); err != nil {
			return err
		}
	}
	if err := p.Stacks.ValidateOrder(); err != nil {
		return err
	}
	for _, t := range p.Threads {
		if err := t.validate(&sizes); err != nil {
			return fmt.Errorf("thread %q: %w", t.Name, err)
		}
	}
	for _, c := range p.Counters {
		if c.MainThread < 0 || int(c.MainThread) >= len(p.Threads) {
			return fault.New(fault.Malformed, "counter %q: mainThreadIndex is %d, but there are %d threads", c.Name, c.MainThread, len(p.Threads))
		}
		if err := c.Samples.Table().Validate(&sizes); err != nil {
			return fmt.Errorf("counter %q: %w", c.Name, err)
		}
	}
	return nil
}

// maxSchemas keeps it quick to find a schema by its name. Firefox has about 100.
const maxSchemas = 5000

// Validate checks the number of marker schemas.
func (m *Meta) Validate() error {
	if len(m.Schemas) > maxSchemas {
		return fault.New(fault.Limit, "the profile has more marker schemas than the limit of %d", maxSchemas)
	}
	return nil
}

// ValidateOrder checks that parents precede their children.
func (t *StackTable) ValidateOrder() error {
	for i, prefix := range t.Prefix {
		if int(prefix) >= i {
			return fault.New(fault.Malformed, "stackTable.prefix[%d] is %d, but a parent must come before its child", i, prefix)
		}
	}
	return nil
}

func (t *Thread) validate(sizes *[RefCount]int) error {
	for _, table := range t.Tables() {
		if err := table.Validate(sizes); err != nil {
			return err
		}
	}
	for i, phase := range t.Markers.Phase {
		if phase > PhaseEnd {
			return fault.New(fault.Malformed, "markers.phase[%d] is %d, but the phases are 0 to 3", i, phase)
		}
	}
	return nil
}

// Validate checks the lengths, indexes and numbers of one table.
func (t Table) Validate(sizes *[RefCount]int) error {
	for _, c := range t.Columns {
		if n := c.Len(); n != t.Len() && (n > 0 || !c.Is(Optional)) {
			return fault.New(fault.Malformed, "%s.%s has %d rows, but %s.%s has %d", t.Name, c.Name, n, t.Name, t.Columns[0].Name, t.Len())
		}
		if c.Ref != NoRef {
			if i := firstOutside(*c.Ints, int32(Flag(c.Is(Nullable|Sentinel))), sizes[c.Ref]); i != None {
				return fault.New(fault.Malformed, "%s.%s[%d] is %d, but there are %d %s", t.Name, c.Name, i, (*c.Ints)[i], sizes[c.Ref], refNames[c.Ref])
			}
		} else if c.Floats != nil && !c.Is(Nullable) {
			if i := firstNotFinite(*c.Floats); i != None {
				return fault.New(fault.Malformed, "%s.%s[%d] is missing or not a finite number", t.Name, c.Name, i)
			}
		}
	}
	return nil
}

// firstOutside returns the first row that is not in [-below, size), or None.
func firstOutside(column []int32, below int32, size int) int {
	limit := uint32(size) + uint32(below)
	i := 0
	for i+blockSize <= len(column) && allInside((*[blockSize]int32)(column[i:]), below, limit) {
		i += blockSize
	}
	for ; i < len(column); i++ {
		if uint32(column[i]+below) >= limit {
			return i
		}
	}
	return None
}

func firstNotFinite(column []float64) int {
	i := 0
	for i+blockSize <= len(column) && allFinite((*[blockSize]float64)(column[i:])) {
		i += blockSize
	}
	for ; i < len(column); i++ {
		if !(math.Abs(column[i]) <= math.MaxFloat64) {
			return i
		}
	}
	return None
}

// Long columns are checked in blocks, by calls that the engine can optimize on
// the way, and four cells at a time, since a turn of a loop is dear in WebAssembly.
const blockSize = 1024

//go:noinline
func allInside(block *[blockSize]int32, below int32, limit uint32) bool {
	last, signs := int64(limit)-1, int64(0)
	for i := 0; i < blockSize-3; i += 4 {
		signs |= (last - int64(uint32(block[i]+below))) | (last - int64(uint32(block[i+1]+below))) |
			(last - int64(uint32(block[i+2]+below))) | (last - int64(uint32(block[i+3]+below)))
	}
	return signs >= 0
}

// allFinite may also fail on finite cells whose sum overflows.
//
//go:noinline
func allFinite(block *[blockSize]float64) bool {
	sum := 0.0
	for i := 0; i < blockSize-3; i += 4 {
		sum += (block[i] + block[i+1]) + (block[i+2] + block[i+3])
	}
	return math.Abs(sum) <= math.MaxFloat64
}
