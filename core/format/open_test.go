package format

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/formattest"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

func text(name, content string) input.File { return input.FromBytes(name, []byte(content)) }

func perfSample(task, event string) string {
	return task + "  5.000001:          3 " + event + ": \n\t 10 main (/bin/a)\n\n"
}

func openError(options input.Options, files ...input.File) error {
	_, _, err := Open(files, options)
	return err
}

func TestSeveralInputsAreOneProfile(t *testing.T) {
	p := mustOpen(t, input.Options{}, text("a", "main;a 1\n"), text("b", "main;a 2\nmain;b 4\n"), text("c", perfSample("c 7", "cycles")))
	formattest.WantStacks(t, p, profile.WeightSamples, "main 3", "main;a 3", "main;b 4")
	if formattest.WantNotices(t, p); len(p.Threads) != 3 || p.Threads[0].TID == p.Threads[1].TID {
		t.Errorf("the threads are %+v", p.Threads)
	}
	p = mustOpen(t, input.Options{}, text("a", perfSample("a 7", "cycles")), text("b", perfSample("b 8", "cache-misses")))
	formattest.WantNotices(t, p, "cycles, cache-misses")
}

func TestArchiveOfManyThings(t *testing.T) {
	archive := input.FromBytes("all.zip", zipped(sample{
		"one/stacks": []byte("a;b 1\n"), "two/stacks": gzipped([]byte("a;c 2\n")), "README": []byte("Recorded on Monday.\n"),
		"perf.data": []byte("PERFILE2\x00"), "app.gz": gzipped([]byte("\x7fELF\x02")), "settings.json": []byte(`{"a": 1 // why` + "\n}"),
	}))
	p, symbols, err := Open([]input.File{archive}, input.Options{})
	if err != nil || len(symbols) != 1 || symbols[0].Name != "all.zip/app" {
		t.Fatalf("got the symbol files %v and the error %v", symbols, err)
	}
	formattest.WantStacks(t, p, profile.WeightSamples, "a;b 1", "a;c 2")
	formattest.WantNotices(t, p, "all.zip/perf.data", "all.zip/settings.json")

	entries, err := List([]input.File{archive})
	if want := []Entry{{"all.zip/one/stacks", "folded"}, {"all.zip/two/stacks", "folded"}}; err != nil || !slices.Equal(entries, want) {
		t.Errorf("got the entries %v and the error %v", entries, err)
	}
	formattest.WantStacks(t, mustOpen(t, input.Options{Member: "two/stacks"}, archive), profile.WeightSamples, "a;c 2")
	formattest.WantFault(t, openError(input.Options{Member: "stacks"}, archive), fault.Usage, "more of the path")
	formattest.WantFault(t, openError(input.Options{Member: "three"}, archive), fault.NotFound, "three")

	files, err := Unpack([]input.File{archive})
	if err != nil || len(files) != 6 {
		t.Fatalf("got the files %v and the error %v", files, err)
	}
	if data, err := files[5].ReadAll(); string(data) != "a;c 2\n" {
		t.Errorf("%s holds %q (%v)", files[5].Name, data, err)
	}
}

func TestKeep(t *testing.T) {
	first, second := text("a", perfSample("ui 7", "cycles")+perfSample("io 8", "cycles")), text("b", perfSample("net 9", "cycles"))
	keep := func(threads ...string) input.Options { return input.Options{Keep: input.Keep{Threads: threads}} }
	formattest.WantThreads(t, mustOpen(t, keep("io", "9"), first, second), "io 8/8", "net 9/9")
	formattest.WantFault(t, openError(keep("nett"), first, second), fault.NotFound, `"net"`)

	p := mustOpen(t, input.Options{Keep: input.Keep{Range: &[2]float64{1, 3}}}, text("a", "m;a 1\nm;b 1\nm;c 1\nm;d 1\n"))
	formattest.WantStacks(t, p, profile.WeightSamples, "m;b 1", "m;c 1")
}

