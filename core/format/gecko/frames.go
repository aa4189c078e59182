package gecko

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/marker/upgrade"
	"github.com/tracefold/tracefold/core/profile"
)

// mapping is a library as one process has loaded it.
type mapping struct {
	start, end, offset uint64
	text               profile.Object
	// lib and resource are None until a frame lies in the library.
	lib, resource int32
}

// resolver finds the functions of one process's frame locations.
type resolver struct {
	*profile.Builder
	mappings []mapping
	sources  []profile.Object
}

func newResolver(b *profile.Builder, p *process) *resolver {
	r := &resolver{Builder: b, sources: smallTable(p.members.Get("sources"))}
	r.mappings = profile.ParseEach(p.members.Get("libs"), func(lib profile.Object) mapping {
		return mapping{address(lib, "start"), address(lib, "end"), address(lib, "offset"), lib, profile.None, profile.None}
	})
	profile.SortStable(r.mappings, func(a, b *mapping) int { return cmp.Compare(a.start, b.start) })
	return r
}

// address reads a member exactly, also beyond 2^53. A missing one is 0.
func address(o profile.Object, key string) uint64 {
	if exact, err := strconv.ParseUint(o.Text(key), 10, 64); err == nil {
		return exact
	}
	return uint64(max(o.FloatOr(key, 0), 0))
}

// frame returns a frame with the function, address and library of a location.
func (r *resolver) frame(location string, relevantForJS bool) profile.Frame {
	if strings.HasPrefix(location, "0x") {
		return r.addressFrame(location)
	}
	if name, lib, ok := nativeLocation(location); ok {
		fn := profile.FuncNamed(r.Strings.Intern(name))
		fn.Resource = r.LibraryResource(lib)
		return profile.FrameOf(r.Func(fn))
	}
	if s, ok := scriptLocation(location); ok {
		fn := profile.FuncNamed(r.Strings.Intern(s.name))
		fn.IsJS, fn.Resource, fn.Source, fn.Line, fn.Column = true, r.URLResource(s.url), r.source(s), s.line, s.column
		return profile.FrameOf(r.Func(fn))
	}
	fn := profile.FuncNamed(r.Strings.Intern(location))
	fn.RelevantForJS = relevantForJS
	return profile.FrameOf(r.Func(fn))
}

func (r *resolver) addressFrame(location string) profile.Frame {
	fn, frame := profile.FuncNamed(r.Strings.Intern(location)), profile.FrameOf(profile.None)
	absolute, err := strconv.ParseUint(location[len("0x"):], 16, 64)
	after, _ := slices.BinarySearchFunc(r.mappings, absolute, func(m mapping, a uint64) int {
		if m.start > a {
			return 1
		}
		return -1
	})
	if err == nil && after > 0 && absolute < r.mappings[after-1].end {
		m := &r.mappings[after-1]
		if m.lib == profile.None {
			m.lib = r.Lib(upgrade.SharedLib(m.text))
			m.resource = r.LibraryResource(r.Libs[m.lib].Name)
		}
		fn.Resource, frame.Lib, frame.Address = m.resource, m.lib, float64(absolute-m.start+m.offset)
	}
	frame.Func = r.Func(fn)
	return frame
}

func (r *resolver) source(s script) int32 {
	if s.source == profile.None || int(s.source) >= len(r.sources) {
		return r.Source(profile.SourceNamed(r.Strings.Intern(s.url)))
	}
	row := r.sources[s.source]
	text := func(key string) int32 {
		if !row.Has(key) {
			return profile.None
		}
		return r.Strings.Intern(row.Text(key))
	}
	source := profile.SourceNamed(r.Strings.Intern(row.Text("filename")))
	source.ID, source.SourceMapURL = text("id"), text("sourceMapURL")
	source.StartLine, source.StartColumn = int32(row.FloatOr("startLine", 1)), int32(row.FloatOr("startColumn", 1))
	return r.Source(source)
}

// optional returns a cell of a column that may be missing.
func optional(cells []int32, row int) int32 {
	if row < len(cells) {
		return cells[row]
	}
	return profile.None
}

// addFrames appends a thread's frames to the profile's.
func (r *resolver) addFrames(t *thread) {
	raw := &t.frames
	// Frames that differ only in their line share a location, and so a function.
	firstAt := make([]int32, len(t.strings.shared))
	for row, location := range raw.Location {
		var frame profile.Frame
		if first := firstAt[location] - 1; first != profile.None {
			frame = r.Frames.Row(first)
		} else {
			frame = r.frame(t.strings.get(location), optional(raw.RelevantForJS, row) > 0)
			firstAt[location] = int32(r.Frames.Len()) + 1
		}
		frame.Category, frame.Subcategory = optional(raw.Category, row), optional(raw.Subcategory, row)
		frame.Line, frame.Column = optional(raw.Line, row), optional(raw.Column, row)
		if frame.InnerWindowID = cellAt(raw.InnerWindowID, row); frame.InnerWindowID > 0 {
			t.windows[frame.InnerWindowID] = true
		}
		r.Frames.Add(frame)
	}
}
