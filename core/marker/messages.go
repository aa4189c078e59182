package marker

import "github.com/tracefold/tracefold/core/message"

// These types are documented for users in jsbridge/src/types/markers.ts.
// Their times count ms from the profile's first event.

//go:generate go tool msgp -io=false -tests=false
//msgp:unmarshal ignore Result Row Field Summary Name Chart Lane Box Problem

// Query filters markers and names the parts of a Result. With no part it
// stands for Rows and Summary.
type Query struct {
	Search string `msg:"search"`
	// Area is a display area of the schemas, such as "marker-table", or "" for all.
	Area string `msg:"area"`

	Rows    *RowsRequest  `msg:"rows"`
	Summary *Page         `msg:"summary"`
	Chart   *ChartRequest `msg:"chart"`
	// Marker asks for one marker, whatever the filters.
	Marker *ID `msg:"marker"`
}

// Page is a window of a list. A Count of 0 is the default, and -1 is all rows.
type Page struct {
	First int `msg:"first"`
	Count int `msg:"count"`
}

// RowsRequest asks for a window of the list of markers.
type RowsRequest struct {
	Page `msg:",flatten"`
	// Sort is "start", the default, or "duration", longest first.
	Sort    string `msg:"sort"`
	Reverse bool   `msg:"reverse"`
	// Brief leaves out all but the table label, and the fields and stack.
	Brief bool `msg:"brief"`
}

// ChartRequest is the visible part of the chart. If End is not above Start, it
// is the whole width.
type ChartRequest struct {
	Start      message.Number `msg:"start"`
	End        message.Number `msg:"end"`
	Width      message.Number `msg:"width"`
	FirstDepth int32          `msg:"firstDepth"`
	Depths     int32          `msg:"depths"`
}

// ID names a marker for as long as the profile is open.
type ID struct {
	Thread int32 `msg:"thread"`
	Index  int32 `msg:"index"`
}

// Result holds the parts that a Query asked for.
type Result struct {
	// Count is the number of markers that pass the filters.
	Count int `msg:"count"`
	// Outside counts those that were left out for lying outside the recording.
	Outside int      `msg:"outside"`
	Rows    []Row    `msg:"rows"`
	Summary *Summary `msg:"summary,omitempty"`
	Chart   *Chart   `msg:"chart,omitempty"`
	Marker  *Row     `msg:"marker,omitempty"`
}

// Row is one marker.
type Row struct {
	ID         `msg:",flatten"`
	ThreadName string `msg:"threadName"`
	TID        string `msg:"tid"`
	Name       string `msg:"name"`
	Type       string `msg:"type,omitempty"`
	// Category indexes the profile's categories.
	Category     int32  `msg:"category"`
	CategoryName string `msg:"categoryName"`

	Start      float64 `msg:"start"`
	End        float64 `msg:"end"`
	Duration   float64 `msg:"duration"`
	Instant    bool    `msg:"instant,omitempty"`
	Incomplete bool    `msg:"incomplete,omitempty"`

	Label        string   `msg:"label"`
	TooltipLabel string   `msg:"tooltipLabel,omitempty"`
	ChartLabel   string   `msg:"chartLabel,omitempty"`
	Description  string   `msg:"description,omitempty"`
	Fields       []Field  `msg:"fields,omitempty"`
	Stack        []string `msg:"stack,omitempty"`
}

// Field is one member of a payload, formatted.
type Field struct {
	Key   string `msg:"key"`
	Label string `msg:"label"`
	Value string `msg:"value"`
}

// Summary is a window of the marker names, by total duration and then by count.
type Summary struct {
	Count int    `msg:"count"`
	Rows  []Name `msg:"rows"`
}

// Name sums up the markers of one name. Its durations are those of the
// markers that are not instants.
type Name struct {
	Name      string  `msg:"name"`
	Category  int32   `msg:"category"`
	Count     int     `msg:"count"`
	Intervals int     `msg:"intervals"`
	Total     float64 `msg:"total"`
	Min       float64 `msg:"min"`
	Max       float64 `msg:"max"`
}

// Chart holds the lanes and boxes that a viewport shows. Start, End and Depths
// are the extent of the whole chart.
type Chart struct {
	Start  float64 `msg:"start"`
	End    float64 `msg:"end"`
	Depths int32   `msg:"depths"`
	Lanes  []Lane  `msg:"lanes"`
	Boxes  []Box   `msg:"boxes"`
}

// Lane holds the markers of one thread, category and name, in rows from Depth on.
type Lane struct {
	Name     string `msg:"name"`
	Thread   int32  `msg:"thread"`
	Category int32  `msg:"category"`
	Depth    int32  `msg:"depth"`
	Depths   int32  `msg:"depths"`
}

// Box is one marker, or Count of them that are too close to tell apart. Its ID
// is that of the first.
type Box struct {
	ID       `msg:",flatten"`
	Start    float64 `msg:"start"`
	End      float64 `msg:"end"`
	Depth    int32   `msg:"depth"`
	Category int32   `msg:"category"`
	Count    int32   `msg:"count"`
	Instant  bool    `msg:"instant,omitempty"`
	Label    string  `msg:"label,omitempty"`
}

// The kinds of Problem.
const (
	NoSchema     = "no-schema"
	MissingField = "missing-field"
	BadLabel     = "bad-label"
)

// Problem is one finding of the schema check.
type Problem struct {
	Kind string `msg:"kind"`
	Type string `msg:"type"`
	// Labels lists the labels of the schema that use Field, which for a BadLabel
	// is the text between the braces.
	Labels []string `msg:"labels,omitempty"`
	Field  string   `msg:"field,omitempty"`
	// Markers counts the raw markers of the type.
	Markers int    `msg:"markers"`
	Message string `msg:"message"`
}