func TestWeightOfAFormatWithoutKinds(t *testing.T) {
	formattest.WantFault(t, openError(input.Options{Weight: "cpu"}, text("a", "a;b 1\n")), fault.NotFound, `"cpu"`)
	formattest.WantStacks(t, mustOpen(t, input.Options{Weight: "samples"}, text("a", "a;b 1\n")), profile.WeightSamples, "a;b 1")
}

func TestOtherFilesAreExplained(t *testing.T) {
	for _, c := range []struct {
		content string
		code    fault.Code
		phrase  string
	}{
		{"", fault.Empty, "empty"},
		{"\ufeff \r\n", fault.Empty, "empty"},
		{string(gzipped(nil)), fault.Empty, "empty"},
		{string(zipped(nil)), fault.Empty, "no files"},
		{"PERFILE2h\x00\x00\x00", fault.UnknownFormat, "perf script -i"},
		{string(gzipped([]byte("PERFILE2h\x00\x00\x00"))), fault.UnknownFormat, "perf script -i"},
		{strings.Repeat("\n\x06\x40\x01\x50\x01\x5a\x00", 20_000), fault.UnknownFormat, "traceconv json"},
		{"heap profile: 1: 2 [3: 4] @ heap/1048576\n", fault.UnknownFormat, "pprof -proto"},
		{"# callgrind format\nevents: Ir\nfn=main\n16 20\n17 4\n18 9\n", fault.UnknownFormat, "Callgrind"},
		{"<!DOCTYPE html>\n<title>Not found</title>", fault.UnknownFormat, "web page"},
		{"\x7fELF\x02\x01", fault.UnknownFormat, "symbol"},
		{`{"name": "app", "profiles": {"debug": {}}}`, fault.UnknownFormat, `JSON with the keys "name", "profiles"`},
		{`{"name": "app", "li`, fault.Truncated, "cut off"},
		{"Dear Ann,\n", fault.UnknownFormat, `text that starts with "Dear Ann,"`},
		{"\x00\x01\x02", fault.UnknownFormat, "00 01 02"},
		{string(tarred(sample{"a": []byte("Dear Ann,"), "b": []byte("Dear Bob,")})), fault.UnknownFormat, "none of the 2 files"},
	} {
		err := openError(input.Options{}, text("the file", c.content))
		if formattest.WantFault(t, err, c.code, c.phrase); !strings.HasPrefix(fault.From(err, fault.Internal).File, "the file") {
			t.Errorf("%v names no file", err)
		}
	}
	formattest.WantFault(t, openError(input.Options{}, text("a", "a;b 1\n"), text("letter", "Dear Ann,")), fault.UnknownFormat, "letter")
}

func TestFailureOfTheHostIsNoShortProfile(t *testing.T) {
	content := string(manyStacks(50_000))
	file := input.File{Name: "a", Size: -1, Open: func() io.Reader {
		return io.MultiReader(strings.NewReader(content), iotest.ErrReader(fault.New(fault.IO, "the disk is gone")))
	}}
	formattest.WantFault(t, openError(input.Options{}, file), fault.IO, "the disk is gone")
}

func TestUnknownWriter(t *testing.T) {
	_, err := Writer("speedscop")
	formattest.WantFault(t, err, fault.Usage, `did you mean "speedscope"`)
}

func TestNotesInAFolderAreNoFoldedStacks(t *testing.T) {
	files := []input.File{text("run/stacks", "a;b 1\n"), text("run/NOTES", "Recorded with version 2\n")}
	p := mustOpen(t, input.Options{}, files...)
	formattest.WantStacks(t, p, profile.WeightSamples, "a;b 1")
	formattest.WantNotices(t, p, "run/NOTES")
	formattest.WantStacks(t, mustOpen(t, input.Options{Member: "NOTES"}, files...), profile.WeightSamples, "Recorded with version 2")
	formattest.WantStacks(t, mustOpen(t, input.Options{}, text("run/a", "a 1\n"), text("run/b", "b;c 2\n")), profile.WeightSamples, "a 1", "b;c 2")
}
