package symbolize

import (
	"bufio"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// resolver names one module's batch of sorted relative addresses. It returns a
// symbol or nil for each.
type resolver interface {
	resolve(addresses []uint64) ([]*Symbol, error)
}

// source is the symbols of one module. A fat binary or a .syms.json has several.
type source struct {
	resolver
	identity
	file input.File
	// name is the module's name according to the file's content, or "".
	name, arch string
	// path is the module's path, which only a .syms.json has.
	path string
	// layout is nil unless the file tells where the binary has its code. A debug
	// file only implies it.
	layout        layout
	layoutImplied bool
	// fileOffsets is set if the resolver takes these, and jit if it takes
	// absolute addresses.
	fileOffsets, jit bool
	link             debugLink
}

// debugLink is how a stripped ELF file names its debug file.
type debugLink struct {
	name string
	crc  uint32
}

// identity tells builds apart. Either id may be "".
type identity struct{ breakpad, code string }

// newIdentity takes ids in any letter case, and a Breakpad id also as a UUID
// with an optional age.
func newIdentity(breakpad, code string) identity {
	if breakpad = strings.ToUpper(strings.ReplaceAll(breakpad, "-", "")); len(breakpad) == 32 {
		breakpad += "0"
	}
	// Recorders write zeros for none.
	if strings.Trim(breakpad, "0") == "" {
		breakpad = ""
	}
	if strings.Trim(code, "0") == "" {
		code = ""
	}
	return identity{breakpad, strings.ToLower(code)}
}

func identityOfBuildID(id []byte) identity {
	var lib profile.Lib
	lib.SetBuildID(id)
	return identity{lib.BreakpadID, lib.CodeID}
}

func (id identity) known() bool { return id != identity{} }

// comparable returns the pair of ids that decides whether two are the same build.
func (id identity) comparable(other identity) (own, others string) {
	if id.code != "" && other.code != "" {
		return id.code, other.code
	}
	if id.breakpad != "" && other.breakpad != "" {
		return id.breakpad, other.breakpad
	}
	return id.String(), other.String()
}

func (id identity) matches(other identity) bool {
	own, others := id.comparable(other)
	// Perf pads a short build id with zeros, and cuts a long one at 20 bytes.
	trim := func(id string) string { return strings.TrimRight(id[:min(len(id), 40)], "0") }
	return id.known() && other.known() && trim(own) == trim(others)
}

func (id identity) String() string {
	switch {
	case id.code != "":
		return id.code
	case id.breakpad != "":
		return id.breakpad
	}
	return "none"
}

// isNamed reports whether a file has the name of a module or of its debug file.
func (m *module) isNamed(file string) bool {
	name := profile.BaseName(file)
	stem := name
	switch ending := path.Ext(name); ending {
	case ".debug", ".dbg", ".dwarf", ".sym", ".stripped", ".unstripped":
		stem = strings.TrimSuffix(name, ending)
	}
	for _, own := range []string{m.Name, m.DebugName, m.Path} {
		if own = profile.BaseName(own); own != "" && (own == name || own == stem) {
			return true
		}
	}
	return false
}

var errNoSymbolFile = fault.New(fault.UnknownFormat,
	"this is no ELF or Mach-O binary, Breakpad .sym, .syms.json or perf map, so it has no symbols that can be read")

// openSources reads as much of a file as tells what it has symbols for.
func openSources(file input.File) (sources []source, err error) {
	head, err := bufio.NewReaderSize(file.Open(), input.HeadSize).Peek(input.HeadSize)
	if errors.Is(err, io.EOF) {
		err = nil
	} else if err != nil {
		return nil, err
	}
	switch text, textHead := file.AsText(head); {
	case isELF(head):
		sources, err = openBinary(file, openELF)
	case isMachO(head):
		sources, err = openBinary(file, openMachO)
	case isBreakpad(textHead):
		sources = []source{openBreakpad(text, textHead)}
	case isSymsJSON(textHead):
		sources, err = readSyms(text)
	case isPerfMap(textHead):
		sources = []source{{resolver: perfMap{text}, jit: true}}
	case !IsXRayMap(textHead):
		err = errNoSymbolFile
	}
	for i := range sources {
		sources[i].file = file
	}
	return sources, err
}

// maxHeld bounds a binary that is compressed as a whole, and so is held in memory.
const maxHeld = 1 << 30

func openBinary(file input.File, open func(input.File) ([]source, error)) (sources []source, err error) {
	if file.At == nil {
		data, err := io.ReadAll(io.LimitReader(file.Open(), maxHeld+1))
		if err != nil {
			return nil, err
		}
		if len(data) > maxHeld {
			return nil, fault.New(fault.Limit, "a compressed binary may unpack to %d MB at most; unpack it first", maxHeld>>20)
		}
		file = input.FromBytes(file.Name, data)
	}
	defer explainDamage(&err)
	return open(file)
}

// explainDamage is deferred around the debug/* readers. They say that they may
// panic on damaged files, and their errors do not say that a file is damaged.
func explainDamage(err *error) {
	if problem := recover(); problem != nil {
		*err = fault.New(fault.Malformed, "the binary is damaged: %v", problem)
	}
	if _, coded := errors.AsType[*fault.Error](*err); *err == nil || coded {
		return
	}
	if errors.Is(*err, io.EOF) || errors.Is(*err, io.ErrUnexpectedEOF) {
		*err = errCutOff
	} else {
		*err = fault.New(fault.Malformed, "the binary is damaged: %w", *err)
	}
}

var errCutOff = fault.New(fault.Truncated, "the binary is cut off or damaged: its headers point past its end")

// fits reports whether a part that a header describes lies within the file.
func fits(offset, size uint64, fileSize int64) bool {
	return offset <= uint64(fileSize) && size <= uint64(fileSize)-offset
}
