// Package processed reads and writes Firefox Profiler's processed format.
package processed

import (
	"io"

	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
)

// Write streams the profile as processed JSON.
func Write(w io.Writer, p *profile.Profile) error { return Encode(w, p, Layout{}) }

// Layout lets a binary container take the bulk of a profile out of its JSON.
// Each function writes a placeholder and returns true, or returns false to have
// the value written as JSON. The zero Layout gives plain processed JSON.
type Layout struct {
	Column  func(w *jsonwrite.Writer, table string, column *profile.Column) bool
	Strings func(w *jsonwrite.Writer) bool
	// Private includes the columns that the processed format lacks.
	Private bool
}

type encoder struct {
	*jsonwrite.Writer
	p      *profile.Profile
	layout Layout
}

// Encode streams the profile in the shape of the processed format.
func Encode(w io.Writer, p *profile.Profile, layout Layout) error {
	e := encoder{jsonwrite.NewWriter(w), p, layout}
	meta := p.Meta.Object()
	e.open(append(profile.Object{
		{Key: "meta", Value: meta.JSON()}, {Key: "libs", Value: profile.ListJSON(p.Libs, profile.Lib.JSON)},
	}, p.Extra...))
	e.shared()
	e.Key("threads").Raw("[")
	for _, t := range p.Threads {
		e.Element()
		e.thread(t)
	}
	e.Raw("]").Key("counters").Raw("[")
	for _, c := range p.Counters {
		e.Element()
		e.counter(c)
	}
	return e.Raw("]}").Flush()
}

// open starts an object with the given members.
func (e *encoder) open(members profile.Object) {
	e.Buf = members.AppendMembers(append(e.Buf, '{'))
}

func (e *encoder) shared() {
	e.Key("shared").Raw("{")
	for _, table := range e.p.SharedTables() {
		if table.Self == profile.StackRef {
			offsets := e.p.Stacks.PrefixOffsets()
			table.Columns = append(table.Columns, profile.Column{Name: "prefixOffset", Ints: &offsets})
		}
		e.table(table, nil, nil)
	}
	e.Key("stringArray")
	if e.layout.Strings == nil || !e.layout.Strings(e.Writer) {
		writeStrings(e.Writer, e.p.Strings)
	}
	e.Raw("}")
}

// writeStrings writes the string table as a JSON array.
func writeStrings(w *jsonwrite.Writer, texts *profile.Strings) {
	w.Raw("[")
	for i := range int32(texts.Len()) {
		w.Element().String(texts.Get(i))
	}
	w.Raw("]")
}

func (e *encoder) thread(t *profile.Thread) {
	e.open(t.Object())
	tables := t.Tables()
	for i, samples := range t.SampleTables() {
		if samples.Len() == 0 && samples != &t.Samples {
			continue
		}
		var members profile.Object
		members.SetText("weightType", samples.WeightType)
		if isAbsent(columnNamed(tables[i], "weight"), samples.Len()) {
			members.Set("weight", []byte("null"))
		}
		e.table(tables[i], members, nil)
	}
	e.table(t.Markers.Table(), nil, t.Markers.Cause)
	if t.Calls.Len() > 0 && !t.Calls.Joined {
		e.table(t.Calls.Table(), nil, nil)
	}
	e.Raw("}")
}

func (e *encoder) counter(c *profile.Counter) {
	var members profile.Object
	members.SetText("name", c.Name)
	members.SetText("category", c.Category)
	members.SetText("description", c.Description)
	members.SetText("pid", c.PID)
	members.SetFloat("mainThreadIndex", float64(c.MainThread))
	members = append(members, c.Extra...)
	if !members.Has("display") {
		members.Set("display", counterDisplay(c))
	}
	e.open(members)
	e.table(c.Samples.Table(), nil, nil)
	e.Raw("}")
}

// table writes a table as a member. Only markers have causes.
func (e *encoder) table(table profile.Table, members profile.Object, causes []int32) {
	e.Key(table.Name)
	e.open(members)
	for i := range table.Columns {
		c := &table.Columns[i]
		if (c.Is(profile.Private) && !e.layout.Private) || isAbsent(c, table.Len()) {
			continue
		}
		e.Key(c.Name)
		if e.layout.Column == nil || !e.layout.Column(e.Writer, table.Name, c) {
			e.column(c, causes)
		}
	}
	e.Key("length").Int(int64(table.Len())).Raw("}")
}

// isAbsent reports whether a table lacks an optional column. A table with no
// rows has those of its measurements that are empty but not nil.
func isAbsent(c *profile.Column, rows int) bool {
	return c.Is(profile.Optional) && c.Len() == 0 && (rows > 0 || c.Floats == nil || *c.Floats == nil)
}
