package query

import "github.com/tracefold/tracefold/core/marker"

// These types are documented for users in jsbridge/src/types/views.ts.

//go:generate go tool msgp -io=false -tests=false
//msgp:unmarshal ignore Summary View TreeResults Func Weights Row FunctionRows TreeRow TreeRows Neighbors CategoryWeight
//msgp:unmarshal ignore Chart Box ThreadActivity Graph Completion Comparison ThreadPair PathRows PathRow

// Summary describes a whole profile.
type Summary struct {
	// Start is the time of the first event, from which all other times count.
	Start    float64 `msg:"start"`
	Duration float64 `msg:"duration"`
	// Unit is that of a view of all threads.
	Unit string `msg:"unit"`
	// Busiest is a thread's index, or -1 if there are none.
	Busiest int32            `msg:"busiest"`
	Threads []ThreadActivity `msg:"threads"`
}

// View holds the totals of a selection, and the parts that were asked for.
type View struct {
	Totals `msg:",flatten"`
	Unit   string `msg:"unit"`
	Traced bool   `msg:"traced"`
	// Duration is that of the whole profile, in ms.
	Duration float64 `msg:"duration"`
	// Recorded is the start and end of the recording, if markers reach beyond it.
	Recorded []float64 `msg:"recorded,omitempty"`
	// Threads were counted; those in LeftOut have another unit.
	Threads []int32 `msg:"threads"`
	LeftOut []int32 `msg:"leftOut"`

	TreeResults `msg:",flatten"`
	Neighbors   *Neighbors       `msg:"neighbors,omitempty"`
	Categories  []CategoryWeight `msg:"categories,omitempty"`
	Timeline    *Chart           `msg:"timeline,omitempty"`
	Activity    []ThreadActivity `msg:"activity,omitempty"`
	Markers     *marker.Result   `msg:"markers,omitempty"`
}

// TreeResults holds the parts that views and comparisons have in common.
type TreeResults struct {
	// Palette is what the category numbers in all parts index.
	Palette     []Category    `msg:"palette"`
	Notices     []string      `msg:"notices"`
	Tree        *TreeRows     `msg:"tree,omitempty"`
	Functions   *FunctionRows `msg:"functions,omitempty"`
	Flame       *Chart        `msg:"flame,omitempty"`
	Path        []Func        `msg:"path,omitempty"`
	Completions []Completion  `msg:"completions,omitempty"`
}

// Category is a kind of work and its colour.
type Category struct {
	Name  string `msg:"name"`
	Color string `msg:"color"`
}

// Func describes a function.
type Func struct {
	Index     int32  `msg:"func"`
	Name      string `msg:"name"`
	ShortName string `msg:"shortName,omitempty"`
	Resource  string `msg:"resource,omitempty"`
	File      string `msg:"file,omitempty"`
	Line      int32  `msg:"line,omitempty"`
	IsJS      bool   `msg:"isJS,omitempty"`
	Match     bool   `msg:"match,omitempty"`
	// SharesName says that only Index selects this function alone.
	SharesName bool `msg:"sharesName,omitempty"`
}

// Weights are the figures of a function or a node. In a comparison they are
// those of the later profile.
type Weights struct {
	Self  float64 `msg:"self"`
	Total float64 `msg:"total"`
	// Calls is nil unless the data was traced.
	Calls *float64 `msg:"calls,omitempty"`
}

// Row is a function with its figures. Only comparisons set Before and Change.
type Row struct {
	Func     `msg:",flatten"`
	Weights  `msg:",flatten"`
	Category int32    `msg:"category"`
	Before   *Weights `msg:"before,omitempty"`
	Change   *Weights `msg:"change,omitempty"`
}

// FunctionRows is a window of a list of Count functions.
type FunctionRows struct {
	Count int   `msg:"count"`
	Rows  []Row `msg:"rows"`
}

// TreeRow is one node of a call tree.
type TreeRow struct {
	Row         `msg:",flatten"`
	Node        int32 `msg:"node"`
	Parent      int32 `msg:"parent"`
	Depth       int32 `msg:"depth"`
	HasChildren bool  `msg:"hasChildren"`
	Expanded    bool  `msg:"expanded"`
}

