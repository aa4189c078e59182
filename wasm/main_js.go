// Command wasm is Tracefold's core as a WebAssembly program.
package main

import (
	"runtime"
	"runtime/debug"
	"syscall/js"

	"github.com/tracefold/tracefold/jsbridge"
)

// buildID is set by the build, to the same value as in the scripts.
var buildID string

func main() {
	// The first collection waits for a heap of 64 MiB, which small profiles never
	// reach. Then garbage must not pile up: memory never shrinks and ends at 4 GiB.
	// Collections are cheap, because columns hold no pointers.
	debug.SetGCPercent(1600)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, 12)
	debug.SetMemoryLimit(3500 << 20)
	jsbridge.Serve(js.Global().Get("host"), buildID)
	select {}
}
