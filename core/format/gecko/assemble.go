package gecko

import (
	"slices"

	"github.com/tracefold/tracefold/core/marker/upgrade"
	"github.com/tracefold/tracefold/core/profile"
)

const mainThread = "GeckoMain"

// assemble moves every process's threads onto the shared tables.
func (r *reader) assemble() error {
	r.addExtensions()
	processes := r.root.all()
	r.upgradeProcesses(processes)
	r.reserve(processes)
	var pages, overheads [][]byte
	var log profile.Object
	for _, p := range processes {
		main, err := r.addThreads(p)
		if err != nil {
			return err
		}
		// Counters and overhead are shown with the main thread.
		if main != profile.None {
			r.addCounters(p, main)
			if p.members.Has("profilerOverhead") {
				overheads = append(overheads, p.overhead(r.Threads[main].PID, main))
			}
		}
		pages = append(pages, profile.ParseList(p.members.Get("pages"))...)
		log = append(log, profile.ParseObject(p.members.Get("profilingLog"))...)
	}
	asIs := func(text []byte) []byte { return text }
	r.Extra.Set("pages", profile.ListJSON(pages, asIs))
	r.Extra.Set("profilerOverhead", profile.ListJSON(overheads, asIs))
	r.Extra.Set("profilingLog", log.JSON())
	r.Extra.Set("profileGatheringLog", profile.ParseObject(r.root.members.Get("profileGatheringLog")).JSON())
	for _, p := range processes {
		if err := r.addTracerThreads(p); err != nil {
			return err
		}
	}
	r.upgradeProfile()
	addVisualMetrics(r.Profile)
	upgrade.TracingSchemas(r.Profile)
	return nil
}

// reserve makes room for all frames and stacks, and for some that nudging splits.
func (r *reader) reserve(processes []*process) {
	frames, stacks := 0, 0
	for _, p := range processes {
		for _, t := range p.threads {
			frames, stacks = frames+len(t.frames.Location), stacks+t.stacks.Len()
		}
	}
	r.Frames.Table().Reserve(frames + frames/16)
	r.Stacks.Table().Reserve(stacks + stacks/16)
}

// addThreads returns the index of the process's main thread, or None.
func (r *reader) addThreads(p *process) (main int32, err error) {
	main = profile.None
	resolver := newResolver(r.Builder, p)
	for _, t := range p.threads {
		if err := t.check(); err != nil {
			return main, err
		}
		firstFrame := int32(r.Frames.Len())
		resolver.addFrames(t)
		r.AppendNudgedStacks(t.Thread, &t.stacks, firstFrame, len(t.frames.Location))
		for i, name := range t.Markers.Name {
			t.Markers.Name[i] = t.strings.intern(name, r.Strings)
		}
		r.markers.explainLate(p, t)
		t.describe(p)
		if t.IsMain && main == profile.None {
			main = int32(len(r.Threads))
		}
		r.Threads = append(r.Threads, t.Thread)
	}
	return main, nil
}

func (r *reader) addCounters(p *process, main int32) {
	for _, c := range p.counters {
		if len(c.Samples.Time) == 0 {
			continue
		}
		p.shiftSamples(c.Samples.Time)
		c.PID, c.MainThread = r.Threads[main].PID, main
		r.Counters = append(r.Counters, c)
	}
}

func (p *process) overhead(pid string, main int32) []byte {
	raw := profile.ParseObject(p.members.Get("profilerOverhead"))
	rows := smallTable(raw.Get("samples"))
	for i := range rows {
		rows[i].SetFloat("time", rows[i].Float("time")/1000+p.shift)
	}
	o := raw.Only("statistics")
	o.Set("samples", asColumns(rows, slices.Concat([]string{"time"}, keysOf(rows))...))
	o.SetText("pid", pid)
	o.SetFloat("mainThreadIndex", float64(main))
	return o.JSON()
}
