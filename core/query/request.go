package query

import (
	"github.com/tracefold/tracefold/core/marker"
	"github.com/tracefold/tracefold/core/transform"
)

// These types are documented for users in jsbridge/src/types/views.ts.

//go:generate go tool msgp -io=false -tests=false

// The values of Selection.Table.
const (
	TableSamples       = "samples"
	TableJSAllocations = "js-allocations"
	TableAllocations   = "native-allocations"
	TableDeallocations = "native-deallocations"
	TableRetained      = "native-retained"
)

// Selection is a part of a profile, and the steps to apply to it.
type Selection struct {
	// Threads holds ids and names. It adds to ThreadIndexes; with neither, all
	// threads are selected.
	Threads       []string         `msg:"threads"`
	ThreadIndexes []int32          `msg:"threadIndexes"`
	Transforms    []transform.Step `msg:"transforms"`
	// Range is empty, or a start and an end in ms from the first event.
	Range    []Number `msg:"range"`
	Table    string   `msg:"table"`
	HideIdle bool     `msg:"hideIdle"`
}

// ViewRequest names the parts of a View. With none it stands for Tree,
// Functions, Flame, Categories and Markers.
type ViewRequest struct {
	Selection `msg:",flatten"`
	TreeParts `msg:",flatten"`

	Neighbors  *NeighborsRequest `msg:"neighbors"`
	Categories bool              `msg:"categories"`
	Timeline   *TimelineRequest  `msg:"timeline"`
	Activity   *ActivityRequest  `msg:"activity"`
	Markers    *marker.Query     `msg:"markers"`
}

// TreeParts names the parts that views and comparisons have in common.
type TreeParts struct {
	Invert    bool              `msg:"invert"`
	Search    string            `msg:"search"`
	Tree      *TreeRequest      `msg:"tree"`
	Functions *FunctionsRequest `msg:"functions"`
	Flame     *Viewport         `msg:"flame"`
	// PathOf is a node.
	PathOf int32 `msg:"pathOf"`
	// Complete is the beginning of a step.
	Complete *string `msg:"complete"`
}

// Page is a window of a list. A Count of 0 is the default, and -1 is all rows.
type Page struct {
	First int `msg:"first"`
	Count int `msg:"count"`
}

// TreeRequest asks for a window of the rows that show when some nodes are open.
type TreeRequest struct {
	Page           `msg:",flatten"`
	Expanded       []int32 `msg:"expanded"`
	ExpandAll      *int32  `msg:"expandAll"`
	ExpandHeaviest bool    `msg:"expandHeaviest"`
	Reveal         int32   `msg:"reveal"`
}

// FunctionsRequest asks for a window of the function list.
type FunctionsRequest struct {
	Page    `msg:",flatten"`
	Sort    string `msg:"sort"`
	Reverse bool   `msg:"reverse"`
}

// NeighborsRequest asks for the callers and callees of a function, which is
// given by index or else by name.
type NeighborsRequest struct {
	Page `msg:",flatten"`
	Func *int32 `msg:"func"`
	Name string `msg:"name"`
}

// Viewport is the visible part of a chart. If End is not above Start, it is
// the whole width.
type Viewport struct {
	Start      Number `msg:"start"`
	End        Number `msg:"end"`
	Width      Number `msg:"width"`
	FirstDepth int32  `msg:"firstDepth"`
	Depths     int32  `msg:"depths"`
}

// TimelineRequest asks for the time-ordered chart of one thread, by default
// the busiest of the selection.
type TimelineRequest struct {
	Viewport `msg:",flatten"`
	Thread   *int32 `msg:"thread"`
}

// ActivityRequest asks for the graphs of some threads, by default all.
type ActivityRequest struct {
	Start   Number  `msg:"start"`
	End     Number  `msg:"end"`
	Width   Number  `msg:"width"`
	Threads []int32 `msg:"threads"`
}

// CompareOptions names the parts of a Comparison. With none it stands for
// Tree, Functions, Flame and Paths.
type CompareOptions struct {
	TreeParts `msg:",flatten"`
	Paths     *Page `msg:"paths"`
	// Shares turns weights into percentages of their side's total.
	Shares bool `msg:"shares"`
	// Swap makes the session's profile the later one.
	Swap bool `msg:"swap"`
	// Renames lists functions of the earlier profile to take as their new names.
	Renames []Rename `msg:"renames"`
}

// Rename is one function's name in the earlier and in the later profile.
type Rename struct {
	Before string `msg:"before"`
	After  string `msg:"after"`
}