// TreeRows is a window, from row First, of the Count rows that show.
type TreeRows struct {
	Count    int       `msg:"count"`
	First    int       `msg:"first"`
	Rows     []TreeRow `msg:"rows"`
	Opened   []int32   `msg:"opened"`
	Revealed int       `msg:"revealed"`
}

// Neighbors holds a function with its direct callers and callees.
type Neighbors struct {
	Function Row          `msg:"function"`
	Callers  FunctionRows `msg:"callers"`
	Callees  FunctionRows `msg:"callees"`
}

// CategoryWeight is the weight of the samples in one category.
type CategoryWeight struct {
	Category int32   `msg:"category"`
	Weight   float64 `msg:"weight"`
}

// Chart is the visible part of a flame graph or a time-ordered chart.
type Chart struct {
	// Start, End and Depths are the extent of the whole chart.
	Start  float64 `msg:"start"`
	End    float64 `msg:"end"`
	Depths int32   `msg:"depths"`
	Thread *int32  `msg:"thread,omitempty"`
	Boxes  []Box   `msg:"boxes"`
	Funcs  []Func  `msg:"funcs"`
}

// Box is one rectangle of a Chart.
type Box struct {
	Start float64 `msg:"start"`
	End   float64 `msg:"end"`
	Depth int32   `msg:"depth"`
	// Label indexes Chart.Funcs, or is -1 for several narrow boxes in one.
	Label    int32    `msg:"label"`
	Category int32    `msg:"category"`
	Node     int32    `msg:"node"`
	Weights  *Weights `msg:"weights,omitempty"`
	Before   *Weights `msg:"before,omitempty"`
}

// ThreadActivity says how busy a thread is, in all and over time.
type ThreadActivity struct {
	Thread      int32    `msg:"thread"`
	Name        string   `msg:"name"`
	TID         string   `msg:"tid"`
	PID         string   `msg:"pid"`
	ProcessName string   `msg:"processName"`
	IsMain      bool     `msg:"isMain"`
	Unit        string   `msg:"unit"`
	Tables      []string `msg:"tables"`
	Samples     int      `msg:"samples"`
	Markers     int      `msg:"markers"`
	Calls       int      `msg:"calls"`
	Weight      float64  `msg:"weight"`
	Busy        float64  `msg:"busy"`
	Graphs      []Graph  `msg:"graphs"`
}

// Graph holds, for each column, the part of its time that a category took,
// from 0 to 255.
type Graph struct {
	Category int32  `msg:"category"`
	Levels   []byte `msg:"levels"`
}

// Completion is a way to go on with a step.
type Completion struct {
	Text  string `msg:"text"`
	Label string `msg:"label"`
	Done  bool   `msg:"done"`
}

// Comparison holds the totals of two profiles, and the parts that were asked for.
type Comparison struct {
	Unit       string       `msg:"unit"`
	Shares     bool         `msg:"shares"`
	Traced     bool         `msg:"traced"`
	Before     Totals       `msg:"before"`
	After      Totals       `msg:"after"`
	Regression float64      `msg:"regression"`
	Threads    []ThreadPair `msg:"threads"`
	Renames    []Rename     `msg:"renames"`

	TreeResults `msg:",flatten"`
	Paths       *PathRows `msg:"paths,omitempty"`
}

// Totals is the weight of a selection, and two parts of it.
type Totals struct {
	Total        float64 `msg:"total"`
	Idle         float64 `msg:"idle"`
	Unsymbolized float64 `msg:"unsymbolized"`
}

// ThreadPair is a thread's index in each profile, or -1, and its weight there.
type ThreadPair struct {
	Name         string  `msg:"name"`
	BeforeThread int32   `msg:"beforeThread"`
	AfterThread  int32   `msg:"afterThread"`
	Before       float64 `msg:"before"`
	After        float64 `msg:"after"`
}

// PathRows is a window of the Count call paths that have weight of their own.
type PathRows struct {
	Count int       `msg:"count"`
	Rows  []PathRow `msg:"rows"`
}

// PathRow is a call path, root first, with the figures of its last function.
type PathRow struct {
	Row  `msg:",flatten"`
	Path []string `msg:"path"`
}
