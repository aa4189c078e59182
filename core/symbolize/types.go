package symbolize

//go:generate go tool msgp -io=false -tests=false
//msgp:unmarshal ignore Module Status Request

// Frame is one function at an address.
type Frame struct {
	// Function may be mangled.
	Function string `msg:"function"`
	File     string `msg:"file"`
	// Line is 0 if unknown. In an outer frame it is the line of the inlined call.
	Line int32 `msg:"line"`
}

// Symbol is what is known of one address.
type Symbol struct {
	// Frames has the innermost first, and ends with the function that was compiled.
	Frames []Frame `msg:"frames"`
	// Start and Size place that function's code. They are nil and 0 if unknown.
	Start *uint64 `msg:"start"`
	Size  uint64  `msg:"size"`
}

// Module identifies a binary that the profile has addresses in.
type Module struct {
	// Lib indexes Profile.Libs. It is -1 for JIT code that a perf map names.
	Lib        int32  `msg:"lib"`
	Name       string `msg:"name"`
	Path       string `msg:"path"`
	DebugName  string `msg:"debugName"`
	Arch       string `msg:"arch"`
	BreakpadID string `msg:"breakpadId"`
	CodeID     string `msg:"codeId"`
}

// The states of a module. It is resolved if every address has a name, or if a
// file has been used and most have.
const (
	Resolved   = "resolved"
	Missing    = "missing"
	Mismatched = "mismatched"
)

// Status says how far a module is symbolized.
type Status struct {
	Module Module `msg:"module"`
	State  string `msg:"state"`
	// Unresolved counts those of the distinct Addresses that have no name.
	Addresses  int32 `msg:"addresses"`
	Unresolved int32 `msg:"unresolved"`
	// File gave the symbols, or else was refused.
	File string `msg:"file"`
	// WantedID and FoundID are the ids of a mismatched module and of File.
	WantedID string `msg:"wantedId"`
	FoundID  string `msg:"foundId"`
	// Message says why a file was of no use, or is "".
	Message string `msg:"message"`
}

// Request lists the addresses of one module that have no name.
type Request struct {
	Module Module `msg:"module"`
	// Addresses ascend. They count from the module's first load segment, or from
	// the start of its file if FileOffsets is set.
	Addresses   []uint64 `msg:"addresses"`
	FileOffsets bool     `msg:"fileOffsets"`
}

// Answer holds a symbol, or nil, for each of some addresses of a Request.
type Answer struct {
	Lib       int32     `msg:"lib"`
	Addresses []uint64  `msg:"addresses"`
	Symbols   []*Symbol `msg:"symbols"`
}
