package gecko

import (
	"cmp"
	"strconv"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/marker/upgrade"
	"github.com/tracefold/tracefold/core/profile"
)

// Each upgrader runs on input older than the version that made its change.
// Versions that only add or move a column need none: rows go by their schema.
const (
	namedLibs         = 4
	categoryIndexes   = 11
	relevantForJSFlag = 14
	subcategories     = 16
	innerWindowIDs    = 17
	ownSchemas        = 22
	tabIDs            = 23
	searchableFields  = 26
	sourceIDs         = 34
)

// upgradeMeta runs before any thread is read.
func (r *reader) upgradeMeta() {
	if r.version < categoryIndexes {
		r.Meta.Categories = upgrade.FirstCategories()
	}
	if r.version < subcategories {
		upgrade.OneSubcategory(&r.Meta)
		upgrade.AddFirstCategories(&r.Meta)
	}
	if r.version < ownSchemas {
		upgrade.FirstSchemas(&r.Meta)
	}
}

// upgradeIdentity gives a thread a process type and a pid.
func (r *reader) upgradeIdentity(t *thread) {
	if r.version < namedLibs {
		named := profile.Thread{Name: t.members.Text("name"), ProcessType: t.members.Text("processType")}
		upgrade.ProcessType(&named)
		t.members.SetText("name", named.Name)
		t.members.SetText("processType", named.ProcessType)
	}
	if r.version < categoryIndexes && !t.members.Has("pid") {
		r.unknownPIDs++
		t.members.SetText("pid", "Unknown Process "+strconv.Itoa(r.unknownPIDs))
	}
}

func (r *reader) upgradeFrames(t *thread) {
	f := &t.frames
	if r.version < categoryIndexes {
		for i, bit := range f.Category {
			f.Category[i] = upgrade.CategoryOfBit(bit)
		}
	}
	if r.version < relevantForJSFlag {
		guessRelevantForJS(t)
	}
}

// guessRelevantForJS needs the thread's strings to be the last that were read,
// since it adds to them.
func guessRelevantForJS(t *thread) {
	f, texts := &t.frames, &t.strings
	f.RelevantForJS = make([]int32, len(f.Location))
	read := *texts
	for i, location := range f.Location {
		if !read.has(location) {
			f.Location[i] = profile.None // or it could come to name an added string
			continue
		}
		label, relevant := upgrade.RelevantForJS(texts.get(location))
		f.RelevantForJS[i] = int32(profile.Flag(relevant))
		if label != texts.get(location) {
			f.Location[i] = texts.add(label)
		}
	}
}

// add appends to the strings of the thread that was read last.
func (t *threadStrings) add(text string) int32 {
	t.shared = append(t.shared, 0)
	return t.texts.Add([]byte(text)) - t.first
}

// readQuotedChild reads a child process that is among the threads as a string of JSON.
func (r *reader) readQuotedChild(s *jsonscan.Scanner, parent *process) {
	start := s.Offset()
	child := new(jsonscan.Scanner).Reset(s.Bytes(), start)
	r.readChild(child, parent)
	s.Stop(child.End())
}

// readSampleGroups reads a group of counter samples, or the first of a list.
func (r *reader) readSampleGroups(s *jsonscan.Scanner, c *profile.Counter) {
	readGroup := func() {
		for s.Object(); s.NextKey(); {
			if string(s.Key) == "samples" && len(c.Samples.Time) == 0 {
				r.readCounterSamples(s, c)
			} else {
				s.Skip()
			}
		}
	}
	if s.Accept('[') {
		for s.More() {
			readGroup()
		}
	} else if !s.Null() {
		readGroup()
	}
}

// upgradeProcesses runs when all is read, and before threads join the profile.
func (r *reader) upgradeProcesses(processes []*process) {
	var pages upgrade.PageNumbers
	for _, p := range processes {
		if r.version < namedLibs {
			nameLibs(p, cmp.Or(p.meta.Text("abi"), r.root.meta.Text("abi")))
		}
		if r.version < innerWindowIDs {
			r.numberPages(p, &pages)
		}
		if r.version < sourceIDs {
			p.members.Edit("sources", func(sources *profile.Object) {
				sources.Edit("schema", func(columns *profile.Object) { upgrade.Rename(columns, "uuid", "id") })
			})
		}
	}
}

// nameLibs also unpacks the list, which is a string of JSON.
func nameLibs(p *process, abi string) {
	libs := profile.ParseEach(jsonscan.Unquote(p.members.Get("libs")), func(lib profile.Object) profile.Object {
		upgrade.LibNames(&lib, abi)
		return lib
	})
	p.members.Set("libs", profile.ListJSON(libs, profile.Object.JSON))
}

func (r *reader) numberPages(p *process, pages *upgrade.PageNumbers) {
	threads := make([]*profile.Thread, len(p.threads))
	for i, t := range p.threads {
		threads[i] = t.Thread
	}
	pages.Assign(r.Profile, &p.members, threads)
	for _, t := range p.threads {
		t.windows.AddPayloads(r.Profile, t.Thread)
	}
}

// upgradeProfile runs when the processes have become one profile.
func (r *reader) upgradeProfile() {
	if r.version < tabIDs {
		upgrade.TabIDs(r.Profile)
	}
	if r.version < searchableFields {
		upgrade.SearchedFields(&r.Meta)
	}
}
