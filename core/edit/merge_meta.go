package edit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/profile"
)

// mergedMeta returns what the inputs agree on, or else what the first one says.
// Categories, schemas and lists follow as each input is added.
func mergedMeta(profiles []*profile.Profile) profile.Meta {
	meta := profile.Meta{Interval: profiles[0].Meta.Interval, Symbolicated: true}
	if intervals := samplingIntervals(profiles); intervals != nil {
		meta.Interval = slices.Min(intervals)
	}
	earliest := profiles[0]
	for _, p := range profiles {
		if start := p.Meta.StartTime; start != 0 && (meta.StartTime == 0 || start < meta.StartTime) {
			meta.StartTime, earliest = start, p
		}
	}
	for _, p := range profiles {
		meta.Symbolicated = meta.Symbolicated && p.Meta.Symbolicated
		if meta.Product == "" {
			meta.Product = p.Meta.Product
		}
		for _, member := range p.Meta.Extra {
			if p == earliest || !strings.HasPrefix(member.Key, "startTimeAs") {
				meta.Extra.SetDefault(member.Key, string(member.Value))
			}
		}
	}
	// These would misdescribe an input that lacks them.
	for _, key := range []string{"profilingStartTime", "profilingEndTime", "endTime", "usesOnlyOneStackType", "symbolicationNotSupported"} {
		for _, p := range profiles {
			if !p.Meta.Extra.Has(key) || p.Meta.Extra.Text(key) == "false" {
				meta.Extra.Set(key, nil)
			}
		}
	}
	meta.Extra = meta.Extra.Without("extensions", threadLists[1])
	if meta.Extra.Has(threadLists[0]) {
		meta.Extra.Set(threadLists[0], []byte("[]"))
	}
	return meta
}

// samplingIntervals returns the distinct intervals of the inputs that count samples.
func samplingIntervals(profiles []*profile.Profile) (intervals []float64) {
	for _, p := range profiles {
		if slices.ContainsFunc(p.Threads, func(t *profile.Thread) bool {
			return t.Samples.Len() > 0 && t.Samples.WeightType == profile.WeightSamples
		}) {
			addOnce(&intervals, p.Meta.Interval)
		}
	}
	return intervals
}

func (m *merger) noteIntervals(profiles []*profile.Profile) {
	if intervals := samplingIntervals(profiles); len(intervals) > 1 {
		addOnce(&m.out.Notices, fmt.Sprintf("The inputs were sampled at intervals from %g to %g ms, so their samples stand for different times.",
			slices.Min(intervals), slices.Max(intervals)))
	}
}

// convertCPUDeltas puts CPU use in the unit of the merged profile.
func (m *merger) convertCPUDeltas(in *input, samples *profile.Samples) {
	from, to := in.Meta.CPUUnit(), m.out.Meta.CPUUnit()
	switch {
	case from == to || len(samples.CPUDelta) == 0:
	case from == "µs" && to == "ns":
		samples.CPUDelta = mapFloats(samples.CPUDelta, func(micros float64) float64 { return micros * 1000 })
	case from == "ns" && to == "µs":
		samples.CPUDelta = mapFloats(samples.CPUDelta, func(nanos float64) float64 { return nanos / 1000 })
	default:
		samples.CPUDelta = nil
		addOnce(&m.out.Notices, fmt.Sprintf("CPU use in %q was left out, because an earlier input measures it in %q.", from, to))
	}
}

// addExtras adds the members of the profile and of its meta that the model keeps as JSON.
func (m *merger) addExtras(in *input) {
	thread := func(old float64) float64 { return old + float64(in.firstThread) }
	editObjects(&in.Extra, "pages", func(page *profile.Object) bool {
		editNumbers(page, in.window, windowKey, "embedderInnerWindowID")
		editNumbers(page, func(tab float64) float64 { return renamed(in.tabs, tab) }, "tabID")
		return true
	})
	editObjects(&in.Extra, "profilerOverhead", func(overhead *profile.Object) bool {
		editNumbers(overhead, thread, "mainThreadIndex")
		renameID(overhead, "pid", in.pids)
		overhead.Edit("samples", func(samples *profile.Object) { editNumbers(samples, in.time, "time") })
		return true
	})
	for _, member := range in.Extra {
		switch key := member.Key; {
		case key == "pages" || key == "profilerOverhead":
			appendList(&m.out.Extra, key, member.Value)
		case slices.Contains(logs[:], key):
			merged := profile.ParseObject(m.out.Extra.Get(key))
			for _, log := range profile.ParseObject(member.Value) {
				merged.Set(renamed(in.pids, log.Key), log.Value)
			}
			m.out.Extra.Set(key, merged.JSON())
		default:
			m.out.Extra.SetDefault(key, string(member.Value))
		}
	}

	meta := &m.out.Meta.Extra
	if visible := threadLists[0]; meta.Has(visible) && !in.Meta.Extra.Has(visible) {
		all := make([]float64, len(in.Threads))
		for i := range all {
			all[i] = float64(i)
		}
		in.Meta.Extra.Set(visible, profile.NumbersJSON(all))
	}
	editNumbers(&in.Meta.Extra, thread, threadLists[:]...)
	appendList(meta, threadLists[0], in.Meta.Extra.Get(threadLists[0]))
	if selected := threadLists[1]; !meta.Has(selected) {
		appendList(meta, selected, in.Meta.Extra.Get(selected))
	}
	m.widen(in, "profilingStartTime", in.shift, math.Min)
	m.widen(in, "profilingEndTime", in.shift, math.Max)
	m.widen(in, "endTime", 0, math.Max)
	m.addExtensions(profile.ParseObject(in.Meta.Extra.Get("extensions")))
}

// widen moves a bound that all inputs have so that it covers this one too.
func (m *merger) widen(in *input, key string, shift float64, outer func(a, b float64) float64) {
	editNumbers(&m.out.Meta.Extra, func(bound float64) float64 {
		own := in.Meta.Extra.Float(key) + shift
		if in.firstThread == 0 {
			return own
		}
		return outer(bound, own)
	}, key)
}

func (m *merger) addExtensions(table profile.Object) {
	if table == nil {
		return
	}
	merged := profile.ParseObject(m.out.Meta.Extra.Get("extensions"))
	var isNew []bool
	known := profile.ParseList(merged.Get("baseURL"))
	for _, url := range profile.ParseList(table.Get("baseURL")) {
		isNew = append(isNew, !slices.ContainsFunc(known, func(other []byte) bool { return string(other) == string(url) }))
	}
	keepRows(&table, isNew)
	for _, column := range table {
		appendList(&merged, column.Key, column.Value)
	}
	merged.SetFloat("length", float64(len(known))+table.Float("length"))
	m.out.Meta.Extra.Set("extensions", merged.JSON())
}

func appendList(o *profile.Object, key string, list []byte) {
	if startsWith(list, '[') {
		o.Set(key, listJSON(append(profile.ParseList(o.Get(key)), profile.ParseList(list)...)))
	}
}

func renameID(o *profile.Object, key string, changes map[string]string) {
	if id, ok := changes[o.Text(key)]; ok && o.Has(key) {
		o.SetText(key, id)
	}
}
