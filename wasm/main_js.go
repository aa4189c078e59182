// Command wasm is Tracefold's core as a WebAssembly program.
package main

import (
	"runtime/debug"
	"syscall/js"

	"github.com/tracefold/tracefold/jsbridge"
)

// buildID is set by the build, to the same value as in the scripts.
var buildID string

// ballast puts off the first collections, which small profiles then never need.
// Nothing touches it, so it takes no real memory.
var ballast []byte

func main() {
	ballast = make([]byte, 32<<20)
	// Memory never shrinks and ends at 4 GiB, so garbage must not pile up.
	// Collections are cheap, because columns hold no pointers.
	debug.SetGCPercent(50)
	debug.SetMemoryLimit(3500 << 20)
	jsbridge.Serve(js.Global().Get("host"), buildID)
	select {}
}
