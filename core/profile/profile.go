// Package profile is the column model of Firefox Profiler's processed format,
// version 70. Readers produce it; transforms, views and writers consume it.
//
// An index is an int32, None where there is none. A time is a float64 of
// milliseconds since Meta.StartTime, NaN where there is none. Columns hold no
// pointers, so the collector has nothing to trace.
package profile

import (
	"math"
	"slices"
)

// Version is the processed format version that the model mirrors.
const Version = 70

// None is the index of nothing.
const None = -1

// Profile is one processed profile.
type Profile struct {
	Meta Meta
	Libs []Lib

	// Strings and Payloads only grow and never change a text, so a profile that
	// is derived from this one may share them.
	Strings *Strings
	// Payloads holds marker payloads, each the text of one JSON object.
	Payloads *Texts

	Stacks    StackTable
	Frames    FrameTable
	Funcs     FuncTable
	Resources ResourceTable
	Symbols   SymbolTable
	Sources   SourceTable
	Locations LocationTable

	Threads  []*Thread
	Counters []*Counter
	// Extra holds the other top-level members, such as pages and profilingLog.
	Extra Object

	// Format names the format that the profile was read from.
	Format string
	// Weights lists the kinds of weight that the input offers, if it has
	// several. The one in use comes first.
	Weights []string
	// Notices tell the user what was missing from the input or left unread.
	Notices []string
}

// New returns an empty profile with one category, the grey default.
func New() *Profile {
	return &Profile{
		Strings:  new(Strings),
		Payloads: new(Texts),
		Meta: Meta{
			Interval:     1,
			Symbolicated: true,
			Categories:   []Category{{Name: "Other", Color: DefaultColor, Subcategories: []string{"Other"}}},
		},
	}
}

// Thread is one thread of one process.
type Thread struct {
	Name        string
	ProcessName string
	ProcessType string
	PID         string
	TID         string
	// QuotedTID writes a TID that looks like a number as a string all the same.
	QuotedTID bool
	IsMain    bool

	// The two ends are NaN while the thread or process is still alive.
	RegisterTime, UnregisterTime            float64
	ProcessStartupTime, ProcessShutdownTime float64

	Samples           Samples
	JSAllocations     Samples
	NativeAllocations Samples
	Markers           Markers
	// Calls is empty unless the thread was traced.
	Calls Calls

	// Extra holds the other members, such as pausedRanges and eTLD+1.
	Extra Object
}

// NewThread returns an empty thread that lives as long as the profile.
func NewThread(name, pid, tid string) *Thread {
	return &Thread{
		Name: name, PID: pid, TID: tid, IsMain: pid == tid, ProcessType: "default",
		UnregisterTime: math.NaN(), ProcessShutdownTime: math.NaN(),
		Samples:           Samples{WeightType: WeightSamples},
		JSAllocations:     Samples{WeightType: WeightBytes},
		NativeAllocations: Samples{WeightType: WeightBytes},
	}
}

// SampleTables returns the samples and the two allocation tables.
func (t *Thread) SampleTables() [3]*Samples {
	return [3]*Samples{&t.Samples, &t.JSAllocations, &t.NativeAllocations}
}

// Lasting reports whether each sample in one of the thread's tables lasts as long
// as its weight, so that a range cuts it rather than keeping or dropping it.
func (t *Thread) Lasting(samples *Samples) bool {
	return t.Calls.Len() > 0 && samples.WeightType == WeightTime && len(samples.Weight) > 0
}

// Counter is a value of one process that changes over time.
type Counter struct {
	Name, Category, Description, PID string
	// MainThread indexes Profile.Threads.
	MainThread int32
	Samples    CounterSamples
	// Extra holds the other members. Without a display, the writers derive one.
	Extra Object
}

// FuncName returns the name of a function.
func (p *Profile) FuncName(fn int32) string { return p.Strings.Get(p.Funcs.Name[fn]) }

// ResourceName returns the library or origin of a function, or "".
func (p *Profile) ResourceName(fn int32) string {
	if resource := p.Funcs.Resource[fn]; resource != None {
		return p.Strings.Get(p.Resources.Name[resource])
	}
	return ""
}

// FileName returns the source file of a function, or "".
func (p *Profile) FileName(fn int32) string {
	if source := p.Funcs.Source[fn]; source != None {
		return p.Strings.Get(p.Sources.Filename[source])
	}
	return ""
}

// Span returns the times of the first event and of the end of the last one,
// over all threads, or zeros if there are no events.
func (p *Profile) Span() (start, end float64) {
	start, end = math.Inf(1), math.Inf(-1)
	for _, t := range p.Threads {
		first, last := t.Span()
		start, end = min(start, first), max(end, last)
	}
	if start > end {
		return 0, 0
	}
	return start, end
}

// Span is Profile.Span for one thread. With no events, start is above end.
func (t *Thread) Span() (start, end float64) {
	start, end = math.Inf(1), math.Inf(-1)
	for _, samples := range t.SampleTables() {
		if last := samples.Len() - 1; last >= 0 {
			start, end = min(start, samples.Time[0]), max(end, samples.Time[last])
			if t.Calls.Len() > 0 && samples.WeightType == WeightTime {
				end = max(end, samples.Time[last]+samples.WeightAt(last))
			}
		}
	}
	m := &t.Markers
	for i, phase := range m.Phase {
		first, last := m.Start[i], m.End[i]
		if phase == PhaseEnd {
			first = last
		} else if phase != PhaseInterval {
			last = first
		}
		if first < start {
			start = first
		}
		if last > end {
			end = last
		}
	}
	return start, end
}

// RoundTime rounds milliseconds to whole nanoseconds, the precision of the
// format. Sums of times pick up noise that would be slow and long to write.
func RoundTime(ms float64) float64 { return math.Floor(ms*1e6+0.5) / 1e6 }

// OriginsOf returns for each thread the index of the one in p that it is, or is a
// changed copy of, or None. Threads that look alike are matched in order.
func (p *Profile) OriginsOf(threads []*Thread) []int32 {
	type identity struct {
		tid, pid, name string
		registered     uint64
	}
	identify := func(t *Thread) identity { return identity{t.TID, t.PID, t.Name, math.Float64bits(t.RegisterTime)} }
	waiting := make(map[identity][]int32, len(p.Threads))
	for i, t := range p.Threads {
		waiting[identify(t)] = append(waiting[identify(t)], int32(i))
	}
	origins := slices.Repeat([]int32{None}, len(threads))
	for i, t := range threads {
		if alike := waiting[identify(t)]; len(alike) > 0 {
			origins[i], waiting[identify(t)] = alike[0], alike[1:]
		}
	}
	return origins
}

// Overlaps reports whether an event that lasts from first to last is in the
// range that includes start and excludes end. An event may have no length.
func Overlaps(first, last, start, end float64) bool {
	return first < end && (last > start || first >= start) && start < end
}
