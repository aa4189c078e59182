package upgrade

import (
	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
)

// GCStatus gives major and minor collections a status, and their sizes the
// names and units that came with it.
func GCStatus(p *profile.Profile, t *profile.Thread) {
	Edit(p, t, OfType(p, "GCMajor"), Within("timings", func(timings *profile.Object) {
		if !timings.Has("status") {
			timings.SetText("status", "completed")
			timings.SetFloat("allocated_bytes", timings.Float("allocated")*(1<<20))
		}
	}))
	Edit(p, t, OfType(p, "GCMinor"), Within("nursery", func(nursery *profile.Object) {
		switch nursery.Text("status") {
		case "no collection":
			nursery.SetText("status", "nursery empty")
		case "":
			nursery.SetText("status", "complete")
			Rename(nursery, "nursery_bytes", "bytes_used")
			Rename(nursery, "new_nursery_bytes", "new_capacity")
			Rename(nursery, "timings", "phase_times")
		}
	}))
}

// GCUnits applies GCTimings to the major collections of a thread and their slices.
func GCUnits(p *profile.Profile, t *profile.Thread) {
	for _, payloadType := range []string{"GCMajor", "GCSlice"} {
		Edit(p, t, OfType(p, payloadType), func(_ int, data *profile.Object) { GCTimings(data) })
	}
}

// GCTimings converts the timings of a GCMajor or GCSlice payload from the names
// and units of the JavaScript engine to those of the processed format.
func GCTimings(data *profile.Object) {
	timings := profile.ParseObject(data.Get("timings"))
	switch {
	case data.Text("type") == "GCSlice":
		toPhaseTimes(&timings, "times")
	case timings.Text("status") == "completed":
		for _, percentage := range []string{"mmu_20ms", "mmu_50ms"} {
			timings.SetFloat(percentage, timings.Float(percentage)/100)
		}
		toPhaseTimes(&timings, "totals")
	default:
		timings = timings.Only("status")
	}
	data.Set("timings", timings.JSON())
}

// toPhaseTimes turns a member with the ms of each phase into one with µs.
func toPhaseTimes(timings *profile.Object, key string) {
	if timings.Has("phase_times") {
		return
	}
	phases := profile.ParseObject(timings.Get(key))
	for i := range phases {
		phases[i].Value = jsonwrite.AppendFloat(nil, phases[i:i+1].Float(phases[i].Key)*1000)
	}
	timings.Set(key, nil)
	timings.Set("phase_times", phases.JSON())
}
