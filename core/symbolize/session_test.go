package symbolize

import (
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

const (
	otherID = "FFFFFFFF554477668899AABBCCDDEEFF0"
	chain3  = "outer(char const*) main file.c:11 > middle(int, char) inner.h:21 > inner() inner.h:30"
)

var (
	symFile   = textFile("program.sym", breakpadText)
	otherFile = textFile("old/program.sym", "MODULE Linux x86_64 "+otherID+" program\nFUNC 1000 100 0 wrong\n")
)

func TestEveryKindOfStackIsRewritten(t *testing.T) {
	b := profile.NewBuilder(profile.New())
	lib := b.Lib(library("program", breakpadID))
	native := func(address uint64) int32 {
		frame := b.AddressFrame(lib, address)
		frame.Category = b.Meta.Category("Graphics", "green")
		return b.Frame(frame)
	}
	root := b.Stack(profile.None, b.Frame(profile.FrameOf(b.Func(profile.FuncNamed(b.Strings.Intern("label"))))))
	deep, shallow := b.Stack(root, native(0x1015)), b.Stack(root, native(0x1001))
	thread := addThread(b, "1", b.Stack(deep, native(0x1015)), shallow, profile.None)
	thread.NativeAllocations.Time, thread.NativeAllocations.Stack = []float64{0}, []int32{deep}
	thread.Markers.Add(profile.Marker{Payload: profile.None, Type: profile.None, Cause: deep})
	before := dump(b.Profile)

	s := NewSession(b.Profile)
	p := attach(t, s, symFile)
	wantSamples(t, p, "label > "+chain3+" > "+chain3, "label > outer(char const*) main file.c:10", "")
	for _, stack := range []int32{p.Threads[0].NativeAllocations.Stack[0], p.Threads[0].Markers.Cause[0]} {
		if got := describe(p, stack); got != "label > "+chain3 {
			t.Errorf("got %s", got)
		}
	}
	if !slices.Equal(p.Frames.InlineDepth, []uint8{0, 0, 1, 2, 0}) || !slices.Equal(p.Frames.Symbol, []int32{-1, 0, 0, 0, 0}) ||
		!slices.Equal(p.Frames.Category, []int32{-1, 1, 1, 1, 1}) || !slices.Equal(p.Frames.Func, []int32{0, 1, 2, 3, 1}) {
		t.Errorf("frames: %+v", p.Frames)
	}
	if p.Symbols.Len() != 1 || p.Symbols.Address[0] != 0x1000 || p.Symbols.Size[0] != 0x40 || p.ResourceName(3) != "program" || !p.Meta.Symbolicated {
		t.Errorf("symbols: %+v", p.Symbols)
	}
	if dump(b.Profile) != before {
		t.Error("the opened profile has changed")
	}
	checkRepeatable(t, s, symFile)
}

func TestTracedCallsGainNoInlinedFrames(t *testing.T) {
	p := sampled(library("program", breakpadID), 0x1015)
	p.Threads[0].Calls = profile.Calls{Stack: []int32{0}, Start: []float64{0}, End: []float64{1}}
	p = attach(t, NewSession(p), symFile)
	if got := describe(p, p.Threads[0].Calls.Stack[0]); got != "outer(char const*) main file.c:11" {
		t.Errorf("the call is of %s", got)
	}
}

func TestDeepStack(t *testing.T) {
	p := sampled(library("program", breakpadID), 0x1015)
	for range 100_000 - 1 {
		p.Threads[0].Samples.Stack[0] = p.Stacks.Add(int32(p.Stacks.Len()-1), 0)
	}
	if p = attach(t, NewSession(p), symFile); p.Threads[0].Samples.Stack[0] != 300_000-1 {
		t.Errorf("the sample has stack %d", p.Threads[0].Samples.Stack[0])
	}
}

func TestLessNeverReplacesMore(t *testing.T) {
	names := textFile("names", "MODULE Linux x86_64 "+breakpadID+" program\nPUBLIC 1000 0 plain\n")
	s := NewSession(sampled(library("program", breakpadID), 0x1015))
	wantSamples(t, attach(t, s, names), "plain")
	wantSamples(t, attach(t, s, symFile), chain3)
	wantSamples(t, attach(t, s, names), chain3)
	wantSamples(t, attach(t, NewSession(s.Profile()), names), chain3)
}

func TestAnotherBuildIsNeverUsed(t *testing.T) {
	s := NewSession(sampled(library("program", breakpadID), 0x1015))
	p := attach(t, s, otherFile)
	wantSamples(t, p, "0x1015")
	status := s.Modules()[0]
	if status.State != Mismatched || status.WantedID != breakpadID || status.FoundID != otherID || status.File != otherFile.Name ||
		!strings.Contains(status.Message, breakpadID) || !strings.Contains(status.Message, otherID) || !slices.Equal(p.Notices, []string{status.Message}) {
		t.Errorf("got %+v and %q", status, p.Notices)
	}
	wantFault(t, s.WriteSyms(io.Discard), fault.Mismatch, "")

	p = attach(t, s, otherFile, symFile)
	if wantSamples(t, p, chain3); s.Modules()[0].State != Resolved || len(p.Notices) > 0 {
		t.Errorf("got %+v and %q", s.Modules()[0], p.Notices)
	}

	p = attach(t, NewSession(sampled(library("renamed", breakpadID), 0x1015)), otherFile)
	if len(p.Notices) != 1 || !strings.Contains(p.Notices[0], breakpadID) || !strings.Contains(p.Notices[0], otherID) {
		t.Errorf("a file of another name and id gives %q", p.Notices)
	}
}

func TestWholeBuildIDDecides(t *testing.T) {
	for id, want := range map[string]string{buildID: chain3, strings.ToUpper(buildID): chain3, buildID[:39] + "8": "0x1015"} {
		lib := library("program", breakpadID)
		lib.CodeID = id
		wantSamples(t, attach(t, NewSession(sampled(lib, 0x1015)), symFile), want)
	}
}

func TestNamesDecideOnlyWithoutAnID(t *testing.T) {
	s := NewSession(sampled(library("program", strings.Repeat("0", 33)), 0x1015))
	wantSamples(t, attach(t, s, otherFile, symFile), "0x1015")
	wantSamples(t, attach(t, s, otherFile), "wrong")
	wantSamples(t, attach(t, s, symFile), chain3)
	wantSamples(t, attach(t, NewSession(sampled(library("another", ""), 0x1015)), symFile), "0x1015")
}

func TestFileWithoutSymbols(t *testing.T) {
	s := NewSession(sampled(library("program", breakpadID), 0x1015))
	_, err := s.Attach([]input.File{textFile("notes.txt", "hello")})
	wantFault(t, err, fault.UnknownFormat, "notes.txt")
	attach(t, s, textFile("bin/program", "MZ"), textFile("other.sym", strings.ReplaceAll(string(content(t, otherFile)), "program", "other")))
	if status := s.Modules()[0]; status.State != Missing || !strings.HasPrefix(status.Message, "bin/program: ") {
		t.Errorf("a file with the module's name gives %+v", status)
	}
	wantSamples(t, attach(t, s, textFile("notes.txt", "hello"), textFile("empty", ""), symFile), chain3)
}

func TestResolverAnswers(t *testing.T) {
	lib := library("program", breakpadID)
	lib.SetFileOffsets(true)
	s := NewSession(sampled(lib, 0x30, 0x10, 0x20, 0x10))
	request := s.Unresolved()[0]
	if !slices.Equal(request.Addresses, []uint64{0x10, 0x20, 0x30}) || request.Module.BreakpadID != breakpadID || !request.FileOffsets {
		t.Fatalf("got %+v", request)
	}
	for _, wrong := range []Answer{{Lib: 1}, {Lib: -1}, {Addresses: request.Addresses}} {
		_, err := s.Apply([]Answer{wrong})
		wantFault(t, err, fault.Usage, "")
	}
	sent := Answer{0, request.Addresses, []*Symbol{
		{Frames: []Frame{{"_Z1gv", "g.h", 2}, {"f", "f.c", 1}}, Start: new(uint64(8))}, nil, {Frames: []Frame{{Function: "h"}}},
	}}
	var received Answer
	message, _ := sent.MarshalMsg(nil)
	if _, err := received.UnmarshalMsg(message); err != nil || !reflect.DeepEqual(sent, received) {
		t.Fatalf("the answer arrives as %+v, %v", received, err)
	}
	p, err := s.Apply([]Answer{received})
	if err != nil {
		t.Fatal(err)
	}
	wantSamples(t, p, "h", "f f.c:1 > g() g.h:2", "0x20", "f f.c:1 > g() g.h:2")
	if left := s.Unresolved(); len(left) != 1 || !slices.Equal(left[0].Addresses, []uint64{0x20}) {
		t.Errorf("still unresolved: %+v", left)
	}
	checkRepeatable(t, s)
}

func TestPathsTellApartModulesOfOneName(t *testing.T) {
	b := profile.NewBuilder(profile.New())
	var stacks []int32
	for i, path := range []string{"/srv/old/program", "/srv/new/program"} {
		b.Libs = append(b.Libs, profile.Lib{Name: "program", DebugName: "program", Path: path})
		stacks = append(stacks, b.Stack(profile.None, b.Frame(b.AddressFrame(int32(i), 0x1015))))
	}
	addThread(b, "1", stacks...)
	files := []input.File{textFile("new/program", breakpadText), otherFile}
	files[1].Name = "old/program"
	s := NewSession(b.Profile)
	wantSamples(t, attach(t, s, files[0]), "0x1015", chain3)
	wantSamples(t, attach(t, s, files...), "wrong", chain3)
	checkRepeatable(t, s, files...)
}
