// Package edit changes whole profiles: it merges them, cuts them down to some
// threads or a time range, drops what nothing refers to, and removes private
// data. No edit changes its input, and a result may share columns with it.
package edit

import (
	"slices"

	"github.com/tracefold/tracefold/core/profile"
)

// threadLists are the members of meta that hold thread indexes.
var threadLists = [...]string{"initialVisibleThreads", "initialSelectedThreads"}

// logs are the top-level members that hold a log for each pid.
var logs = [...]string{"profilingLog", "profileGatheringLog"}

// KeepThreads returns p with only these threads, which are p's or changed copies
// of them. The counters, overhead and logs of a process stay as long as one of
// its threads does. Compact then drops the pages and rows that are left unused.
func KeepThreads(p *profile.Profile, threads []*profile.Thread) *profile.Profile {
	out := *p
	out.Threads = threads
	moved := slices.Repeat([]int32{profile.None}, len(p.Threads))
	firstOfProcess, origins := map[string]int32{}, p.OriginsOf(threads)
	for i, t := range slices.Backward(threads) {
		firstOfProcess[t.PID] = int32(i)
		if origin := origins[i]; origin != profile.None {
			moved[origin] = int32(i)
		}
	}
	owner := func(thread int32) int32 {
		if thread == profile.None {
			return profile.None
		}
		if first, ok := firstOfProcess[p.Threads[thread].PID]; ok && moved[thread] == profile.None {
			return first
		}
		return moved[thread]
	}

	out.Counters = nil
	for _, c := range p.Counters {
		if counter := *c; owner(c.MainThread) != profile.None {
			counter.MainThread = owner(c.MainThread)
			out.Counters = append(out.Counters, &counter)
		}
	}
	editObjects(&out.Extra, "profilerOverhead", func(overhead *profile.Object) bool {
		thread := owner(indexBelow(overhead.Float("mainThreadIndex"), len(p.Threads)))
		overhead.SetFloat("mainThreadIndex", float64(thread))
		return thread != profile.None
	})
	for _, key := range logs {
		out.Extra.Edit(key, func(log *profile.Object) {
			*log = slices.DeleteFunc(*log, func(m profile.Member) bool {
				_, kept := firstOfProcess[m.Key]
				return !kept && slices.ContainsFunc(p.Threads, func(t *profile.Thread) bool { return t.PID == m.Key })
			})
		})
	}
	for _, key := range threadLists {
		var kept []float64
		for _, old := range numbers(p.Meta.Extra.Get(key)) {
			if thread := indexBelow(old, len(moved)); thread != profile.None && moved[thread] != profile.None {
				kept = append(kept, float64(moved[thread]))
			}
		}
		// An empty list would hide every thread; without one, the viewer chooses.
		if out.Meta.Extra.Set(key, nil); kept != nil {
			out.Meta.Extra.Set(key, profile.NumbersJSON(kept))
		}
	}
	return &out
}

// withOwnThreads returns a copy of p whose threads and counters are copies too,
// so that their columns can be replaced.
func withOwnThreads(p *profile.Profile) *profile.Profile {
	out := *p
	out.Threads, out.Counters = copies(p.Threads), copies(p.Counters)
	return &out
}

func copies[T any](items []*T) []*T {
	items = slices.Clone(items)
	for i, item := range items {
		items[i] = new(*item)
	}
	return items
}
