package v8

import (
	"cmp"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// Frames adds V8's call frames to a profile.
type Frames struct {
	b *profile.Builder
	// known numbers the texts of call frames, since a function has a node for
	// each path to it.
	known   profile.Strings
	frames  []int32
	scripts map[string][2]int32 // a URL to its resource and source
	scanner jsonscan.Scanner
}

// NewFrames returns a Frames that adds to b.
func NewFrames(b *profile.Builder) *Frames { return &Frames{b: b, scripts: map[string][2]int32{}} }

// callFrame is a function as V8 describes it. A line or column of 0 is unknown.
type callFrame struct {
	name, url    string
	line, column int32
	isJS         bool
}

// read reads a member, and reports whether it is one of a call frame. Its
// positions count from first.
func (c *callFrame) read(s *jsonscan.Scanner, first int32) bool {
	switch string(s.Key) {
	case "functionName":
		c.name = s.Text()
	case "url":
		c.url = s.Text()
	case "lineNumber":
		c.line = max(0, s.Int()+1-first)
	case "columnNumber":
		c.column = max(0, s.Int()+1-first)
	case "codeType":
		c.isJS = s.Text() == "JS"
	default:
		return false
	}
	return true
}

// read reads a callFrame object.
func (f *Frames) read(s *jsonscan.Scanner) int32 {
	raw := s.Raw()
	index := f.known.InternBytes(raw)
	if int(index) == len(f.frames) {
		var c callFrame
		inner := f.scanner.Reset(raw, s.Offset()-int64(len(raw)))
		for inner.Object(); inner.NextKey(); {
			if !c.read(inner, 0) {
				inner.Skip()
			}
		}
		s.Stop(inner.Err())
		f.frames = append(f.frames, f.add(c))
	}
	return f.frames[index]
}

const rootName = "(root)"

func (f *Frames) add(c callFrame) int32 {
	b := f.b
	fn := profile.FuncNamed(b.Strings.Intern(cmp.Or(c.name, "(anonymous)")))
	var category int32
	switch {
	case c.name == rootName || c.name == "(program)":
		category = b.Meta.DefaultCategory()
	case c.name == "(idle)":
		category = b.Meta.Category("Idle", profile.IdleColor)
	case c.name == "(garbage collector)":
		category = b.Meta.Category("GC / CC", "orange")
	case c.isJS || c.url != "" || c.line > 0:
		category, fn.IsJS = b.Meta.Category("JavaScript", "yellow"), true
	default:
		category, fn.RelevantForJS = b.Meta.Category("Native", "blue"), true
	}
	if c.url != "" {
		script, ok := f.scripts[c.url]
		if !ok {
			script = [2]int32{b.URLResource(c.url), b.File(c.url)}
			f.scripts[c.url] = script
		}
		fn.Resource, fn.Source = script[0], script[1]
	}
	fn.Line, fn.Column = cmp.Or(c.line, profile.None), cmp.Or(c.column, profile.None)
	frame := profile.FrameOf(b.Func(fn))
	frame.Category, frame.Subcategory = category, 0
	return b.Frame(frame)
}

func (f *Frames) isRoot(frame int32) bool { return f.b.FuncName(f.b.Frames.Func[frame]) == rootName }
