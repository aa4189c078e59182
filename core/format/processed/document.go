package processed

import (
	"fmt"
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/marker/upgrade"
	"github.com/tracefold/tracefold/core/profile"
)

// The versions in which what threads had of their own became shared.
const (
	sharedLibsVersion    = 41
	sharedStringsVersion = 56
	sharedTablesVersion  = 60
)

// document is a profile in the columns of the model, but with the meaning that
// they have in the version of the file.
type document struct {
	*profile.Profile
	version int
	shared  *scope
	// own holds one scope for each thread.
	own []*scope
	// names holds payload types and the cells of inline columns. They may come
	// before the string table, and must not take its indexes.
	names profile.Strings
}

// scope is one set of stacks, frames, functions and so on, with the threads
// that use it. Its other fields are columns that the model lacks.
type scope struct {
	*profile.Profile
	read []readTable

	// texts maps the indexes of the scope's stringArray to those of Strings.
	texts                  []int32
	hasTexts, textsInPlace bool
	libs                   []profile.Object
	quotedPID              bool
	hasFrameCategories     bool

	stackCategory, stackSubcategory []int32
	implementation                  []int32
	funcFile                        []int32
	funcAddress                     []float64
	resourceLib                     []int32
	frameFlags, funcFlags           []uint8
}

func newDocument() *document {
	d := &document{Profile: profile.New()}
	d.shared = &scope{Profile: d.Profile}
	return d
}

func (d *document) newScope() *scope {
	return &scope{Profile: &profile.Profile{Strings: d.Strings, Payloads: d.Payloads}}
}

// describe returns the tables with the columns of all versions.
func (sc *scope) describe() []profile.Table {
	index := func(name string, cells *[]int32, ref profile.Ref) profile.Column {
		return profile.Column{Name: name, Ints: cells, Ref: ref, Traits: profile.Nullable}
	}
	flags := func(cells *[]uint8) profile.Column {
		return profile.Column{Name: "flags", Bytes: cells, Traits: profile.Optional}
	}
	tables := sc.SharedTables()
	for i := range tables {
		switch t := &tables[i]; t.Self {
		case profile.StackRef:
			t.Columns = append(t.Columns,
				profile.Column{Name: "category", Ints: &sc.stackCategory, Traits: profile.Optional},
				profile.Column{Name: "subcategory", Ints: &sc.stackSubcategory, Traits: profile.Optional})
		case profile.FrameRef:
			t.Columns = append(t.Columns, index("implementation", &sc.implementation, profile.StringRef), flags(&sc.frameFlags))
		case profile.FuncRef:
			t.Columns = append(t.Columns, index("fileName", &sc.funcFile, profile.StringRef), flags(&sc.funcFlags),
				profile.Column{Name: "address", Floats: &sc.funcAddress, Traits: profile.Nullable})
		case profile.ResourceRef:
			t.Columns = append(t.Columns, index("lib", &sc.resourceLib, profile.LibRef))
		}
	}
	return tables
}

// textsOf returns the scope whose stringArray the given one indexes.
func (d *document) textsOf(sc *scope) *scope {
	if sc.hasTexts {
		return sc
	}
	return d.shared
}

func (d *document) setMeta(meta profile.Object) error {
	version := meta.FloatOr(versionKey, 0)
	if version > newestVersion {
		return fault.New(fault.Unsupported, "the processed profile is of version %v, and the newest that Tracefold reads is %d", version, newestVersion)
	}
	if version < 0 || version != math.Trunc(version) || (meta.Has(versionKey) && math.IsNaN(meta.Float(versionKey))) {
		return fault.New(fault.Malformed, "meta.%s is %s, which is no version", versionKey, meta.Get(versionKey))
	}
	d.version, d.Meta = int(version), profile.ParseMeta(meta)
	if !meta.Has("categories") {
		d.Meta.Categories = upgrade.DefaultCategories()
	}
	return nil
}

// finish checks what was read and brings it to the version of the model.
func (d *document) finish() (*profile.Profile, error) {
	if err := d.prepare(); err != nil {
		return nil, err
	}
	d.upgrade()
	for i, t := range d.Threads {
		if t.TID == "" {
			t.TID = fmt.Sprint("Unknown Thread ", i+1)
		}
		replace(t.Markers.Category, profile.None, d.Meta.DefaultCategory())
		for _, samples := range t.SampleTables() {
			samples.Table("").SortBy(samples.Time)
		}
		t.Calls.Table().SortBy(t.Calls.Start)
	}
	for _, c := range d.Counters {
		c.Samples.Table().SortBy(c.Samples.Time)
	}
	upgrade.TracingSchemas(d.Profile)
	return d.Profile, nil
}

func replace(column []int32, old, replacement int32) {
	for i := slices.Index(column, old); i >= 0 && i < len(column); i++ {
		if column[i] == old {
			column[i] = replacement
		}
	}
}
