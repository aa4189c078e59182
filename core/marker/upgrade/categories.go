package upgrade

import (
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/profile"
)

// The indexes of FirstCategories.
const (
	Idle int32 = iota
	Other
	JavaScript
	Layout
	Graphics
	DOM
	GC
	Network
)

// FirstCategories returns the list that replaced a fixed set of category bits.
func FirstCategories() []profile.Category {
	list := []profile.Category{
		Idle: {Name: "Idle", Color: profile.IdleColor}, Other: {Name: "Other", Color: profile.DefaultColor},
		JavaScript: {Name: "JavaScript", Color: "yellow"}, Layout: {Name: "Layout", Color: "purple"},
		Graphics: {Name: "Graphics", Color: "green"}, DOM: {Name: "DOM", Color: "blue"},
		GC: {Name: "GC / CC", Color: "orange"}, Network: {Name: "Network", Color: "lightblue"},
	}
	for i := range list {
		list[i].Subcategories = []string{"Other"}
	}
	return list
}

// DefaultCategories returns the list that a profile with none is shown with.
func DefaultCategories() (list []profile.Category) {
	first := FirstCategories()
	for _, i := range []int32{Other, Idle, Layout, JavaScript, GC, Network, Graphics, DOM} {
		list = append(list, first[i])
	}
	return list
}

// CategoryOfBit converts a frame's category bit to an index of FirstCategories.
func CategoryOfBit(bit int32) int32 {
	switch bit {
	case profile.None:
		return profile.None
	case 1 << 5:
		return Layout
	case 1 << 6:
		return JavaScript
	case 1 << 7, 1 << 8:
		return GC
	case 1 << 9:
		return Network
	case 1 << 10:
		return Graphics
	}
	return Other
}

// OneSubcategory gives each category that has none the subcategory that stands
// for the category itself.
func OneSubcategory(meta *profile.Meta) {
	for i := range meta.Categories {
		if c := &meta.Categories[i]; len(c.Subcategories) == 0 {
			c.Subcategories = []string{"Other"}
		}
	}
}

// AddFirstCategories adds those of FirstCategories that a profile lacks, and
// returns where each of them is.
func AddFirstCategories(meta *profile.Meta) (indexes [Network + 1]int32) {
	first := FirstCategories()
	for _, i := range []int32{Idle, Other, Layout, JavaScript, GC, Network, Graphics, DOM} {
		indexes[i] = meta.Category(first[i].Name, first[i].Color)
	}
	return indexes
}

// GuessMarkerCategories gives one of FirstCategories to each marker that has no category.
func GuessMarkerCategories(p *profile.Profile, t *profile.Thread) {
	indexes := AddFirstCategories(&p.Meta)
	m := &t.Markers
	for row, category := range m.Category {
		if category != profile.None {
			continue
		}
		key := p.Strings.Get(m.Type[row])
		switch key {
		case "":
			key = p.Strings.Get(m.Name[row])
		case tracing:
			key = profile.ParseObject(p.Payloads.Bytes(m.Payload[row])).Text("category")
		}
		m.Category[row] = indexes[markerCategory(key)]
	}
}

// markerCategory goes by a tracing category, a payload type or a marker name.
func markerCategory(key string) int32 {
	switch key {
	case domEvent, "UserTiming", "Navigation::Start", "Navigation::DOMInteractive", "Navigation::DOMComplete":
		return DOM
	case "CC", "GCMajor", "GCMinor", "GCSlice":
		return GC
	case "Paint", "VsyncTimestamp", "CompositorScreenshot":
		return Graphics
	case "JS allocation":
		return JavaScript
	case "Styles", "nsRefreshDriver::Tick waiting for paint":
		return Layout
	case "Navigation", "Network":
		return Network
	}
	return Other
}

// RelevantForJS guesses from a frame's label whether it is a way into or out of
// JavaScript, and returns the label as later versions spell it.
func RelevantForJS(label string) (string, bool) {
	if reason, ok := strings.CutPrefix(label, "AutoEntryScript "); ok {
		return reason, true
	}
	return label, IsDOMCall(label)
}

// IsDOMCall reports whether a label has a form that WebIDL bindings use:
// "Node.appendChild", "get Element.id", "set Element.id" or "URL constructor".
func IsDOMCall(label string) bool {
	words := strings.SplitN(label, " ", 4)
	isCall := func(words []string) bool {
		if len(words) == 1 {
			owner, member, _ := strings.Cut(words[0], ".")
			return isIdentifier(owner) && isIdentifier(member)
		}
		return len(words) == 2 && isIdentifier(words[0]) && words[1] == "constructor"
	}
	return isCall(words) || (slices.Contains([]string{"get", "set"}, words[0]) && isCall(words[1:]))
}

func isIdentifier(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(c rune) bool {
		return c != '_' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z')
	})
}
