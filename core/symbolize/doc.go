// Package symbolize gives names, lines and inlined frames to the addresses of a
// profile, from binaries and symbol files.
//
// A Session collects the addresses of each module (module.go), finds the sources
// that belong to it (attach.go), has each resolve the module's batch, and writes
// the answers into a copy of the profile (rewrite.go).
//
// # What a reader must do
//
// A reader describes each binary as a profile.Lib with Name, Path, DebugName and
// DebugPath, and calls Lib.SetBuildID if the recording has a build id. Without
// one, files are matched by name.
//
// It makes a frame that has no name with Builder.AddressFrame. The address
// counts from the library's first load segment (ELF) or __TEXT (Mach-O), and a
// return address should be one less than recorded, so that it lies in the call.
// A frame that has a name may carry Lib and Address too; it then gains lines
// and inlined frames. An address in no library, as JIT code has, is absolute and
// takes profile.None as its library; a perf map names it.
//
// Perf and pprof know only offsets into the mapped file: the address, less the
// start of the mapping, plus the mapping's offset. Their readers pass that as
// the address and call Lib.SetFileOffsets(true) before Builder.Lib. Once the
// binary is attached, its program headers turn the offsets into relative
// addresses and the mark is removed.
package symbolize
