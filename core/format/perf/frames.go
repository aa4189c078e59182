package perf

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/format/sampled"
	"github.com/tracefold/tracefold/core/profile"
)

// frames numbers the frames while the file is read, and fills them in at its
// end, when all mappings are known. Each distinct line is parsed once.
type frames struct {
	texts profile.Strings
	lines []line // by the index of their text
	sites []site // by the index of their frame
	// inlined finds a site by its line and the site that it is inlined into.
	inlined profile.PairIndex

	scratch []byte
	result  []int32
}

// line is what reading a chain needs to know of a frame's text.
type line struct {
	address                          uint64
	valid, inlined, kernel, onHeader bool
	// sites are those that are inlined into nothing, as a caller and as a leaf.
	sites [2]int32
	// caller is the line that last followed this one.
	caller int32
}

// site is a line in one of its roles.
type site struct {
	line, outer int32
	// exact is set if the thread was at the address, and is not to return there.
	exact bool
	pid   int64
}

// headerMark starts the text of a frame from a header line.
const headerMark = '\n'

// line returns the index of a frame's text, or None if it is no frame.
func (f *frames) line(text []byte) int32 {
	index := f.texts.InternBytes(text)
	if int(index) == len(f.lines) {
		f.addLine(text)
	}
	if !f.lines[index].valid {
		return profile.None
	}
	return index
}

// after is line for a text that continues a chain. It first tries the caller
// that the last frame had before, which needs no search.
func (f *frames) after(chain []int32, text []byte) int32 {
	if len(chain) == 0 {
		return f.line(text)
	}
	callee := chain[len(chain)-1]
	caller := f.lines[callee].caller
	if caller == profile.None || !profile.SameText(f.texts.Get(caller), profile.AsString(text)) {
		caller = f.line(text)
		f.lines[callee].caller = caller
	}
	return caller
}

func (f *frames) addLine(text []byte) {
	l := line{caller: profile.None, onHeader: text[0] == headerMark, sites: [2]int32{profile.None, profile.None}}
	l.address, _, l.valid = parseAddress(text[profile.Flag(l.onHeader):])
	l.inlined = bytes.HasSuffix(sampled.Trim(text), []byte(inlinedMark))
	l.kernel = l.address>>48 == 0xffff || bytes.HasSuffix(text, []byte(".kallsyms])"))
	f.lines = profile.Push(f.lines, l)
}

// knownLine is line for a text that was seen before, or else None.
func (f *frames) knownLine(text []byte) int32 {
	if index := f.texts.Find(profile.AsString(text)); index != profile.None && f.lines[index].valid {
		return index
	}
	return profile.None
}

func (f *frames) leafLine(text []byte) int32 {
	f.scratch = append(append(f.scratch[:0], headerMark), text...)
	return f.line(f.scratch)
}

// withSource returns a line joined with the one that names its source, or None
// if it has one already.
func (f *frames) withSource(index int32, source []byte) int32 {
	text := f.texts.Bytes(index)
	if 1+sampled.Index(text[1:], '\n') < len(text) {
		return profile.None
	}
	f.scratch = append(append(append(f.scratch[:0], text...), '\n'), source...)
	return f.line(f.scratch)
}

func (f *frames) firstHasPath() bool {
	return f.texts.Len() > 1 && bytes.HasSuffix(sampled.Trim(f.texts.Bytes(0)), []byte(")"))
}

// of returns the frames, root first, of a chain of lines, leaf first.
func (f *frames) of(chain []int32, pid int64) []int32 {
	f.result = f.result[:0]
	if len(chain) == 0 {
		f.scratch = append(f.scratch[:0], noStack...)
		chain = append(chain, f.line(f.scratch))
	}
	for outer := len(chain) - 1; outer >= 0; {
		// The lines of one address: a function, and those inlined into it. Perf
		// marks the function too if DWARF has another name for it than the symbol
		// table; nothing then tells inlined frames from recursive calls.
		l, inner := &f.lines[chain[outer]], outer
		for inner > 0 && f.lines[chain[inner-1]].inlined && f.lines[chain[inner-1]].address == l.address {
			inner--
		}
		// Below the kernel's frames is the instruction that it interrupted.
		exact := inner == 0 || (!l.kernel && f.lines[chain[inner-1]].kernel)
		for i, into := outer, int32(profile.None); i >= inner; i-- {
			frame := f.lines[chain[i]].sites[profile.Flag(exact)]
			if frame == profile.None || into != profile.None {
				frame = f.site(site{chain[i], into, exact, pid})
			}
			if f.result = append(f.result, frame); !l.inlined {
				into = frame
			}
		}
		outer = inner - 1
	}
	return f.result
}

// noStack is the line that stands in for an empty chain. No file has it, since
// it holds line ends.
const noStack = "\n0\n"

