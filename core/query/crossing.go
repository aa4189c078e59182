package query

import "github.com/tracefold/tracefold/core/transform"

// These messages go from one session to another. JavaScript only carries them.

//go:generate go tool msgp -io=false -tests=false
//msgp:tuple SideFunc

// Question is what the second profile of a comparison must know of the first.
type Question struct {
	Selection Selection
	Threads   []ThreadRole
	// Chosen holds the threads that the selection names in the first profile,
	// Unknown its words that name none, and Missing the like for its steps.
	Chosen  []int32
	Unknown []string
	Missing []transform.Name
}

// ThreadRole is what a thread has in common with its like in another run.
type ThreadRole struct {
	Name, TID string
	// Title is Name without ids. Process says what kind of process it is in.
	Title, Process string
	IsMain         bool
}

// Aggregate is the second profile's side of a comparison.
type Aggregate struct {
	// Selection has only the steps that apply.
	Selection Selection
	Pairs     []Pair
	Side      Side
}

// Pair is a thread's index in the first and the second profile, or -1.
type Pair struct {
	Name    string
	Threads [2]int32
}

// Side is the call tree of a selection, and no more of its profile.
type Side struct {
	Unit            string
	Interval        float64
	HasRows, Traced bool
	Totals          Totals
	Notices         []string
	// ThreadWeights is by thread index.
	ThreadWeights []float64

	Palette       []Category
	Funcs         []SideFunc
	Resources     []string
	ResourceTypes []byte
	// Program is the resource that has the function main, or "".
	Program string

	// These are by node. A parent precedes its children.
	Prefix, Func, Category []int32
	Self, Calls            []float64
}

// SideFunc is a function of a Side.
type SideFunc struct {
	Name, File     string
	Resource, Line int32
	IsJS           bool
}
