package format

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/sampled"
	"github.com/tracefold/tracefold/core/jsonscan"
)

// lookalike is a kind of file that users bring and that we do not read.
type lookalike struct {
	what, advice string
	// recording is set if the file may hold a profile, so that passing it over
	// deserves a notice.
	recording bool
	matches   func(head []byte) bool
}

func starts(prefixes ...string) func([]byte) bool {
	return func(head []byte) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) })
	}
}

// mentions matches a text with one of the phrases near its start.
func mentions(phrases ...string) func([]byte) bool {
	return func(head []byte) bool {
		head = head[:min(len(head), 4096)]
		return sampled.IsText(head) && slices.ContainsFunc(phrases, func(phrase string) bool { return bytes.Contains(head, []byte(phrase)) })
	}
}

func lookalikes() []lookalike {
	const unpack = "unpack it first, or pack it with gzip, zstd, zip or tar"
	return []lookalike{
		{"a raw perf.data recording", "convert it with `perf script -i perf.data --header --show-mmap-events > perf.txt`, or, if simpleperf made it, with `simpleperf report-sample --protobuf --show-callchain -i perf.data -o perf.trace`", true, starts("PERFILE2", "2ELIFREP", "PERFFILE")},
		{"a Perfetto protobuf trace", "convert it with `traceconv json trace.pftrace trace.json`", true, isPerfetto},
		{"the info file of a uftrace recording", "open the whole uftrace.data folder, or a tar or zip of it", true, starts("Ftrace!\x00")},
		{"a Java Flight Recorder file", "convert it with async-profiler's `jfrconv -o collapsed recording.jfr stacks.txt`", true, starts("FLR\x00")},
		{"a .NET nettrace file", "convert it with `dotnet-trace convert --format Speedscope trace.nettrace`", true, starts("Nettrace")},
		{"a gperftools profile", "convert it with `pprof -proto PROGRAM PROFILE > profile.pb.gz`", true, starts("\x00\x00\x00\x00\x00\x00\x00\x00\x03\x00\x00\x00\x00\x00\x00\x00")},
		{"a pprof profile in the old text form", "convert it with `pprof -proto PROFILE > profile.pb.gz`, or fetch it without ?debug=1", true, starts("heap profile: ", "heap_v2/", "goroutine profile: ", "threadcreate profile: ", "--- contention", "--- mutex")},
		{"a Go execution trace", "take a profile from it with `go tool trace -pprof=sched trace.out > sched.pb.gz`", true, func(head []byte) bool {
			return bytes.HasPrefix(head, []byte("go 1.")) && bytes.Contains(head[:min(len(head), 16)], []byte(" trace\x00"))
		}},
		{"a V8 log from --prof", "record with `node --cpu-prof` instead", true, starts("v8-version,")},
		{"a V8 heap snapshot, which holds objects and no stacks", "record with `node --heap-prof` instead", true, starts(`{"snapshot":`)},
		{"a gprof gmon.out, which holds no whole stacks", "record the same -pg program with `uftrace record`", true, starts("gmon\x01")},
		{"a Callgrind profile, which holds no whole stacks", "open it in KCachegrind, or record with `perf record -g`", true, mentions("# callgrind format", "creator: callgrind", "creator: xdebug")},
		{"the output of perf report", "use `perf script > perf.txt`, which keeps each sample", false, mentions("# Overhead  ", "# Children  ", "# Total Lost Samples")},
		{"a Git LFS pointer", "fetch the real file with `git lfs pull`", true, starts("version https://git-lfs")},
		{"a flame graph or another SVG picture", "open the stacks that it was drawn from", false, mentions("<svg")},
		{"a web page", "download the profile itself, not the page that shows it", false, mentions("<!DOCTYPE html", "<!doctype html", "<html")},
		{"a program or library", "open a profile, and add this file for its symbols", false, starts("\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "MZ\x90", "\x00asm")},
		{"an xz file", unpack, true, starts("\xfd7zXZ\x00")},
		{"a bzip2 file", unpack, true, starts("BZh")},
		{"an LZ4 file", unpack, true, starts("\x04\x22\x4d\x18")},
		{"a 7-Zip or RAR archive", unpack, true, starts("7z\xbc\xaf\x27\x1c", "Rar!\x1a\x07")},
		{"a picture or a PDF document", "open the profile that it shows", false, starts("\x89PNG", "\xff\xd8\xff", "GIF8", "%PDF-")},
	}
}

// isPerfetto matches a series of trace packets: field 1 of a protobuf message,
// again and again.
func isPerfetto(head []byte) bool {
	if sampled.IsText(head) {
		return false
	}
	packets := 0
	for ; len(head) > 0; packets++ {
		size, n := binary.Uvarint(head[1:])
		if head[0] != '\n' || n < 0 {
			return false
		}
		if n == 0 || size > uint64(len(head)-1-n) {
			break
		}
		head = head[1+n+int(size):]
	}
	return packets > 0
}

// unknown says what a file that no format claims looks like, and what to do.
// It also reports whether the file may hold a profile.
func unknown(head []byte) (recording bool, err error) {
	if len(bytes.TrimSpace(head)) == 0 {
		return false, fault.At(fault.Empty, 0, "the file is empty")
	}
	for _, kind := range lookalikes() {
		if kind.matches(head) {
			return kind.recording, fault.At(fault.UnknownFormat, 0, "this looks like %s; %s", kind.what, kind.advice)
		}
	}
	var names []string
	for _, format := range table {
		if format.Read != nil || format.ReadFolder != nil {
			names = append(names, format.Name)
		}
	}
	return false, fault.At(fault.UnknownFormat, 0, "this looks like %s, which is no profile that Tracefold reads; export it from your profiler in one of these formats: %s",
		describe(head), strings.Join(names, ", "))
}

func describe(head []byte) string {
	const shownKeys, shownBytes = 5, 48
	var keys []string
	if startsObject(head) {
		s := jsonscan.FromBytes(head)
		for s.Object(); len(keys) < shownKeys && s.NextKey(); s.Skip() {
			keys = append(keys, fmt.Sprintf("%.*q", shownBytes, s.Key))
		}
	}
	switch {
	case keys != nil:
		return "JSON with the keys " + strings.Join(keys, ", ")
	case sampled.IsText(head):
		line, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
		return fmt.Sprintf("text that starts with %.*q", shownBytes, bytes.TrimSpace(line))
	}
	return fmt.Sprintf("binary data that starts with % x", head[:min(len(head), 8)])
}
