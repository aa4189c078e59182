package edit

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/profile"
)

// Merge returns one or more profiles as one. Those that know their start time
// are put on the clock of the earliest; the others start at its time 0. Equal
// functions, frames and stacks become one, but threads and processes never do:
// an id that an earlier input has is given a suffix.
func Merge(profiles []*profile.Profile) *profile.Profile {
	if len(profiles) == 1 {
		return profiles[0]
	}
	m := merger{out: profile.New(), libs: map[[4]string]int32{}}
	m.out.Meta = mergedMeta(profiles)
	m.out.Format, m.out.Weights = profiles[0].Format, profiles[0].Weights
	m.pids.reserve(profiles, processIDs)
	m.tids.reserve(profiles, threadIDs)
	m.windows.reserve(profiles, windowIDs)
	m.tabs.reserve(profiles, tabIDs)
	types := make([]map[string]string, len(profiles))
	for i, p := range profiles {
		types[i] = m.addSchemas(p)
	}
	for i, p := range profiles {
		m.add(p, types[i])
	}
	m.noteIntervals(profiles)
	return m.out
}

type merger struct {
	out  *profile.Profile
	libs map[[4]string]int32
	// rows numbers the distinct rows of each shared table by their bytes.
	rows   [profile.RefCount]profile.Strings
	stacks profile.PairIndex

	pids, tids    idSpace[string]
	windows, tabs idSpace[float64]
}

// input is a copy of one profile on its way into the merged one.
type input struct {
	*profile.Profile
	*renumbering
	shift       float64
	firstThread int

	// These hold only the ids that change.
	pids, tids, types map[string]string
	windows, tabs     map[float64]float64
}

func (in *input) time(old float64) float64 {
	if in.shift == 0 {
		return old
	}
	return profile.RoundTime(old + in.shift)
}

func (in *input) window(old float64) float64 { return renamed(in.windows, old) }

func (m *merger) add(p *profile.Profile, types map[string]string) {
	in := &input{
		Profile: withOwnThreads(p), renumbering: newRenumbering(p.Strings, m.out.Strings), firstThread: len(m.out.Threads),
		pids: m.pids.claim(processIDs(p), suffixed), tids: m.tids.claim(threadIDs(p), suffixed),
		windows: m.windows.claim(windowIDs(p), numbered), tabs: m.tabs.claim(tabIDs(p), numbered), types: types,
	}
	if p.Meta.StartTime != 0 {
		in.shift = profile.RoundTime(p.Meta.StartTime - m.out.Meta.StartTime)
	}
	m.addCategories(in)
	m.addLibs(in)
	m.addSharedTables(in)
	m.addPayloads(in)
	for _, t := range in.Threads {
		m.addThread(in, t)
	}
	for _, c := range in.Counters {
		c.PID, c.MainThread = renamed(in.pids, c.PID), c.MainThread+int32(in.firstThread)
		c.Samples.Time = in.times(c.Samples.Time)
		m.out.Counters = append(m.out.Counters, c)
	}
	m.addExtras(in)
	for _, notice := range p.Notices {
		addOnce(&m.out.Notices, notice)
	}
}

// addOnce returns the index of an item, which it appends if need be.
func addOnce[T comparable](items *[]T, item T) int32 {
	if i := slices.Index(*items, item); i >= 0 {
		return int32(i)
	}
	*items = append(*items, item)
	return int32(len(*items) - 1)
}

func (m *merger) addCategories(in *input) {
	meta := &m.out.Meta
	categories, subcategories := make([]int32, len(in.Meta.Categories)), make([][]int32, len(in.Meta.Categories))
	for i, category := range in.Meta.Categories {
		index := slices.IndexFunc(meta.Categories, func(c profile.Category) bool { return c.Name == category.Name })
		if index < 0 {
			index, meta.Categories = len(meta.Categories), append(meta.Categories, profile.Category{Name: category.Name, Color: category.Color})
		}
		categories[i] = int32(index)
		for _, name := range category.Subcategories {
			subcategories[i] = append(subcategories[i], addOnce(&meta.Categories[index].Subcategories, name))
		}
	}
	in.rows[profile.CategoryRef] = categories

	frames := &in.Frames
	frames.Subcategory = slices.Clone(frames.Subcategory)
	for i, sub := range frames.Subcategory {
		if category := frames.Category[i]; category != profile.None && sub >= 0 && int(sub) < len(subcategories[category]) {
			frames.Subcategory[i] = subcategories[category][sub]
		}
	}
}

