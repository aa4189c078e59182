package profile

import (
	"strconv"
)

// Builder adds rows to a profile's shared tables, and gives equal rows one
// index. Only Stack is fast enough to call for every sample: a reader keeps
// its own map from the input's ids or names to frames.
type Builder struct {
	*Profile
	stacks     PairIndex
	frames     map[Frame]int32
	funcs      map[Func]int32
	plainFuncs PairIndex // those with only a name and a resource, as most have
	sources    map[Source]int32
	libs       map[[2]string]int32
	libraries  map[int32]int32  // the name of a library to its resource
	origins    map[string]int32 // an origin or URL to its resource
}

// NewBuilder returns a builder that knows the libraries, resources, sources
// and functions that p has. It does not look for frames or stacks among the
// existing rows.
func NewBuilder(p *Profile) *Builder {
	b := &Builder{
		Profile: p, frames: map[Frame]int32{}, funcs: map[Func]int32{}, sources: map[Source]int32{},
		libs: map[[2]string]int32{}, libraries: map[int32]int32{}, origins: map[string]int32{},
	}
	for i, lib := range p.Libs {
		b.libs[lib.key()] = int32(i)
	}
	for i, name := range p.Resources.Name {
		if p.Resources.Type[i] == ResourceLibrary {
			b.libraries[name] = int32(i)
		} else {
			b.origins[p.Strings.Get(name)] = int32(i)
		}
	}
	for i := range int32(p.Sources.Len()) {
		b.sources[p.Sources.Row(i)] = i
	}
	for i := range int32(p.Funcs.Len()) {
		b.knowFunc(p.Funcs.Row(i), i)
	}
	return b
}

// Stack returns the stack that adds frame to prefix, which is None for a root.
func (b *Builder) Stack(prefix, frame int32) int32 {
	fresh := int32(len(b.Stacks.Frame))
	stack := b.stacks.Intern(prefix, frame, fresh)
	if stack == fresh {
		b.Stacks.Add(prefix, frame)
	}
	return stack
}

// Frame returns the index of a frame.
func (b *Builder) Frame(f Frame) int32 {
	return Remember(b.frames, f, func() int32 { return b.Frames.Add(f) })
}

// Label returns a frame that has nothing but a name.
func (b *Builder) Label(name string) Frame { return FrameOf(b.Func(FuncNamed(b.Strings.Intern(name)))) }

// Func returns the index of a function.
func (b *Builder) Func(f Func) int32 {
	fresh := int32(b.Funcs.Len())
	index := b.knowFunc(f, fresh)
	if index == fresh {
		b.Funcs.Add(f)
	}
	return index
}

func (b *Builder) knowFunc(f Func, fresh int32) int32 {
	if f.Source&f.Line&f.Column&f.Location == None && !f.IsJS && !f.RelevantForJS {
		return b.plainFuncs.Intern(f.Name, f.Resource, fresh)
	}
	return Remember(b.funcs, f, func() int32 { return fresh })
}

// Source returns the index of a source.
func (b *Builder) Source(s Source) int32 {
	return Remember(b.sources, s, func() int32 { return b.Sources.Add(s) })
}

// File returns the source with this file name, or None for "".
func (b *Builder) File(name string) int32 {
	if name == "" {
		return None
	}
	return b.Source(SourceNamed(b.Strings.Intern(name)))
}

// Lib returns the index of the library with this debug name and Breakpad id.
func (b *Builder) Lib(lib Lib) int32 {
	return Remember(b.libs, lib.key(), func() int32 {
		b.Libs = append(b.Libs, lib)
		return int32(len(b.Libs) - 1)
	})
}

// LibraryResource returns the resource of the library with this name.
func (b *Builder) LibraryResource(name string) int32 {
	text := b.Strings.Intern(name)
	return Remember(b.libraries, text, func() int32 { return b.Resources.Add(text, None, ResourceLibrary) })
}

// URLResource returns the resource of a script: its origin if it came from the
// web or an extension, or else the URL itself.
func (b *Builder) URLResource(script string) int32 {
	origin, host := originOf(script)
	return Remember(b.origins, origin, func() int32 {
		if host == "" {
			return b.Resources.Add(b.Strings.Intern(origin), None, ResourceURL)
		}
		return b.Resources.Add(b.Strings.Intern(origin), b.Strings.Intern(host), ResourceWebhost)
	})
}

// AddExtension makes the scripts under baseURL belong to a browser extension.
func (b *Builder) AddExtension(baseURL, id, title string) {
	origin, _ := originOf(baseURL)
	Remember(b.origins, origin, func() int32 {
		return b.Resources.Add(b.Strings.Intern(title), b.Strings.Intern(id), ResourceAddon)
	})
}

// AddressFrame returns an unsymbolized frame for an address that is relative
// to lib. Its function is named by the address, as the symbolizer expects. With
// no lib the address is absolute and only names the function.
func (b *Builder) AddressFrame(lib int32, address uint64) Frame {
	fn := FuncNamed(b.Strings.Intern("0x" + strconv.FormatUint(address, 16)))
	if lib == None {
		return FrameOf(b.Func(fn))
	}
	b.Meta.Symbolicated = false
	fn.Resource = b.LibraryResource(b.Libs[lib].Name)
	frame := FrameOf(b.Func(fn))
	frame.Lib, frame.Address = lib, float64(address)
	return frame
}
