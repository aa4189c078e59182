package gecko

import (
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/marker/upgrade"
	"github.com/tracefold/tracefold/core/profile"
)

// thread is a thread whose stacks and marker names still index its own tables.
type thread struct {
	*profile.Thread
	members profile.Object
	stacks  profile.StackTable
	frames  rawFrames
	strings threadStrings
	// windows holds the innerWindowIDs that its payloads and frames use.
	windows upgrade.Windows
	// dropped marks a thread that the user does not want.
	dropped bool
}

// rawFrames is a thread's frame table. Only Location is always there.
type rawFrames struct {
	Location, RelevantForJS, Line, Column, Category, Subcategory []int32
	InnerWindowID                                                []float64
}

// threadStrings is a thread's string table.
type threadStrings struct {
	texts *profile.Texts
	first int32
	// shared holds each string's index in the profile plus 1, or 0 until needed.
	shared []int32
}

func (t *threadStrings) has(i int32) bool { return uint32(i) < uint32(len(t.shared)) }

func (t *threadStrings) get(i int32) string { return t.texts.Get(t.first + i) }

// intern returns the index in the profile of a string that the thread has.
func (t *threadStrings) intern(i int32, into *profile.Strings) int32 {
	if t.shared[i] == 0 {
		t.shared[i] = into.Intern(t.get(i)) + 1
	}
	return t.shared[i] - 1
}

func (r *reader) readThread(s *jsonscan.Scanner, p *process) *thread {
	t := &thread{Thread: profile.NewThread("", "", ""), windows: upgrade.Windows{}}
	payloads, strings := r.Payloads.Len(), r.threadStrings.Len()
	r.markers.begin(t)
	var old oldMarkers
	for s.Object(); s.NextKey(); {
		switch key := string(s.Key); {
		case s.Null():
			t.members.Set(key, []byte("null"))
		case key == "samples":
			r.readSamples(s, &t.Samples)
		case key == "markers" && r.version < lastMarkerChange:
			readTable(s, old.readRows)
		case key == "markers":
			readTable(s, r.markers.readRows)
		case key == "stackTable":
			r.tables.read(s, ints("frame", &t.stacks.Frame), ints("prefix", &t.stacks.Prefix))
		case key == "frameTable":
			f := &t.frames
			r.tables.read(s, ints("location", &f.Location), ints("relevantForJS", &f.RelevantForJS),
				floats("innerWindowID", &f.InnerWindowID), ints("line", &f.Line), ints("column", &f.Column),
				ints("category", &f.Category), ints("subcategory", &f.Subcategory))
		case key == "stringTable":
			t.strings = r.readStrings(s)
		default:
			t.members = append(t.members, readMember(s, key))
		}
	}
	r.upgradeIdentity(t)
	if !r.keep.Thread(t.members.Text("tid"), t.members.Text("name")) {
		r.Payloads.Truncate(payloads)
		r.threadStrings.Truncate(strings)
		return &thread{Thread: profile.NewThread("", "", ""), members: t.members, dropped: true}
	}
	if r.version < lastMarkerChange {
		r.upgradeFrames(t)
		r.upgradeMarkers(s, t, &old)
	}
	r.markers.end(s)
	p.shiftSamples(t.Samples.Time)
	t.Samples.Table("samples").SortBy(t.Samples.Time)
	return t
}

func (r *reader) readSamples(s *jsonscan.Scanner, t *profile.Samples) {
	r.tables.read(s, floats("time", &t.Time), ints("stack", &t.Stack), sparse("threadCPUDelta", &t.CPUDelta),
		sparse("eventDelay", &t.EventDelay), sparse("responsiveness", &t.Responsiveness), sparse("argumentValues", &t.ArgumentValues))
	if len(t.Time) != len(t.Stack) {
		s.Fail("the schema of the samples that end here lacks time or stack")
		t.Time = nil
	}
	t.CPUDelta, t.ArgumentValues = nilIfNull(t.CPUDelta), nilIfNull(t.ArgumentValues)
	if len(t.EventDelay) > 0 {
		t.Responsiveness = nil
	}
}

func (r *reader) readStrings(s *jsonscan.Scanner) threadStrings {
	first := r.threadStrings.Len()
	for s.Array(); s.More(); {
		if s.Peek() == '"' {
			r.threadStrings.Add(s.Bytes())
		} else {
			r.threadStrings.Add([]byte(s.Text()))
		}
	}
	return threadStrings{&r.threadStrings, int32(first), make([]int32, r.threadStrings.Len()-first)}
}

// describe fills in all of the processed thread but its tables.
func (t *thread) describe(p *process) {
	o := t.members.Only("name", "pid", "tid", "processType", "processName", "eTLD+1", "isPrivateBrowsing", "userContextId", "tracedObjectShapes")
	o.SetDefault("processName", `""`)
	o.SetBool("isMainThread", o.Text("name") == mainThread)
	o.SetFloat("processStartupTime", p.shift)
	o.SetFloat("processShutdownTime", p.shifted(p.meta.Float("shutdownTime")))
	o.SetFloat("registerTime", p.shifted(t.members.FloatOr("registerTime", 0)))
	o.SetFloat("unregisterTime", p.shifted(t.members.Float("unregisterTime")))
	o.Set("pausedRanges", profile.ListJSON(profile.ParseList(p.members.Get("pausedRanges")), p.shiftedRange))
	if t.members.Text("tracedValues") != "" {
		o.Set("tracedValuesBuffer", t.members.Get("tracedValues"))
	}
	t.windows.ListIn(&o)
	described := profile.ParseThread(o)
	described.Samples, described.JSAllocations, described.NativeAllocations = t.Samples, t.JSAllocations, t.NativeAllocations
	described.Markers = t.Markers
	*t.Thread = *described
}

func (p *process) shiftedRange(text []byte) []byte {
	span := profile.ParseObject(text)
	for _, key := range []string{"startTime", "endTime"} {
		span.SetFloat(key, p.shifted(span.Float(key)))
	}
	return span.JSON()
}

// check validates the indexes that refer to the thread's own tables.
func (t *thread) check() error {
	var sizes [profile.RefCount]int
	sizes[profile.StackRef], sizes[profile.FrameRef] = t.stacks.Len(), len(t.frames.Location)
	sizes[profile.StringRef] = len(t.strings.shared)
	one := func(table, name string, cells *[]int32, ref profile.Ref, traits profile.Traits) profile.Table {
		return profile.Table{Name: table, Columns: []profile.Column{{Name: name, Ints: cells, Ref: ref, Traits: traits}}}
	}
	for _, table := range []profile.Table{
		t.stacks.Table(),
		one("frameTable", "location", &t.frames.Location, profile.StringRef, 0),
		one("markers", "name", &t.Markers.Name, profile.StringRef, 0),
		one("markers", "stack", &t.Markers.Cause, profile.StackRef, profile.Nullable),
		one("samples", "stack", &t.Samples.Stack, profile.StackRef, profile.Nullable),
		one("jsAllocations", "stack", &t.JSAllocations.Stack, profile.StackRef, profile.Nullable),
		one("nativeAllocations", "stack", &t.NativeAllocations.Stack, profile.StackRef, profile.Nullable),
	} {
		if err := table.Validate(&sizes); err != nil {
			return fault.New(fault.Malformed, "thread %q: %w", t.members.Text("name"), err)
		}
	}
	return t.stacks.ValidateOrder()
}
