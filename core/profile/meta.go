package profile

import (
	"slices"
	"strconv"
)

// geckoVersion is the Gecko format version that goes with Version.
const geckoVersion = 36

// Meta describes the recording as a whole.
type Meta struct {
	// Interval is the sampling interval in ms.
	Interval float64
	// StartTime is when time 0 was, in ms since the Unix epoch, or 0 if unknown.
	StartTime float64
	Product   string
	// Symbolicated is false while frames have addresses that lack names and no
	// symbols have been attached.
	Symbolicated bool
	// Categories has at least one with DefaultColor.
	Categories []Category
	Schemas    []Schema
	// Extra holds the other members, such as importedFrom and sampleUnits.
	Extra Object
}

// ParseMeta converts the meta object of a processed profile.
func ParseMeta(o Object) Meta {
	m := Meta{
		Interval: o.FloatOr("interval", 1), StartTime: o.FloatOr("startTime", 0), Product: o.Text("product"),
		Symbolicated: !o.Has("symbolicated") || o.Bool("symbolicated"),
		Categories:   ParseEach(o.Get("categories"), parseCategory),
		Schemas:      ParseEach(o.Get("markerSchema"), ParseSchema),
		Extra:        o.Without("interval", "startTime", "product", "symbolicated", "categories", "markerSchema", "preprocessedProfileVersion"),
	}
	if m.DefaultCategory() == None {
		m.Categories = append(m.Categories, Category{Name: "Other", Color: DefaultColor, Subcategories: []string{"Other"}})
	}
	return m
}

// Object returns the meta object of the processed format.
func (m *Meta) Object() Object {
	var o Object
	o.SetFloat("preprocessedProfileVersion", Version)
	o.SetFloat("interval", m.Interval)
	o.SetFloat("startTime", m.StartTime)
	o.SetText("product", m.Product)
	o.SetBool("symbolicated", m.Symbolicated)
	o = append(o, m.Extra...)
	o.SetDefault("version", strconv.Itoa(geckoVersion))
	o.SetDefault("processType", "0")
	o.SetDefault("stackwalk", "0")
	o.Set("categories", ListJSON(m.Categories, Category.JSON))
	o.Set("markerSchema", ListJSON(m.Schemas, Schema.JSON))
	return o
}

// CPUUnit returns the unit of Samples.CPUDelta, such as "µs" or "ns".
func (m *Meta) CPUUnit() string {
	return ParseObject(m.Extra.Get("sampleUnits")).Text("threadCPUDelta")
}

// DefaultColor marks the category of frames that have no other.
const DefaultColor = "grey"

// IdleColor marks a category of time in which a thread does no work.
const IdleColor = "transparent"

// Category is a kind of work. Its colour is one that Firefox Profiler knows:
// transparent, purple, green, orange, yellow, lightblue, blue, brown, magenta,
// red, lightred, darkgrey or grey.
type Category struct {
	Name, Color   string
	Subcategories []string
}

// parseCategory converts one element of meta.categories.
func parseCategory(o Object) Category {
	return Category{o.Text("name"), o.Text("color"), parseTexts(o.Get("subcategories"))}
}

// JSON returns the category as the processed format writes it.
func (c Category) JSON() []byte {
	var o Object
	o.SetText("name", c.Name)
	o.SetText("color", c.Color)
	o.Set("subcategories", textsJSON(c.Subcategories))
	return o.JSON()
}

// DefaultCategory returns the category of frames that have no other.
func (m *Meta) DefaultCategory() int32 {
	return int32(slices.IndexFunc(m.Categories, func(c Category) bool { return c.Color == DefaultColor }))
}

// Category returns the category with this name, which it adds if need be.
func (m *Meta) Category(name, color string) int32 {
	i := slices.IndexFunc(m.Categories, func(c Category) bool { return c.Name == name })
	if i < 0 {
		i, m.Categories = len(m.Categories), append(slices.Clip(m.Categories), Category{name, color, []string{"Other"}})
	}
	return int32(i)
}

// Lib is a binary that frames have addresses in.
type Lib struct {
	Name, Path, DebugName, DebugPath, Arch string
	// BreakpadID and CodeID are "" where the recording has none. On Linux, CodeID
	// is the whole build id in lower-case hex.
	BreakpadID, CodeID string
	Extra              Object
}

func (l *Lib) fields() []textField {
	return []textField{
		{"name", &l.Name, true}, {"path", &l.Path, true}, {"debugName", &l.DebugName, true},
		{"debugPath", &l.DebugPath, true}, {"arch", &l.Arch, true}, {"breakpadId", &l.BreakpadID, true},
		{"codeId", &l.CodeID, false},
	}
}

func (l Lib) key() [2]string { return [2]string{l.DebugName, l.BreakpadID} }

// ParseLib converts one element of libs.
func ParseLib(o Object) (l Lib) {
	l.Extra = o.takeTexts(l.fields())
	return l
}

// JSON returns the library as the processed format writes it.
func (l Lib) JSON() []byte {
	o := l.Extra.withTexts(l.fields())
	o.SetDefault("codeId", "null")
	return o.JSON()
}

// ParseThread converts the members of a processed thread that are not tables.
func ParseThread(o Object) *Thread {
	t := NewThread(o.Text("name"), o.Text("pid"), o.Text("tid"))
	t.QuotedTID = o.Has("tid") && o.Get("tid")[0] == '"'
	t.IsMain = o.Bool("isMainThread")
	t.RegisterTime, t.UnregisterTime = o.FloatOr("registerTime", 0), o.Float("unregisterTime")
	t.ProcessStartupTime, t.ProcessShutdownTime = o.FloatOr("processStartupTime", 0), o.Float("processShutdownTime")
	t.ProcessType = ""
	t.Extra = o.Without("name", "pid", "tid", "isMainThread", "registerTime", "unregisterTime",
		"processStartupTime", "processShutdownTime").takeTexts(t.fields())
	return t
}

func (t *Thread) fields() []textField {
	return []textField{{"processName", &t.ProcessName, false}, {"processType", &t.ProcessType, true}}
}

// Object returns the members of a processed thread that are not tables.
func (t *Thread) Object() Object {
	var o Object
	o.SetText("name", t.Name)
	o.SetText("pid", t.PID)
	if tid, err := strconv.ParseInt(t.TID, 10, 54); err == nil && !t.QuotedTID && strconv.FormatInt(tid, 10) == t.TID {
		o.Set("tid", []byte(t.TID))
	} else {
		o.SetText("tid", t.TID)
	}
	o.SetBool("isMainThread", t.IsMain)
	o.SetFloat("registerTime", t.RegisterTime)
	o.SetFloat("unregisterTime", t.UnregisterTime)
	o.SetFloat("processStartupTime", t.ProcessStartupTime)
	o.SetFloat("processShutdownTime", t.ProcessShutdownTime)
	o = append(o, t.Extra.withTexts(t.fields())...)
	o.SetDefault("pausedRanges", "[]")
	return o
}
