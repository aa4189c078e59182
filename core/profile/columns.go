package profile

func ints(name string, cells *[]int32, ref Ref, traits Traits) Column {
	return Column{Name: name, Ints: cells, Ref: ref, Traits: traits}
}

func floats(name string, cells *[]float64, traits Traits) Column {
	return Column{Name: name, Floats: cells, Traits: traits}
}

func octets(name string, cells *[]uint8, traits Traits) Column {
	return Column{Name: name, Bytes: cells, Traits: traits}
}

// SharedTables describes the tables that all threads share, in the order of Ref.
func (p *Profile) SharedTables() []Table {
	return []Table{
		p.Stacks.Table(), p.Frames.Table(), p.Funcs.Table(), p.Resources.Table(),
		p.Symbols.Table(), p.Locations.Table(), p.Sources.Table(),
	}
}

// Tables describes the tables of a thread, the empty ones too.
func (t *Thread) Tables() []Table {
	return []Table{
		t.Samples.Table("samples"), t.JSAllocations.Table("jsAllocations"),
		t.NativeAllocations.Table("nativeAllocations"), t.Markers.Table(), t.Calls.Table(),
	}
}

// Table describes the columns.
func (t *StackTable) Table() Table {
	return Table{"stackTable", StackRef, []Column{
		ints("frame", &t.Frame, FrameRef, 0),
		ints("prefix", &t.Prefix, StackRef, Nullable|Private),
	}}
}

// Table describes the columns.
func (t *FrameTable) Table() Table {
	return Table{"frameTable", FrameRef, []Column{
		ints("func", &t.Func, FuncRef, 0),
		floats("address", &t.Address, Sentinel),
		ints("lib", &t.Lib, LibRef, Sentinel),
		octets("inlineDepth", &t.InlineDepth, 0),
		ints("category", &t.Category, CategoryRef, Nullable),
		ints("subcategory", &t.Subcategory, NoRef, Nullable),
		ints("nativeSymbol", &t.Symbol, SymbolRef, Nullable),
		floats("innerWindowID", &t.InnerWindowID, Nullable),
		ints("line", &t.Line, NoRef, Nullable),
		ints("column", &t.Column, NoRef, Nullable),
		ints("originalLocation", &t.Location, LocationRef, Nullable),
	}}
}

// Table describes the columns.
func (t *FuncTable) Table() Table {
	return Table{"funcTable", FuncRef, []Column{
		ints("name", &t.Name, StringRef, 0),
		octets("isJS", &t.IsJS, Boolean),
		octets("relevantForJS", &t.RelevantForJS, Boolean),
		ints("resource", &t.Resource, ResourceRef, Sentinel),
		ints("source", &t.Source, SourceRef, Nullable),
		ints("lineNumber", &t.Line, NoRef, Nullable),
		ints("columnNumber", &t.Column, NoRef, Nullable),
		ints("originalLocation", &t.Location, LocationRef, Nullable),
	}}
}

// Table describes the columns.
func (t *ResourceTable) Table() Table {
	return Table{"resourceTable", ResourceRef, []Column{
		ints("name", &t.Name, StringRef, 0),
		ints("host", &t.Host, StringRef, Nullable),
		octets("type", &t.Type, 0),
	}}
}

// Table describes the columns.
func (t *SymbolTable) Table() Table {
	return Table{"nativeSymbols", SymbolRef, []Column{
		ints("name", &t.Name, StringRef, 0),
		ints("libIndex", &t.Lib, LibRef, 0),
		floats("address", &t.Address, 0),
		floats("functionSize", &t.Size, Nullable),
	}}
}

// Table describes the columns.
func (t *SourceTable) Table() Table {
	return Table{"sources", SourceRef, []Column{
		ints("filename", &t.Filename, StringRef, 0),
		ints("id", &t.ID, StringRef, Nullable|Inline),
		ints("startLine", &t.StartLine, NoRef, 0),
		ints("startColumn", &t.StartColumn, NoRef, 0),
		ints("sourceMapURL", &t.SourceMapURL, StringRef, Nullable),
		ints("content", &t.Content, StringRef, Nullable|Inline),
	}}
}

// Table describes the columns.
func (t *LocationTable) Table() Table {
	return Table{"sourceLocationTable", LocationRef, []Column{
		ints("source", &t.Source, SourceRef, 0),
		ints("line", &t.Line, NoRef, 0),
		ints("column", &t.Column, NoRef, 0),
	}}
}

// Table describes the columns, under the name that the thread gives the table.
func (t *Samples) Table(name string) Table {
	return Table{name, NoRef, []Column{
		floats("time", &t.Time, 0),
		ints("stack", &t.Stack, StackRef, Nullable),
		floats("weight", &t.Weight, Optional),
		floats("threadCPUDelta", &t.CPUDelta, Optional|Nullable),
		floats("eventDelay", &t.EventDelay, Optional|Nullable),
		floats("responsiveness", &t.Responsiveness, Optional|Nullable),
		floats("argumentValues", &t.ArgumentValues, Optional|Nullable),
		floats("rss", &t.RSS, Optional|Nullable),
		floats("uss", &t.USS, Optional|Nullable),
		ints("className", &t.ClassName, StringRef, Optional|Nullable|Inline),
		ints("typeName", &t.TypeName, StringRef, Optional|Nullable|Inline),
		ints("coarseType", &t.CoarseType, StringRef, Optional|Nullable|Inline),
		octets("inNursery", &t.InNursery, Optional|Boolean),
		floats("memoryAddress", &t.MemoryAddress, Optional|Nullable),
		floats("threadId", &t.ThreadID, Optional|Nullable),
	}}
}

// Table describes the columns.
func (t *Markers) Table() Table {
	return Table{"markers", NoRef, []Column{
		ints("name", &t.Name, StringRef, 0),
		floats("startTime", &t.Start, Nullable),
		floats("endTime", &t.End, Nullable),
		octets("phase", &t.Phase, 0),
		ints("category", &t.Category, CategoryRef, 0),
		ints("data", &t.Payload, PayloadRef, Nullable),
		ints("type", &t.Type, StringRef, Nullable|Private),
		ints("causeStack", &t.Cause, StackRef, Nullable|Private),
		ints("threadId", &t.ThreadID, StringRef, Optional|Nullable|Inline),
	}}
}

// Table describes the columns.
func (t *Calls) Table() Table {
	return Table{"calls", NoRef, []Column{
		ints("stack", &t.Stack, StackRef, 0),
		floats("startTime", &t.Start, 0),
		floats("endTime", &t.End, 0),
	}}
}

// Table describes the columns.
func (t *CounterSamples) Table() Table {
	return Table{"samples", NoRef, []Column{
		floats("time", &t.Time, 0),
		floats("count", &t.Count, Nullable),
		floats("number", &t.Number, Optional|Nullable),
	}}
}
