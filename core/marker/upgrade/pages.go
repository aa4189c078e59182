package upgrade

import (
	"maps"
	"slices"

	"github.com/tracefold/tracefold/core/profile"
)

// PageNumbers replaces the pairs of docshell and history ids that once named
// pages by made-up window and tab ids. The zero value is ready, and its ids
// stay unique over several processes.
type PageNumbers struct{ windows, tabs float64 }

// Assign numbers the "pages" of owner, a process or a whole profile, and makes
// the markers of its threads refer to those numbers.
func (n *PageNumbers) Assign(p *profile.Profile, owner *profile.Object, threads []*profile.Thread) {
	windows, tabs := map[[2]string]float64{}, map[string]float64{}
	EditList(owner, "pages", func(page *profile.Object) {
		docshell := page.Text("docshellId")
		if tabs[docshell] == 0 {
			n.tabs++
			tabs[docshell] = n.tabs
		}
		n.windows++
		windows[[2]string{docshell, page.Text("historyId")}] = n.windows
		*page = page.Without("docshellId", "historyId", "isSubFrame")
		page.SetFloat("browsingContextID", tabs[docshell])
		page.SetFloat("innerWindowID", n.windows)
		page.SetFloat("embedderInnerWindowID", 0)
	})
	if len(windows) == 0 {
		return
	}
	for _, t := range threads {
		Edit(p, t, Mentioning(p, "docshellHistoryId"), func(_ int, data *profile.Object) {
			if id, ok := windows[[2]string{data.Text("docShellId"), data.Text("docshellHistoryId")}]; ok {
				data.SetFloat("innerWindowID", id)
			}
			*data = data.Without("docShellId", "docshellHistoryId")
		})
	}
}

// TabIDs renames the browsing context ids of the pages and the configuration.
func TabIDs(p *profile.Profile) {
	EditList(&p.Extra, "pages", func(page *profile.Object) { Rename(page, "browsingContextID", "tabID") })
	p.Meta.Extra.Edit("configuration", func(o *profile.Object) {
		if o.Float("activeBrowsingContextID") > 0 {
			Rename(o, "activeBrowsingContextID", "activeTabID")
		}
	})
}

// Windows is a set of the inner window ids by which a thread refers to pages.
type Windows map[float64]bool

// AddPayloads adds the ids in the payloads of a thread.
func (w Windows) AddPayloads(p *profile.Profile, t *profile.Thread) {
	var mapper profile.NumberMapper
	keys := []string{"innerWindowID"}
	hasID := Mentioning(p, keys[0])
	add := func(id float64) float64 {
		if id > 0 {
			w[id] = true
		}
		return id
	}
	for row, payload := range t.Markers.Payload {
		if hasID(&t.Markers, row) {
			mapper.Map(p.Payloads.Bytes(payload), keys, add)
		}
	}
}

// ListIn adds the ids, if there are any, to the members of a thread.
func (w Windows) ListIn(thread *profile.Object) {
	if len(w) > 0 {
		thread.Set("usedInnerWindowIDs", profile.NumbersJSON(slices.Sorted(maps.Keys(w))))
	}
}
