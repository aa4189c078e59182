package service

import (
	"github.com/tracefold/tracefold/core/marker"
	"github.com/tracefold/tracefold/core/query"
	"github.com/tracefold/tracefold/core/symbolize"
)

// These types are documented for users in jsbridge/src/types.

//go:generate go tool msgp -io=false -tests=false
//msgp:unmarshal ignore Entries Entry Info Modules Requests Texts Notices

// OpenRequest holds the options of "open".
type OpenRequest struct {
	Weight  string         `msg:"weight"`
	Member  string         `msg:"member"`
	Threads []string       `msg:"threads"`
	Range   []query.Number `msg:"range"`
	// DepthTrace takes the place of input files.
	DepthTrace *DepthTrace `msg:"depthTrace"`
}

// DepthTrace holds each column as little-endian 64-bit whole numbers.
type DepthTrace struct {
	ThreadName string       `msg:"threadName"`
	Strings    []string     `msg:"strings"`
	Depth      []byte       `msg:"depth"`
	Name       []byte       `msg:"name"`
	Annotation []byte       `msg:"annotation"`
	StartTick  []byte       `msg:"startTick"`
	EndTick    []byte       `msg:"endTick"`
	Frames     []DepthFrame `msg:"frames"`
}

// DepthFrame holds its two ticks as a column.
type DepthFrame struct {
	FirstRow  int          `msg:"firstRow"`
	Ticks     []byte       `msg:"ticks"`
	StartTime query.Number `msg:"startTime"`
	EndTime   query.Number `msg:"endTime"`
}

// Entries is the result of "list".
type Entries struct {
	Entries []Entry `msg:"entries"`
}

// Entry is one profile among the inputs.
type Entry struct {
	Name   string `msg:"name"`
	Format string `msg:"format"`
}

// InfoRequest holds the options of "info".
type InfoRequest struct {
	CheckSchemas bool `msg:"checkSchemas"`
}

// Info describes the open profile.
type Info struct {
	Format  string             `msg:"format"`
	Product string             `msg:"product"`
	Summary query.Summary      `msg:"summary"`
	Weights []string           `msg:"weights"`
	Notices []string           `msg:"notices"`
	Modules []symbolize.Status `msg:"modules"`
	Schemas []marker.Problem   `msg:"schemaProblems"`
}

// Modules is the result of "modules".
type Modules struct {
	Modules []symbolize.Status `msg:"modules"`
}

// Requests is the result of "unresolved".
type Requests struct {
	Requests []symbolize.Request `msg:"requests"`
}

// Answers is the request of "resolve".
type Answers struct {
	Answers []symbolize.Answer `msg:"answers"`
}

// Texts gives, for the strings and the payloads of "columns", the place in the
// bulk data of their spans and then of each chunk.
type Texts struct {
	Strings  []int `msg:"strings"`
	Payloads []int `msg:"payloads"`
}

// ExportOptions says how to write. It goes beside a selection or a comparison.
type ExportOptions struct {
	Format     string       `msg:"format"`
	Resolution query.Number `msg:"resolution"`
	Sanitize   bool         `msg:"sanitize"`
}

// Output names an export that is under way.
type Output struct {
	ID int `msg:"id"`
}

// Other holds a message from the other side of a comparison.
type Other struct {
	Other []byte `msg:"other"`
}

// Notices is the result of each call that changes the profile.
type Notices struct {
	Notices []string `msg:"notices"`
}
