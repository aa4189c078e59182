// Package marker derives the markers that people read from the raw rows of a
// thread: it pairs starts with ends, joins the phases of network requests and
// IPC messages, and searches, labels and sums the result.
//
// A marker's schema is found by the type of its payload and by nothing else.
package marker

import "github.com/tracefold/tracefold/core/profile"

// Index derives the markers of one profile on demand, and keeps them. The
// profile must not change meanwhile. Its methods take threads of that profile,
// or changed copies of them, which stand for their originals.
type Index struct {
	p       *profile.Profile
	derived []*derived // by thread, nil until needed
	ipc     *ipcIndex  // nil until a thread has an IPC marker

	// kinds starts with the kind of markers that have no type.
	kinds      []*kind
	kindOfType []int32 // by string index, 0 until the type is met

	reader payloadReader
}

// NewIndex returns an index that has done no work yet.
func NewIndex(p *profile.Profile) *Index {
	return &Index{p: p, derived: make([]*derived, len(p.Threads)), kinds: []*kind{noKind: {}, jankKind: newKind(&p.Meta, jankType)}}
}

// RawRows returns the rows of a thread's raw markers that overlap a range. The
// rows that make up one marker are all among them, or none is.
func (x *Index) RawRows(thread int, start, end float64) []int32 {
	d := x.derive(thread)
	var rows []int32
	for row := range d.raw.Len() {
		if profile.Overlaps(d.start[row], d.end[row], start, end) {
			rows = profile.Push(rows, int32(row))
		}
	}
	return rows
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

func (x *Index) name(name int32) string {
	if name < ownNames {
		return [...]string{"IPCIn", "IPCOut", "SyncIPCIn", "SyncIPCOut", jankType}[name]
	}
	return x.p.Strings.Get(name - ownNames)
}