func (m *merger) addLibs(in *input) {
	libs := make([]int32, len(in.Libs))
	for i, lib := range in.Libs {
		key := [4]string{lib.DebugName, lib.BreakpadID, lib.CodeID}
		if lib.BreakpadID == "" && lib.CodeID == "" {
			key[3] = lib.Path
		}
		index, ok := m.libs[key]
		if !ok {
			index, m.out.Libs = int32(len(m.out.Libs)), append(m.out.Libs, lib)
			m.libs[key] = index
		}
		libs[i] = index
	}
	in.rows[profile.LibRef] = libs
}

func (m *merger) addSharedTables(in *input) {
	in.Frames.InnerWindowID = mapFloats(in.Frames.InnerWindowID, in.window)
	// Backwards, each table refers only to those that are done, but for the stacks.
	from, to := in.SharedTables(), m.out.SharedTables()
	for i, table := range slices.Backward(from) {
		if table.Self != profile.StackRef {
			in.table(table)
			in.rows[table.Self] = addRows(to[i], table, &m.rows[table.Self])
		}
	}
	stacks := make([]int32, in.Stacks.Len())
	for i, prefix := range in.Stacks.Prefix {
		if prefix != profile.None {
			prefix = stacks[prefix]
		}
		frame, fresh := in.rows[profile.FrameRef][in.Stacks.Frame[i]], int32(m.out.Stacks.Len())
		if stacks[i] = m.stacks.Intern(prefix, frame, fresh); stacks[i] == fresh {
			m.out.Stacks.Add(prefix, frame)
		}
	}
	in.rows[profile.StackRef] = stacks
}

// addRows appends the rows that are not known yet, and returns the index of each.
func addRows(to, from profile.Table, known *profile.Strings) []int32 {
	indexes := make([]int32, from.Len())
	var key []byte
	for row := range indexes {
		key = appendRow(key[:0], from, row)
		if indexes[row] = known.InternBytes(key); int(indexes[row]) < to.Len() {
			continue
		}
		for i := range from.Columns {
			pushCell(to.Columns[i].Ints, from.Columns[i].Ints, row)
			pushCell(to.Columns[i].Floats, from.Columns[i].Floats, row)
			pushCell(to.Columns[i].Bytes, from.Columns[i].Bytes, row)
		}
	}
	return indexes
}

func appendRow(key []byte, table profile.Table, row int) []byte {
	for i := range table.Columns {
		switch c := &table.Columns[i]; {
		case c.Ints != nil:
			key = binary.LittleEndian.AppendUint32(key, uint32((*c.Ints)[row]))
		case c.Floats != nil:
			key = binary.LittleEndian.AppendUint64(key, math.Float64bits((*c.Floats)[row]))
		default:
			key = append(key, (*c.Bytes)[row])
		}
	}
	return key
}

func pushCell[T any](to, from *[]T, row int) {
	if to != nil {
		*to = profile.Push(*to, (*from)[row])
	}
}

func (m *merger) addThread(in *input, t *profile.Thread) {
	in.thread(t)
	t.PID, t.TID = renamed(in.pids, t.PID), renamed(in.tids, t.TID)
	m.renameCells(&t.Markers.ThreadID, in.tids)
	m.renameCells(&t.Markers.Type, in.types)
	for _, time := range []*float64{&t.RegisterTime, &t.UnregisterTime, &t.ProcessStartupTime, &t.ProcessShutdownTime} {
		*time = in.time(*time)
	}
	for _, column := range []*[]float64{
		&t.Samples.Time, &t.JSAllocations.Time, &t.NativeAllocations.Time,
		&t.Markers.Start, &t.Markers.End, &t.Calls.Start, &t.Calls.End,
	} {
		*column = in.times(*column)
	}
	m.convertCPUDeltas(in, &t.Samples)
	editObjects(&t.Extra, "pausedRanges", func(paused *profile.Object) bool {
		editNumbers(paused, in.time, "startTime", "endTime")
		return true
	})
	t.Extra.Edit("jsTracer", func(events *profile.Object) {
		editNumbers(events, func(micros float64) float64 { return micros + in.shift*microsPerMilli }, "timestamps")
	})
	editNumbers(&t.Extra, in.window, "usedInnerWindowIDs")
	m.out.Threads = append(m.out.Threads, t)
}

func (m *merger) renameCells(column *[]int32, changes map[string]string) {
	if strings := m.out.Strings; len(changes) > 0 {
		*column = mapCells(*column, func(old int32) int32 { return strings.Intern(renamed(changes, strings.Get(old))) })
	}
}

func (in *input) times(column []float64) []float64 {
	if in.shift == 0 {
		return column
	}
	return mapFloats(column, in.time)
}

func mapFloats(column []float64, change func(float64) float64) []float64 {
	changed := make([]float64, len(column))
	for i, cell := range column {
		changed[i] = change(cell)
	}
	return changed
}
