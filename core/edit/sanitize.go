package edit

import (
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/profile"
)

// Sanitize returns p, compacted, without URLs, host names, file paths,
// screenshots, preference values, source texts and recorded JS values.
// Libraries keep their file names and ids, which symbolizing needs.
func Sanitize(p *profile.Profile) *profile.Profile {
	p = withOwnThreads(p)
	screenshot := p.Strings.Find("CompositorScreenshot")
	for _, t := range p.Threads {
		dropMarkers(&t.Markers, screenshot)
		t.Samples.ArgumentValues = nil
	}
	s := newScrubber()
	out := s.profile(p)
	// A host may have stood alone before the first URL that gave it away.
	if len(s.hosts) > 0 {
		out = s.profile(p)
	}
	return compact(out, true)
}

func dropMarkers(markers *profile.Markers, payloadType int32) {
	if payloadType == profile.None || !slices.Contains(markers.Type, payloadType) {
		return
	}
	var kept []int32
	for row, own := range markers.Type {
		if own != payloadType {
			kept = profile.Push(kept, int32(row))
		}
	}
	markers.Table().Pick(kept)
}

// profile returns a scrubbed copy whose strings are not interned.
func (s *scrubber) profile(p *profile.Profile) *profile.Profile {
	out := withOwnThreads(p)
	out.Strings = s.strings(p)
	s.codeTables(p, out)
	out.Payloads = s.payloads(p, out.Strings)
	out.Libs = mapItems(p.Libs, s.lib)
	out.Notices, out.Weights = mapItems(p.Notices, s.text), mapItems(p.Weights, s.text)
	editObjects(&out.Extra, "pages", func(page *profile.Object) bool {
		page.Set("favicon", nil)
		return true
	})
	out.Extra = s.object(out.Extra)
	out.Meta = profile.ParseMeta(s.object(p.Meta.Object()))
	for _, t := range out.Threads {
		s.whole(labelHost, t.Extra.Text("eTLD+1"))
		t.Extra = s.object(t.Extra.Without("eTLD+1", "tracedValuesBuffer", "tracedObjectShapes"))
		s.texts(&t.Name, &t.ProcessName, &t.ProcessType, &t.PID, &t.TID)
	}
	for _, c := range out.Counters {
		c.Extra = s.object(c.Extra)
		s.texts(&c.Name, &c.Category, &c.Description, &c.PID)
	}
	return out
}

func (s *scrubber) texts(texts ...*string) {
	for _, text := range texts {
		*text = s.text(*text)
	}
}

func mapItems[T any](items []T, change func(T) T) []T {
	items = slices.Clone(items)
	for i, item := range items {
		items[i] = change(item)
	}
	return items
}

// strings scrubs each string in its place.
func (s *scrubber) strings(p *profile.Profile) *profile.Strings {
	isSymbol := make([]bool, p.Strings.Len())
	markCells(isSymbol, p.Funcs.Name, nil)
	markCells(isSymbol, p.Symbols.Name, nil)
	out := new(profile.Strings)
	for i := range isSymbol {
		out.Add([]byte(s.scrub(p.Strings.Get(int32(i)), isSymbol[i])))
	}
	return out
}

// codeTables replaces the cells that are known to be paths or URLs, whatever they look like.
func (s *scrubber) codeTables(p, out *profile.Profile) {
	add := func(text string) int32 { return out.Strings.Add([]byte(text)) }
	out.Sources.Filename = mapCells(p.Sources.Filename, func(name int32) int32 { return add(s.whole(labelPath, p.Strings.Get(name))) })
	out.Sources.Content = slices.Repeat([]int32{profile.None}, p.Sources.Len())
	out.Sources.SourceMapURL = slices.Clone(out.Sources.Content)

	resources := &out.Resources
	resources.Name, resources.Host = slices.Clone(resources.Name), slices.Clone(resources.Host)
	for i, kind := range resources.Type {
		switch name := p.Strings.Get(resources.Name[i]); kind {
		case profile.ResourceLibrary:
			resources.Name[i] = add(s.fileName(name))
		case profile.ResourceWebhost, profile.ResourceOtherHost, profile.ResourceURL:
			resources.Name[i] = add(s.whole(labelURL, name))
		}
		if host := resources.Host[i]; host != profile.None && resources.Type[i] != profile.ResourceAddon {
			resources.Host[i] = add(s.whole(labelHost, p.Strings.Get(host)))
		}
	}
}

// fileName returns the last part of the path of a library.
func (s *scrubber) fileName(path string) string {
	if strings.Contains(path, "://") {
		return s.whole(labelURL, path)
	}
	return profile.BaseName(path)
}

func (s *scrubber) lib(lib profile.Lib) profile.Lib {
	for _, path := range []*string{&lib.Name, &lib.Path, &lib.DebugName, &lib.DebugPath} {
		*path = s.fileName(*path)
	}
	lib.Extra = s.object(lib.Extra)
	return lib
}

// privateFields is what a schema tells about the private members of a payload.
type privateFields struct {
	// inline is for scrubber.json. It has "" for the members that hold indexes.
	inline map[string]string
	// indexed lists the private members that hold string indexes, by what they name.
	indexed map[string][]string
}

func privateFieldsOf(schema *profile.Schema) privateFields {
	if schema == nil {
		return privateFields{}
	}
	fields := privateFields{map[string]string{}, map[string][]string{}}
	for _, field := range schema.Fields {
		kind := privateKind(field.Key)
		switch {
		case kind == removed:
		case field.Format == "url":
			kind = labelURL
		case field.Format == "file-path":
			kind = labelPath
		case field.Format == "sanitized-string" || strings.Contains(field.Extra.Text("containsPII"), "preference"):
			kind = removed
		}
		if kind != "" && field.HoldsStringIndex() {
			fields.indexed[kind], fields.inline[field.Key] = append(fields.indexed[kind], field.Key), ""
		} else if kind != "" {
			fields.inline[field.Key] = kind
		}
	}
	return fields
}

func (s *scrubber) payloads(p *profile.Profile, scrubbed *profile.Strings) *profile.Texts {
	fieldsOf := perType(p.Strings, func(name string) privateFields { return privateFieldsOf(p.Meta.Schema(name)) })
	out := p.Payloads.Pick(profile.Identity(p.Payloads.Len()))
	var mapper profile.NumberMapper
	if s.harmless == nil {
		s.harmless = make([]bool, p.Payloads.Len())
	}
	for i, payloadType := range payloadTypes(p) {
		if s.dotted = false; s.harmless[i] {
			continue
		}
		fields, old := fieldsOf(payloadType), p.Payloads.Bytes(int32(i))
		text := s.json(old, fields.inline)
		for _, kind := range [...]string{labelURL, labelPath, labelHost, removed} {
			if len(fields.indexed) == 0 || fields.indexed[kind] == nil {
				continue
			}
			text = mapper.Map(text, fields.indexed[kind], func(index float64) float64 {
				clean := removed
				if kind != removed {
					clean = s.whole(kind, p.Strings.Get(indexBelow(index, p.Strings.Len())))
				}
				return float64(scrubbed.Add([]byte(clean)))
			})
		}
		if len(text) > 0 && &text[0] != &old[0] {
			out.Replace(int32(i), text)
		} else {
			s.harmless[i] = !s.dotted
		}
	}
	return out
}
