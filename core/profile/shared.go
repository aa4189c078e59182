package profile

// StackTable is a tree of frames. A parent precedes its children. Two rows may
// hold the same prefix and frame.
type StackTable struct {
	Frame []int32
	// Prefix is the parent's index. The processed format stores the distance
	// to the parent instead; see PrefixOffsets.
	Prefix []int32
}

// Len returns the number of rows.
func (t *StackTable) Len() int { return len(t.Frame) }

// Add appends a row and returns its index.
func (t *StackTable) Add(prefix, frame int32) int32 {
	t.Prefix, t.Frame = append(t.Prefix, prefix), append(t.Frame, frame)
	return int32(len(t.Frame) - 1)
}

// PrefixOffsets returns each row's backward distance to its parent, 0 for a root.
func (t *StackTable) PrefixOffsets() []int32 {
	offsets := make([]int32, len(t.Prefix))
	for i, prefix := range t.Prefix {
		if prefix != None {
			offsets[i] = int32(i) - prefix
		}
	}
	return offsets
}

// FrameTable holds the places in functions that stacks are made of.
type FrameTable struct {
	Func []int32
	// Address is relative to the start of Lib, or None.
	Address []float64
	Lib     []int32
	// InlineDepth is 0 for the outer function of an address.
	InlineDepth []uint8
	// A frame with no Category has its caller's.
	Category, Subcategory []int32
	Symbol                []int32
	// InnerWindowID is 0 or NaN for none.
	InnerWindowID []float64
	Line, Column  []int32
	Location      []int32
}

// Frame is one row of a FrameTable. Start from FrameOf.
type Frame struct {
	Func, Lib, Category, Subcategory, Symbol, Line, Column, Location int32
	InlineDepth                                                      uint8
	Address, InnerWindowID                                           float64
}

// FrameOf returns a frame that has nothing but its function.
func FrameOf(fn int32) Frame {
	return Frame{
		Func: fn, Lib: None, Category: None, Subcategory: None, Symbol: None,
		Line: None, Column: None, Location: None, Address: None,
	}
}

// Len returns the number of rows.
func (t *FrameTable) Len() int { return len(t.Func) }

// Add appends a row and returns its index.
func (t *FrameTable) Add(f Frame) int32 {
	t.Func = append(t.Func, f.Func)
	t.Address = append(t.Address, f.Address)
	t.Lib = append(t.Lib, f.Lib)
	t.InlineDepth = append(t.InlineDepth, f.InlineDepth)
	t.Category = append(t.Category, f.Category)
	t.Subcategory = append(t.Subcategory, f.Subcategory)
	t.Symbol = append(t.Symbol, f.Symbol)
	t.InnerWindowID = append(t.InnerWindowID, f.InnerWindowID)
	t.Line = append(t.Line, f.Line)
	t.Column = append(t.Column, f.Column)
	t.Location = append(t.Location, f.Location)
	return int32(len(t.Func) - 1)
}

// Row returns one row. It holds no NaN, so it can be a map key.
func (t *FrameTable) Row(i int32) Frame {
	f := Frame{
		Func: t.Func[i], Address: t.Address[i], Lib: t.Lib[i], InlineDepth: t.InlineDepth[i],
		Category: t.Category[i], Subcategory: t.Subcategory[i], Symbol: t.Symbol[i],
		Line: t.Line[i], Column: t.Column[i], Location: t.Location[i],
	}
	if id := t.InnerWindowID[i]; id > 0 {
		f.InnerWindowID = id
	}
	return f
}

// FuncTable holds functions.
type FuncTable struct {
	Name                []int32
	IsJS, RelevantForJS []uint8
	Resource, Source    []int32
	Line, Column        []int32
	Location            []int32
}

// Func is one row of a FuncTable. Start from FuncNamed.
type Func struct {
	Name, Resource, Source, Line, Column, Location int32
	IsJS, RelevantForJS                            bool
}

// FuncNamed returns a function that has nothing but its name, a string index.
func FuncNamed(name int32) Func {
	return Func{Name: name, Resource: None, Source: None, Line: None, Column: None, Location: None}
}

