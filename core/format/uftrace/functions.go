package uftrace

import (
	"encoding/hex"
	"path"

	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/symbolize/demangle"
)

// A function is a symbol that was called, or an address that has none.
type function struct {
	frame int32
	name  string
	role  role
	// The rest is unset for a bare address.
	module *module
	symbol *symbol
	debug  debugEntry
	specs  *[2][]valueSpec
}

// A role marks the functions after which the records do not just go on.
type role uint8

const (
	ordinary role = iota
	forks
	execs
)

func roleOf(name string) role {
	switch name {
	case "fork", "vfork", "daemon", "forkpty", "posix.fork":
		return forks
	case "execl", "execlp", "execle", "execv", "execve", "execvp", "execvpe":
		return execs
	}
	return ordinary
}

const cacheBits = 14

// frameCache remembers the latest address of each hash, so that the loop over
// the records looks nothing up.
type frameCache struct {
	slots     [1 << cacheBits]cachedFrame
	functions [1 << cacheBits]*function
}

type cachedFrame struct {
	address uint64
	// space is the id of the address space plus 1. It is negated for a function
	// with a role, which keeps it from the short way.
	space, frame int32
}

func slotOf(address uint64) uint64 { return address * profile.GoldenRatio >> (64 - cacheBits) }

func (r *recording) functionAt(space *addressSpace, address uint64) *function {
	slot, key := &r.frames.slots[slotOf(address)], space.id+1
	if slot.address == address && (slot.space == key || slot.space == -key) {
		return r.frames.functions[slotOf(address)]
	}
	var f *function
	if at := r.locate(space, address); at.symbol == nil {
		f = r.unnamedFunction(space, at)
	} else if f = at.symbol.function; f == nil {
		f = r.namedFunction(at)
		at.symbol.function = f
	}
	if f.role != ordinary {
		key = -key
	}
	*slot, r.frames.functions[slotOf(address)] = cachedFrame{address, key, f.frame}, f
	return f
}

func (r *recording) namedFunction(at place) *function {
	b := r.builder
	f := &function{
		name: demangle.Name(at.symbol.name), role: roleOf(at.symbol.name),
		module: at.module, symbol: at.symbol, debug: r.debugOf(at.module, at.symbol),
	}
	row := profile.FuncNamed(b.Strings.Intern(f.name))
	row.Resource, row.Source = b.LibraryResource(path.Base(at.module.path)), b.File(f.debug.file)
	if f.debug.line > 0 {
		row.Line = f.debug.line
	}
	// With an address, symbols would turn the call into the code inlined at its start.
	frame := profile.FrameOf(b.Func(row))
	frame.Lib, frame.Line = r.libOf(at.module), row.Line
	f.frame = b.Frame(frame)
	return f
}

func (r *recording) unnamedFunction(space *addressSpace, at place) *function {
	lib := int32(profile.None)
	if m := at.module; m != nil {
		if lib = r.libOf(m); m.symbolFile == "" {
			r.dir.notice(path.Base(m.path)+".sym", "is missing; the functions of %s have names only if that file is given as symbols", m.path)
		}
	} else if p := space.program; p != nil && !p.complete {
		r.dir.notice(p.mapName, "is cut off; some functions show as addresses")
	}
	frame := r.builder.AddressFrame(lib, at.address)
	return &function{frame: r.builder.Frame(frame), name: r.builder.FuncName(frame.Func)}
}

func (r *recording) libOf(m *module) int32 {
	name := path.Base(m.path)
	lib := profile.Lib{Name: name, Path: m.path, DebugName: name, DebugPath: m.path}
	if id, err := hex.DecodeString(m.buildID); err == nil {
		lib.SetBuildID(id)
	}
	return r.builder.Lib(lib)
}

// The frames that stand for what the recording lacks.
const (
	notRecorded = "(entry not recorded)"
	lostRecords = "(lost records)"
)

// nameFrame makes a placeholder the same as the frame that it stood for.
func (r *recording) nameFrame(placeholder, frame int32) {
	t := &r.builder.Frames
	t.Func[placeholder], t.Lib[placeholder] = t.Func[frame], t.Lib[frame]
	t.Address[placeholder], t.Line[placeholder] = t.Address[frame], t.Line[frame]
}
