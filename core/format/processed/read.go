package processed

import (
	"bytes"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// newestVersion is the last version of the format that can be read.
const newestVersion = 75

const versionKey = "preprocessedProfileVersion"

// DetectMember recognizes a processed profile that states its version.
func DetectMember(key string, value func() []byte) bool {
	return key == "meta" && profile.ParseObject(value()).Has(versionKey)
}

// IsUnversioned recognizes version 0, whose meta is that of the raw profile of
// version 3 or 4 that it was made from. It reads no further than the first thread.
func IsUnversioned(file input.File) bool {
	const lastRawVersion = 4
	s := jsonscan.New(file.Open())
	for s.Object(); s.NextKey(); {
		switch string(s.Key) {
		case "meta":
			if profile.ReadObject(s).Float("version") > lastRawVersion {
				return false
			}
		case "threads":
			s.Array()
			for s.Object(); s.NextKey(); s.Skip() {
				if string(s.Key) == "funcTable" {
					return true
				}
			}
			return false
		default:
			s.Skip()
		}
	}
	return false
}

// Read reads a processed profile of any version from JSON.
func Read(file input.File, options input.Options) (*profile.Profile, error) {
	return newReader(options).read(jsonscan.New(file.Open()))
}

// reader fills a document. It goes by the shape of the input and never by its
// version, which may come last.
type reader struct {
	*document
	keep input.Keep
	// slabs is nil unless the input is a .jslb file.
	slabs *slabFile

	// Columns of unknown length grow in these, and are then copied to their size.
	ints   []int32
	floats []float64

	payloads payloadReader
}

func newReader(options input.Options) *reader {
	return &reader{document: newDocument(), keep: options.Keep}
}

func (r *reader) read(s *jsonscan.Scanner) (*profile.Profile, error) {
	hasMeta, hasThreads := false, false
	r.members(s, func(s *jsonscan.Scanner, key string) {
		switch key {
		case "meta":
			hasMeta = true
			s.Stop(r.setMeta(profile.ParseObject(r.raw(s))))
		case "libs":
			r.Libs = profile.ParseEach(r.raw(s), profile.ParseLib)
		case "shared":
			r.members(s, r.sharedMember)
		case "threads":
			hasThreads = true
			r.elements(s, r.thread)
		case "counters":
			r.elements(s, r.counter)
		default:
			r.Extra = append(r.Extra, profile.Member{Key: key, Value: r.raw(s)})
		}
	})
	if err := s.End(); err != nil {
		return nil, err
	}
	if !hasMeta || !hasThreads {
		return nil, fault.New(fault.Malformed, `a processed profile needs both "meta" and "threads"`)
	}
	return r.finish()
}

func (r *reader) sharedMember(s *jsonscan.Scanner, key string) {
	if !r.scopeMember(s, key, r.shared) {
		s.Skip()
	}
}

// scopeMember reads a table that is either shared or a thread's own, and
// reports whether key names one.
func (r *reader) scopeMember(s *jsonscan.Scanner, key string, sc *scope) bool {
	if key == "stringArray" {
		r.stringArray(s, sc)
		return true
	}
	for _, table := range sc.describe() {
		if table.Name == key {
			r.table(s, table, sc)
			return true
		}
	}
	return false
}

func (r *reader) thread(s *jsonscan.Scanner) {
	t, own := profile.NewThread("", "", ""), r.newScope()
	var members profile.Object
	unwanted := false
	r.members(s, func(s *jsonscan.Scanner, key string) {
		if c := s.Peek(); unwanted && (c == '{' || key == "stringArray") {
			s.Skip()
		} else if !r.threadTable(s, key, t, own) {
			members = append(members, profile.Member{Key: key, Value: r.raw(s)})
			unwanted = unwanted || ((key == "name" || key == "tid") && !r.mayKeep(members))
		}
	})
	read := *t
	*t = *profile.ParseThread(members)
	if unwanted {
		// It stays as an empty thread, because counters refer to threads by index.
		own, t.Extra = r.newScope(), t.Extra.Without("jsTracer")
	} else {
		t.Samples, t.JSAllocations, t.NativeAllocations, t.Markers = read.Samples, read.JSAllocations, read.NativeAllocations, read.Markers
		t.Calls = read.Calls
	}
	own.Threads, own.quotedPID = []*profile.Thread{t}, bytes.HasPrefix(members.Get("pid"), []byte(`"`))
	r.Threads, r.own = append(r.Threads, t), append(r.own, own)
}

// mayKeep reports whether a thread with these members so far can be wanted,
// under the name that it has or one that an upgrader gives it.
func (r *reader) mayKeep(members profile.Object) bool {
	if !members.Has("name") || !members.Has("tid") {
		return true
	}
	t := &profile.Thread{Name: members.Text("name")}
	tid, name := members.Text("tid"), t.Name
	upgradeThreadName(t)
	return r.keep.Thread(tid, name) || r.keep.Thread(tid, t.Name)
}

func (r *reader) threadTable(s *jsonscan.Scanner, key string, t *profile.Thread, own *scope) bool {
	switch key {
	case "samples":
		r.samples(s, key, &t.Samples, own)
	case "jsAllocations":
		r.samples(s, key, &t.JSAllocations, own)
	case "nativeAllocations":
		r.samples(s, key, &t.NativeAllocations, own)
	case "calls":
		r.table(s, t.Calls.Table(), own)
	case "markers":
		r.tableWith(s, t.Markers.Table(), own, "data", func(s *jsonscan.Scanner) { r.payloadColumn(s, &t.Markers) })
	case "libs":
		own.libs = profile.ParseEach(r.raw(s), func(o profile.Object) profile.Object { return o })
	case "stringTable":
		// Firefox Profiler once saved its own table object by mistake.
		r.members(s, func(s *jsonscan.Scanner, key string) {
			if key == "_array" {
				r.stringArray(s, own)
			} else {
				s.Skip()
			}
		})
	default:
		return r.scopeMember(s, key, own)
	}
	return true
}

func (r *reader) samples(s *jsonscan.Scanner, name string, samples *profile.Samples, own *scope) {
	r.tableWith(s, samples.Table(name), own, "weightType", func(s *jsonscan.Scanner) {
		if unit := s.Text(); unit != "" {
			samples.WeightType = unit
		}
	})
}

func (r *reader) counter(s *jsonscan.Scanner) {
	c := new(profile.Counter)
	var members profile.Object
	readSamples := func(s *jsonscan.Scanner, key string) {
		if key == "samples" && len(c.Samples.Time) == 0 {
			r.table(s, c.Samples.Table(), r.shared)
		} else {
			s.Skip()
		}
	}
	r.members(s, func(s *jsonscan.Scanner, key string) {
		// Old counters have a group of samples, or a list of which only the first was ever filled.
		switch {
		case key == "sampleGroups" && s.Peek() == '[':
			r.elements(s, func(s *jsonscan.Scanner) { r.members(s, readSamples) })
		case key == "sampleGroups":
			r.members(s, readSamples)
		case key == "samples":
			readSamples(s, key)
		default:
			members = append(members, profile.Member{Key: key, Value: r.raw(s)})
		}
	})
	c.Name, c.Category, c.Description, c.PID = members.Text("name"), members.Text("category"), members.Text("description"), members.Text("pid")
	c.MainThread, _ = jsonscan.Index(members.FloatOr("mainThreadIndex", 0))
	c.Extra = members.Without("name", "category", "description", "pid", "mainThreadIndex")
	r.Counters = append(r.Counters, c)
}

// members calls read for each member of an object, with the scanner that is at
// its value. Null has no members.
func (r *reader) members(s *jsonscan.Scanner, read func(s *jsonscan.Scanner, key string)) {
	if s.Null() {
		return
	}
	for s.Object(); s.NextKey(); {
		key := string(s.Key)
		if r.slabs != nil && key == slabKey {
			r.slabs.inJSON(s, r.slabs.rest(s), func(s *jsonscan.Scanner) { r.members(s, read) })
			return
		}
		read(s, key)
	}
}

// elements is members for an array.
func (r *reader) elements(s *jsonscan.Scanner, read func(s *jsonscan.Scanner)) {
	r.array(s, func(s *jsonscan.Scanner) {
		for s.Array(); s.More(); {
			read(s)
		}
	})
}

// array calls read with the scanner that is at the bracket of an array, unless
// the value is null.
func (r *reader) array(s *jsonscan.Scanner, read func(s *jsonscan.Scanner)) {
	switch {
	case s.Null():
	case r.atPlaceholder(s):
		r.slabs.inJSON(s, r.slabs.placeholder(s), func(s *jsonscan.Scanner) { r.array(s, read) })
	default:
		read(s)
	}
}

// atPlaceholder reports whether a slab stands in for the array that is due.
func (r *reader) atPlaceholder(s *jsonscan.Scanner) bool { return r.slabs != nil && s.Peek() == '{' }

// raw returns a copy of the next value that has no placeholders. After an error it is null.
func (r *reader) raw(s *jsonscan.Scanner) []byte {
	text := appendCompact(nil, s.Raw())
	if r.slabs != nil {
		text = r.slabs.expand(s, text)
	}
	if s.Err() != nil {
		return []byte("null")
	}
	return text
}