// Len returns the number of rows.
func (t *FuncTable) Len() int { return len(t.Name) }

// Add appends a row and returns its index.
func (t *FuncTable) Add(f Func) int32 {
	t.Name = append(t.Name, f.Name)
	t.IsJS = append(t.IsJS, Flag(f.IsJS))
	t.RelevantForJS = append(t.RelevantForJS, Flag(f.RelevantForJS))
	t.Resource = append(t.Resource, f.Resource)
	t.Source = append(t.Source, f.Source)
	t.Line = append(t.Line, f.Line)
	t.Column = append(t.Column, f.Column)
	t.Location = append(t.Location, f.Location)
	return int32(len(t.Name) - 1)
}

// Row returns one row.
func (t *FuncTable) Row(i int32) Func {
	return Func{
		Name: t.Name[i], IsJS: t.IsJS[i] != 0, RelevantForJS: t.RelevantForJS[i] != 0, Resource: t.Resource[i],
		Source: t.Source[i], Line: t.Line[i], Column: t.Column[i], Location: t.Location[i],
	}
}

// Flag returns a boolean as the cell of a column.
func Flag(set bool) uint8 {
	if set {
		return 1
	}
	return 0
}

// The types of resource.
const (
	ResourceUnknown uint8 = iota
	ResourceLibrary
	ResourceAddon
	ResourceWebhost
	ResourceOtherHost
	ResourceURL
)

// ResourceTable holds the libraries and origins that functions belong to.
type ResourceTable struct {
	Name, Host []int32
	Type       []uint8
}

// Len returns the number of rows.
func (t *ResourceTable) Len() int { return len(t.Name) }

// Add appends a row and returns its index.
func (t *ResourceTable) Add(name, host int32, kind uint8) int32 {
	t.Name, t.Host, t.Type = append(t.Name, name), append(t.Host, host), append(t.Type, kind)
	return int32(len(t.Name) - 1)
}

// SymbolTable holds the outer functions of native code.
type SymbolTable struct {
	Lib []int32
	// Address is relative to the start of Lib. Size is NaN if unknown.
	Address, Size []float64
	Name          []int32
}

// Len returns the number of rows.
func (t *SymbolTable) Len() int { return len(t.Name) }

// Add appends a row and returns its index.
func (t *SymbolTable) Add(lib, name int32, address, size float64) int32 {
	t.Lib, t.Name = append(t.Lib, lib), append(t.Name, name)
	t.Address, t.Size = append(t.Address, address), append(t.Size, size)
	return int32(len(t.Name) - 1)
}

// SourceTable holds source files. ID and Content are string indexes too.
type SourceTable struct {
	ID, Filename           []int32
	StartLine, StartColumn []int32
	SourceMapURL, Content  []int32
}

// Source is one row of a SourceTable. Start from SourceNamed.
type Source struct {
	ID, Filename, StartLine, StartColumn, SourceMapURL, Content int32
}

// SourceNamed returns a source that has nothing but its file name, a string index.
func SourceNamed(filename int32) Source {
	return Source{ID: None, Filename: filename, StartLine: 1, StartColumn: 1, SourceMapURL: None, Content: None}
}

// Len returns the number of rows.
func (t *SourceTable) Len() int { return len(t.Filename) }

// Add appends a row and returns its index.
func (t *SourceTable) Add(s Source) int32 {
	t.ID = append(t.ID, s.ID)
	t.Filename = append(t.Filename, s.Filename)
	t.StartLine = append(t.StartLine, s.StartLine)
	t.StartColumn = append(t.StartColumn, s.StartColumn)
	t.SourceMapURL = append(t.SourceMapURL, s.SourceMapURL)
	t.Content = append(t.Content, s.Content)
	return int32(len(t.Filename) - 1)
}

// Row returns one row.
func (t *SourceTable) Row(i int32) Source {
	return Source{t.ID[i], t.Filename[i], t.StartLine[i], t.StartColumn[i], t.SourceMapURL[i], t.Content[i]}
}

// LocationTable holds the original places that source maps lead to.
type LocationTable struct {
	Source, Line, Column []int32
}
