package sampled

import (
	"strings"

	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/symbolize/demangle"
)

// Unknown names the one frame of a sample that has a weight and no stack.
const Unknown = "[unknown]"

// Child is Builder.Stack for a reader that adds whole stacks. Their new frames
// follow each other in the table, so most children are the row after their
// parent. Those are found without the index, and stay out of it.
func Child(b *profile.Builder, prefix, frame int32) int32 {
	if next := int(prefix + 1); next == len(b.Stacks.Frame) {
		b.Stacks.Prefix, b.Stacks.Frame = profile.Push(b.Stacks.Prefix, prefix), profile.Push(b.Stacks.Frame, frame)
	} else if b.Stacks.Frame[next] != frame || b.Stacks.Prefix[next] != prefix {
		return b.Stack(prefix, frame)
	}
	return prefix + 1
}

// Stack returns the stack of the frames, root first, or None if there are none.
func Stack(b *profile.Builder, frames []int32) int32 {
	last, rows, prefixes := profile.None, b.Stacks.Frame, b.Stacks.Prefix
	for _, frame := range frames {
		// Child's usual case, without a call.
		if next := last + 1; uint(next) < uint(len(rows)) && rows[next] == frame && int(prefixes[next]) == last {
			last = next
		} else {
			last = int(Child(b, int32(last), frame))
			rows, prefixes = b.Stacks.Frame, b.Stacks.Prefix
		}
	}
	return int32(last)
}

// UnknownStack returns the stack of a sample that has a weight and no frames.
func UnknownStack(b *profile.Builder) int32 {
	return Child(b, profile.None, b.Frame(b.Label(Unknown)))
}

// Module is a file of code, or a region such as the kernel.
type Module struct {
	// Lib is None unless addresses in the module can be looked up in a binary.
	Lib, Resource, Category int32
}

// Native makes the frames of machine code.
type Native struct {
	*profile.Builder
	// FileOffsets says that addresses are offsets into files, not relative ones.
	FileOffsets bool

	modules map[[2]string]Module
	names   map[string]int32 // a symbol to its demangled name
}

// NewNative returns a maker of frames for b.
func NewNative(b *profile.Builder, fileOffsets bool) *Native {
	return &Native{b, fileOffsets, map[[2]string]Module{}, map[string]int32{}}
}

// isKernel reports whether a path is that of the Linux kernel or one of its modules.
func isKernel(path string) bool {
	name := profile.BaseName(path)
	return strings.HasPrefix(name, "[kernel.") || strings.HasPrefix(name, "[guest.kernel") || strings.HasPrefix(name, "vmlinux") ||
		strings.HasSuffix(name, ".ko") || strings.Contains(name, ".ko.")
}

func isJIT(path string) bool {
	name := profile.BaseName(path)
	return (strings.HasPrefix(name, "perf-") && strings.HasSuffix(name, ".map")) || strings.HasPrefix(name, "[JIT")
}

// Module returns the module at a path, which is "" if it is not known.
func (n *Native) Module(path string, buildID []byte) Module {
	key := [2]string{path, string(buildID)}
	m, known := n.modules[key]
	if known {
		return m
	}
	m = Module{Lib: profile.None, Resource: profile.None, Category: n.Meta.DefaultCategory()}
	switch name := profile.BaseName(path); {
	case path == "":
	case isJIT(path):
		m.Category = n.Meta.Category("JIT", "green")
	case isKernel(path):
		m.Resource, m.Category = n.LibraryResource(name), n.KernelCategory()
	default:
		// Builder.Lib would take two files with one name and no build id for one.
		lib := profile.Lib{Name: name, Path: path, DebugName: name, DebugPath: path}
		lib.SetBuildID(buildID)
		lib.SetFileOffsets(n.FileOffsets)
		n.Libs = append(n.Libs, lib)
		m = Module{int32(len(n.Libs) - 1), n.LibraryResource(name), n.Meta.Category("User", "yellow")}
	}
	n.modules[key] = m
	return m
}

// KernelCategory returns the category of the kernel's frames.
func (n *Native) KernelCategory() int32 { return n.Meta.Category("Kernel", "orange") }

// Function returns the function that a symbol names in a module.
func (n *Native) Function(m Module, symbol string) profile.Func {
	name, known := n.names[symbol]
	if !known {
		name = n.Strings.Intern(demangle.Name(symbol))
		n.names[symbol] = name
	}
	fn := profile.FuncNamed(name)
	fn.Resource = m.Resource
	return fn
}

// At returns a frame of a function, or an unsymbolized one if fn is None. If
// the module has no Lib, the address is absolute and can only serve as a name.
func (n *Native) At(m Module, fn int32, address uint64) profile.Frame {
	frame := profile.FrameOf(fn)
	if fn == profile.None {
		if frame = n.AddressFrame(m.Lib, address); m.Lib == profile.None {
			named := n.Funcs.Row(frame.Func)
			named.Resource = m.Resource
			frame.Func = n.Func(named)
		}
	} else if m.Lib != profile.None {
		frame.Lib, frame.Address = m.Lib, float64(address)
	}
	frame.Category, frame.Subcategory = m.Category, 0
	return frame
}
