package traceevent

import (
	"cmp"
	"hash/crc32"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tracefold/tracefold/core/calls"
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/symbolize/demangle"
)

// sites numbers the pairs of a name and a category that events have.
type sites struct {
	b    *profile.Builder
	list []site

	index profile.PairIndex

	// These go by values as they are written, so that an event costs no unquoting.
	// recent holds sites plus 1.
	recent                  jsonscan.Memo
	rawNames, rawCategories profile.Strings
	names, categories       []int32
}

type site struct {
	// name is a string index, or None. category is None if the event has none.
	name, category int32
	// frame is None until a call needs it.
	frame int32
}

// intern returns the string index of a name, or None for "".
func (s *sites) intern(text string) int32 {
	if text == "" {
		return profile.None
	}
	return s.b.Strings.Intern(demangle.Name(unescapeBytes(text)))
}

// unescapeBytes undoes uftrace's spelling of the bytes beyond ASCII as \xNN.
func unescapeBytes(text string) string {
	if !strings.Contains(text, `\x`) {
		return text
	}
	parts := strings.Split(text, `\x`)
	plain := []byte(parts[0])
	for _, part := range parts[1:] {
		c, err := strconv.ParseUint(part[:min(2, len(part))], 16, 8)
		if err != nil || c < utf8.RuneSelf {
			return text
		}
		plain = append(append(plain, byte(c)), part[2:]...)
	}
	if !utf8.Valid(plain) {
		return text
	}
	return string(plain)
}

// of returns the site of an event.
func (s *sites) of(event *jsonscan.Record) int32 {
	cell := event.Recall(&s.recent, keyName, keyCategory)
	if *cell == 0 {
		name, category := s.rawNames.InternBytes(event.Value(keyName)), s.rawCategories.InternBytes(event.Value(keyCategory))
		if int(name) == len(s.names) {
			s.names = profile.Push(s.names, s.intern(textOf(event.Value(keyName))))
		}
		if int(category) == len(s.categories) {
			s.categories = profile.Push(s.categories, categoryOf(&s.b.Meta, textOf(event.Value(keyCategory))))
		}
		*cell = s.add(s.names[name], s.categories[category]) + 1
	}
	return *cell - 1
}

func (s *sites) add(name, category int32) int32 {
	index := s.index.Intern(name, category, int32(len(s.list)))
	if int(index) == len(s.list) {
		s.list = profile.Push(s.list, site{name, category, profile.None})
	}
	return index
}

// title returns the name of a site as a string index.
func (s *sites) title(index int32) int32 {
	if name := s.list[index].name; name != profile.None {
		return name
	}
	return s.b.Strings.Intern("(unnamed)")
}

func (s *sites) frame(index int32) int32 {
	if frame := s.list[index].frame; frame != profile.None {
		return frame
	}
	return s.addFrame(index)
}

func (s *sites) addFrame(index int32) int32 {
	site := &s.list[index]
	if name := s.b.Strings.Get(site.name); name == calls.Scheduled || name == calls.Preempted {
		site.frame = calls.OffCPUFrame(s.b, name)
		return site.frame
	}
	frame := profile.FrameOf(s.b.Func(profile.FuncNamed(s.title(index))))
	if site.category != profile.None {
		frame.Category, frame.Subcategory = site.category, 0
	}
	site.frame = s.b.Frame(frame)
	return site.frame
}

// maxCategories leaves room for V8's: Firefox Profiler keeps a category in a byte.
const maxCategories = 240

var (
	colors = [...]string{"purple", "green", "orange", "yellow", "lightblue", "blue", "brown", "magenta", "red"}
	// knownColors keeps the meaning of the categories that we write ourselves.
	knownColors = map[string]string{
		"Idle": profile.IdleColor, "Off CPU": profile.IdleColor, "JavaScript": "yellow", "GC / CC": "orange", "Native": "blue",
	}
)

// categoryOf returns the category with a name, or None for "". A name has the
// same colour in every trace.
func categoryOf(meta *profile.Meta, name string) int32 {
	if name == "" {
		return profile.None
	}
	known := meta.Categories
	index := meta.Category(name, cmp.Or(knownColors[name], colors[crc32.ChecksumIEEE([]byte(name))%uint32(len(colors))]))
	if index >= maxCategories {
		meta.Categories = known
		return meta.DefaultCategory()
	}
	return index
}
