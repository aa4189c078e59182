// Package marker derives the markers that people read from the raw rows of a
// thread: it pairs starts with ends, joins the phases of network requests and
// IPC messages, and searches, labels and sums the result.
//
// A marker's schema is found by the type of its payload and by nothing else.
package marker

import (
	"iter"
	"math"

	"github.com/tracefold/tracefold/core/profile"
)

// Index derives the markers of one profile on demand, and keeps them. The
// profile must not change meanwhile. Threads are given by their indexes in it.
// An Index is not safe for concurrent use.
type Index struct {
	p       *profile.Profile
	derived []*derived // by thread, nil until needed
	ipc     *ipcIndex  // nil until an IPC marker is needed
	// origin is the time of the first event. It is NaN until firstEvent sets both.
	origin, lastEvent float64

	// kinds starts with the kind of markers that have no type.
	kinds      []*kind
	kindOfType []int32 // by string index, 0 until the type is met
	// ownName gives a name of ours the number that raw markers of that name have.
	ownName [ownNames]int32

	reader, startReader payloadReader
	// A page keeps asking for the same markers as it scrolls and zooms.
	listed, charted *selection
}

// NewIndex returns an index that has done no work yet.
func NewIndex(p *profile.Profile) *Index {
	x := &Index{
		p: p, derived: make([]*derived, len(p.Threads)), origin: math.NaN(),
		kinds: []*kind{noKind: {}, jankKind: newKind(&p.Meta, jankType)},
	}
	for name, text := range ownTexts {
		if x.ownName[name] = int32(name); p.Strings.Find(text) != profile.None {
			x.ownName[name] = p.Strings.Find(text) + ownNames
		}
	}
	return x
}

// RawRows returns the rows of a thread's raw markers that overlap a range. The
// rows that make up one marker are all among them, or none is.
func (x *Index) RawRows(thread int, start, end float64) []int32 {
	d := x.derive(thread)
	x.joinMessages(d)
	var rows []int32
	for row := range d.raw.Len() {
		if profile.Overlaps(d.start[row], d.end[row], start, end) {
			rows = profile.Push(rows, int32(row))
		}
	}
	return rows
}

// Span is a time range on the profile's own clock, without its End.
type Span struct{ Start, End float64 }

// Ranges returns for each of the threads the span of each marker that matches a
// search, in no order. Instants have none. found tells whether any marker matched.
func (x *Index) Ranges(threads []int32, search string) (spans [][]Span, found bool, err error) {
	s, err := x.selectMarkers(nil, filter{threads: threads, start: math.Inf(-1), end: math.Inf(1), search: search})
	if err != nil {
		return nil, false, err
	}
	spans = make([][]Span, len(threads))
	for i, part := range s.parts {
		for _, row := range part.rows {
			if part.start[row] < part.end[row] {
				spans[i] = append(spans[i], Span{part.start[row], part.end[row]})
			}
		}
	}
	return spans, s.count+s.outside > 0, nil
}

// Names returns each name that a raw marker has once, for suggestions.
func (x *Index) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		seen := make([]bool, x.p.Strings.Len())
		for _, t := range x.p.Threads {
			for _, name := range t.Markers.Name {
				if !seen[name] && !yield(x.p.Strings.Get(name)) {
					return
				}
				seen[name] = true
			}
		}
	}
}

// A name is a string index plus ownNames, or else one of these.
const (
	nameIPCIn int32 = iota
	nameIPCOut
	nameSyncIPCIn
	nameSyncIPCOut
	nameJank
	ownNames
)

var ownTexts = [ownNames]string{"IPCIn", "IPCOut", "SyncIPCIn", "SyncIPCOut", jankType}

func (x *Index) name(name int32) string {
	if name < ownNames {
		return ownTexts[name]
	}
	return x.p.Strings.Get(name - ownNames)
}

// firstEvent returns the time that results count from.
func (x *Index) firstEvent() float64 {
	if math.IsNaN(x.origin) {
		x.origin, x.lastEvent = x.p.Span()
	}
	return x.origin
}

func (x *Index) sinceFirstEvent(time float64) float64 {
	return profile.RoundTime(time - x.firstEvent())
}