func (f *frames) site(s site) int32 {
	fresh := int32(len(f.sites))
	if s.outer == profile.None {
		f.lines[s.line].sites[profile.Flag(s.exact)] = fresh
	} else if known := f.inlined.Intern(s.line, s.outer, fresh); known != fresh {
		return known
	}
	f.sites = profile.Push(f.sites, s)
	return fresh
}

// resolver makes one row of the frame table for each site.
type resolver struct {
	*sampled.Native
	mappings mappings
	// absolute is set if call graphs have addresses in memory. Perf has printed
	// them so and as offsets into files, depending on its version.
	absolute bool
	// homes holds the file of each symbol, for frames that name none.
	homes map[string]string
	funcs map[[2]string]int32
	known map[string]sampled.Module
}

func (f *frames) resolve(native *sampled.Native, all mappings) {
	all.sort()
	r := resolver{Native: native, mappings: all, homes: map[string]string{}, funcs: map[[2]string]int32{}, known: map[string]sampled.Module{}}
	homeless := slices.ContainsFunc(f.sites, func(s site) bool { return s.outer == profile.None && f.lines[s.line].inlined })
	places, votes := make([]place, len(f.sites)), 0
	for i, s := range f.sites {
		l, p := &f.lines[s.line], &places[i]
		text := f.texts.Bytes(s.line)[profile.Flag(l.onHeader):]
		_, end, _ := parseAddress(text)
		if *p = parsePlace(l.address, profile.AsString(text)[end:]); s.outer != profile.None {
			p.path, p.fileOffset = places[s.outer].path, places[s.outer].fileOffset
		}
		if p.path != "" && homeless {
			r.homes[p.symbol] = p.path
		}
		if !l.onHeader && !l.kernel && p.path != "" && r.module(p.path).Lib != profile.None {
			votes += r.vote(p, s.pid)
		}
	}
	r.absolute = votes > 0
	for i, s := range f.sites {
		if f.texts.Get(s.line) == noStack {
			r.Frames.Add(r.Label(sampled.Unknown))
			continue
		}
		frame := r.frame(&places[i], s, &f.lines[s.line])
		if s.outer != profile.None {
			frame.InlineDepth = min(r.Frames.InlineDepth[s.outer], math.MaxUint8-1) + 1
		}
		r.Frames.Add(frame)
	}
}

// vote returns 1 if an address can only be absolute, and -1 if only an offset.
func (r *resolver) vote(p *place, pid int64) int {
	const largestFile, lowestMapping = 1 << 31, 1 << 16
	switch {
	case r.mappings[p.path] != nil:
		return int(profile.Flag(r.mappings.at(p.path, p.address, pid) != nil)) - int(profile.Flag(r.mappings.holdsOffset(p.path, p.address)))
	case p.address >= largestFile:
		return 1
	case p.address < lowestMapping || strings.Contains(p.path, ".so"):
		return -1
	}
	return 0 // a program that is not relocatable lies at low addresses
}

func (r *resolver) module(path string) sampled.Module {
	m, ok := r.known[path]
	if !ok {
		m = r.Module(path, r.mappings.buildID(path))
		r.known[path] = m
	}
	return m
}

func (r *resolver) frame(p *place, s site, l *line) profile.Frame {
	placed := p.path != ""
	if !placed && p.inlined {
		p.path = r.homes[p.symbol]
	}
	m, address := r.module(p.path), p.address
	switch {
	case l.kernel && (m.Lib != profile.None || p.symbol != ""): // a module may be named just [xfs]
		m.Lib, m.Category = profile.None, r.KernelCategory()
	case m.Lib == profile.None || !placed:
		m.Lib = profile.None
	case p.fileOffset >= 0:
		address = uint64(p.fileOffset)
	case l.onHeader || r.absolute:
		if in := r.mappings.at(p.path, address, s.pid); in != nil {
			address += in.offset - in.start
		} else {
			m.Lib = profile.None
		}
	}
	if m.Lib != profile.None && !s.exact && address > 0 {
		address--
	}
	frame := r.At(m, r.function(p, m), address)
	if p.line > 0 {
		frame.Line = p.line
	}
	return frame
}

// scriptPrefixes start the names that V8 gives to compiled JavaScript.
var scriptPrefixes = []string{"JS:", "LazyCompile:", "InterpretedFunction:", "Function:", "Script:", "Eval:"}

func (r *resolver) function(p *place, m sampled.Module) int32 {
	if p.symbol == "" {
		return profile.None
	}
	// Without DWARF's inlines the lines of one symbol lie in several files. It
	// stays one function, and only lines of the file seen first are kept.
	key := [2]string{p.symbol, p.path}
	index, known := r.funcs[key]
	if !known {
		fn := r.Function(m, p.symbol)
		fn.IsJS = m.Resource == profile.None && slices.ContainsFunc(scriptPrefixes, func(prefix string) bool { return strings.HasPrefix(p.symbol, prefix) })
		fn.Source = r.File(p.file)
		index = r.Func(fn)
		r.funcs[key] = index
	}
	if r.FileName(index) != p.file {
		p.line = 0
	}
	return index
}
