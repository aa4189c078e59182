package edit

import (
	"bytes"
	"slices"

	"github.com/tracefold/tracefold/core/profile"
)

// Compact returns p with only the strings, payloads, libraries, pages and shared
// rows that its threads lead to. Categories and schemas all stay. A table that
// loses no row is shared with p, and so are the columns that refer to it.
func Compact(p *profile.Profile) *profile.Profile { return compact(p, false) }

// compact with reintern builds a new string table even if no string is dropped.
func compact(p *profile.Profile, reintern bool) *profile.Profile {
	out := withOwnThreads(p)
	r := new(renumbering)
	var kept [profile.RefCount][]int32
	for ref, used := range usedRows(p) {
		if slices.Contains(used, false) {
			kept[ref], r.rows[ref] = numberRows(used)
		}
	}
	for _, table := range out.SharedTables() {
		if rows := kept[table.Self]; rows != nil {
			table.Pick(rows)
		}
	}
	if rows := kept[profile.LibRef]; rows != nil {
		out.Libs = make([]profile.Lib, len(rows))
		for i, lib := range rows {
			out.Libs[i] = p.Libs[lib]
		}
	}
	if rows := kept[profile.PayloadRef]; rows != nil {
		out.Payloads = p.Payloads.Pick(rows)
	}
	r.profile(out)
	compactStrings(out, reintern)
	dropUnusedPages(out)
	return out
}

// usedRows marks the rows that the threads lead to, for all that Compact picks from.
func usedRows(p *profile.Profile) (used [profile.RefCount][]bool) {
	for ref, size := range p.Sizes() {
		if ref := profile.Ref(ref); ref != profile.NoRef && ref != profile.CategoryRef && ref != profile.StringRef {
			used[ref] = make([]bool, size)
		}
	}
	for _, t := range p.Threads {
		for _, table := range t.Tables() {
			for _, c := range table.Columns {
				if used[c.Ref] != nil {
					markCells(used[c.Ref], *c.Ints, nil)
				}
			}
		}
	}
	markCells(used[profile.StackRef], p.Stacks.Prefix, used[profile.StackRef])
	for _, table := range p.SharedTables() {
		for _, c := range table.Columns {
			if used[c.Ref] != nil && c.Ref != table.Self {
				markCells(used[c.Ref], *c.Ints, used[table.Self])
			}
		}
	}
	return used
}

// markCells marks what a column refers to, in the given rows or else in all. It
// runs backwards, so that one pass marks every ancestor of a stack.
func markCells(used []bool, column []int32, rows []bool) {
	for i := len(column) - 1; i >= 0; i-- {
		if cell := column[i]; cell != profile.None && (rows == nil || rows[i]) {
			used[cell] = true
		}
	}
}

// numberRows returns the used rows, and for each of them its place among these.
func numberRows(used []bool) (kept, places []int32) {
	kept, places = make([]int32, 0, len(used)), make([]int32, len(used))
	for row, isUsed := range used {
		if isUsed {
			places[row] = int32(len(kept))
			kept = append(kept, int32(row))
		}
	}
	return kept, places
}

const windowKey = "innerWindowID"

// dropUnusedPages keeps the pages that a frame or payload names, and those that embed them.
func dropUnusedPages(p *profile.Profile) {
	embedder := map[float64]float64{}
	for _, page := range profile.ParseList(p.Extra.Get("pages")) {
		page := profile.ParseObject(page)
		embedder[page.Float(windowKey)] = page.Float("embedderInnerWindowID")
	}
	if len(embedder) == 0 {
		return
	}
	used := map[float64]bool{}
	use := func(window float64) float64 {
		for id := window; id > 0 && !used[id]; id = embedder[id] {
			used[id] = true
		}
		return window
	}
	for _, window := range p.Frames.InnerWindowID {
		use(window)
	}
	var mapper profile.NumberMapper
	keys := []string{windowKey}
	for i := range int32(p.Payloads.Len()) {
		if payload := p.Payloads.Bytes(i); bytes.Contains(payload, []byte(windowKey)) {
			mapper.Map(payload, keys, use)
		}
	}
	editObjects(&p.Extra, "pages", func(page *profile.Object) bool { return used[page.Float(windowKey)] })
	for _, t := range p.Threads {
		if windows := t.Extra.Get("usedInnerWindowIDs"); windows != nil {
			t.Extra.Set("usedInnerWindowIDs", profile.NumbersJSON(slices.DeleteFunc(numbers(windows), func(id float64) bool { return !used[id] })))
		}
	}
}
