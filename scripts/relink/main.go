// Command relink rewrites a WebAssembly program that Go has linked, so that it
// is smaller and runs faster:
//
//	relink IN OUT
//
// Go compiles each jump as a trip through a table at the top of the function,
// because a goroutine must be able to resume after any call. Engines cannot see
// the loops in that, and every branch costs an indirect jump. Relink turns jumps
// into plain branches and loops, and keeps the table for resuming alone.
//
// IN needs its function names, which OUT keeps only with -names, as it does
// line numbers and the text of a failed bounds check. A function in
// a shape that relink does not know stays as it is.
package main

import (
	"flag"
	"log"
	"os"
	"strings"
)

func main() {
	keepNames := flag.Bool("names", false, "keep the function names, for profiling")
	log.SetFlags(0)
	if flag.Parse(); flag.NArg() != 2 {
		log.Fatal("usage: relink [-names] IN OUT")
	}
	in, err := os.ReadFile(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(flag.Arg(1), relink(in, *keepNames), 0o666); err != nil {
		log.Fatal(err)
	}
}

func relink(in []byte, keepNames bool) []byte {
	m := parseModule(in)
	known := runtimeFuncs{sigpanic: m.index("runtime.sigpanic"), deferreturn: m.index("runtime.deferreturn")}
	for name, index := range m.indexes {
		if !keepNames && (strings.HasPrefix(name, "runtime.goPanicIndex") || strings.HasPrefix(name, "runtime.goPanicSlice")) {
			known.boundsPanics = append(known.boundsPanics, index)
		}
	}
	for i, body := range m.bodies {
		if f, ok := parseFunction(body, known); ok {
			m.bodies[i] = f.emit()
		}
	}
	m.growInSteps()
	return m.encode(keepNames)
}
