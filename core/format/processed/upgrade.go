package processed

import (
	"fmt"
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/marker/upgrade"
	"github.com/tracefold/tracefold/core/profile"
)

// phasesVersion gave markers a start, an end and a phase in place of one time.
const phasesVersion = 30

// An upgrader makes the change that came with a version. Versions that are not
// listed only added or renamed a member, which reading has dealt with.
type upgrader struct {
	version int
	apply   func(*document)
}

var upgraders = []upgrader{
	// Schemas come first, in their final shape: they say where payloads hold strings.
	{55, splitSchemaData},
	{57, dropSearchableFlags},
	{33, func(d *document) { upgrade.FirstSchemas(&d.Meta) }},
	{44, func(d *document) { upgrade.SearchedFields(&d.Meta) }},
	{69, addNetworkTrack},

	{1, eachThread(sortMarkers)},
	{1, func(d *document) { each(d.Threads, upgrade.ProcessType) }},
	{2, eachScope(nameLibs)},
	{4, eachScope(groupScriptsByOrigin)},
	{4, eachScope(splitScriptLocations)},
	{6, eachThread(upgrade.TypeDOMEvents)},
	{8, eachThread(shiftEventTimeStamps)},
	{9, eachThread(upgrade.GCStatus)},
	{9, eachThread(upgrade.GCUnits)},
	{21, eachScope(stacksToCauses)}, // again in 21, for the markers that 10 missed
	{11, eachThread(upgrade.SplitDOMEvents)},
	{11, eachThread(sortMarkers)},
	{12, func(d *document) { d.Meta.Categories = upgrade.FirstCategories() }},
	{12, eachScope(categorizeFrames)},
	{14, inventPIDs},
	{16, eachThread(upgrade.TypeGraphicsPayloads)},
	{17, eachScope(guessRelevantForJS)},
	{18, eachScope(splitColumnNumbers)},
	{19, eachThread(shiftNetworkPhases)},
	{22, eachThread(upgrade.RenameDiskIO)},
	{23, func(d *document) { upgrade.OneSubcategory(&d.Meta) }},
	{24, eachThread(upgrade.GuessMarkerCategories)},
	{25, func(d *document) { new(upgrade.PageNumbers).Assign(d.Profile, &d.Extra, d.Threads) }},
	{28, eachThread(guessMissingCategories)},
	{phasesVersion, eachThread(upgrade.Phases)},
	{31, eachThread(makeLoneTracingInstant)},
	{32, eachThread(func(p *profile.Profile, t *profile.Thread) { upgrade.DOMEventLatency(p, t, math.NaN()) })},
	{34, eachThread(shiftCauseTimes)},
	{35, func(d *document) { upgrade.TabIDs(d.Profile) }},
	{36, eachScope(funcsToSymbols)},
	{37, func(d *document) { each(d.Threads, renameJavaThread) }},
	{39, func(d *document) { each(d.Threads, dropEmptyCPUDeltas) }},
	{sharedLibsVersion, shareLibs},
	{46, eachScope(guessMainThread)},
	{47, eachThread(quoteOtherPIDs)},
	{47, quoteOverheadPIDs},
	{53, eachScope(moveCategoriesToFrames)},
	{54, implementationsToSubcategories},
	{sharedStringsVersion, shareStringFields},
	{58, filesToSources},
	{59, eachScope(listInnerWindows)},
	{sharedTablesVersion, shareTables},
	{63, completeCounterDisplays},
	{70, moveLibsToFrames},
}

func (d *document) upgrade() {
	for _, u := range upgraders {
		if d.version < u.version {
			u.apply(d)
		}
	}
}

func each[T any](items []T, change func(T)) {
	for _, item := range items {
		change(item)
	}
}

func eachThread(change func(*profile.Profile, *profile.Thread)) func(*document) {
	return func(d *document) { each(d.Threads, func(t *profile.Thread) { change(d.Profile, t) }) }
}

// eachScope suits the upgraders of versions in which each thread has its own tables.
func eachScope(change func(*document, *scope)) func(*document) {
	return func(d *document) { each(d.own, func(sc *scope) { change(d, sc) }) }
}

// upgradeThreadName gives a thread the name that the upgraders would.
func upgradeThreadName(t *profile.Thread) {
	upgrade.ProcessType(t)
	renameJavaThread(t)
}

func renameJavaThread(t *profile.Thread) {
	if t.Name == "Java Main Thread" {
		t.Name = "AndroidUI (JVM)"
	}
}

func inventPIDs(d *document) {
	for i, t := range d.Threads {
		if t.PID == "" {
			t.PID, d.own[i].quotedPID = fmt.Sprint("Unknown Process ", i+1), true
		}
	}
}

// guessMainThread counts a thread with a made-up pid as a process of its own.
func guessMainThread(_ *document, sc *scope) {
	t := sc.Threads[0]
	t.IsMain = t.Name == "GeckoMain" || sc.quotedPID || (t.QuotedTID && t.TID == t.PID)
}

func dropEmptyCPUDeltas(t *profile.Thread) {
	if !slices.ContainsFunc(t.Samples.CPUDelta, func(delta float64) bool { return !math.IsNaN(delta) }) {
		t.Samples.CPUDelta = nil
	}
}

func quoteOverheadPIDs(d *document) {
	upgrade.EditList(&d.Extra, "profilerOverhead", func(overhead *profile.Object) { overhead.SetText("pid", overhead.Text("pid")) })
}

// completeCounterDisplays keeps the colour and whatever else a counter has chosen.
func completeCounterDisplays(d *document) {
	for _, c := range d.Counters {
		display := profile.ParseObject(counterDisplay(c))
		if c.Extra.Has("color") {
			display.Set("color", c.Extra.Get("color"))
		}
		for _, chosen := range profile.ParseObject(c.Extra.Get("display")) {
			display.Set(chosen.Key, chosen.Value)
		}
		c.Extra = c.Extra.Without("color")
		c.Extra.Set("display", display.JSON())
	}
}

func splitSchemaData(d *document) {
	for i := range d.Meta.Schemas {
		upgrade.SchemaFields(&d.Meta.Schemas[i])
	}
}

func dropSearchableFlags(d *document) {
	for _, schema := range d.Meta.Schemas {
		for i := range schema.Fields {
			schema.Fields[i].Extra.Set("searchable", nil)
		}
	}
}

func addNetworkTrack(d *document) { upgrade.NetworkTrack(&d.Meta) }
