package marker

import (
	"math"

	"github.com/tracefold/tracefold/core/profile"
)

// The flags of a derived row.
const (
	hidden     uint8 = 1 << iota // part of a marker that another row stands for
	instant                      // has no end
	incomplete                   // one end is unknown
	paired                       // link is the raw row of the start
	ofMessage                    // link indexes ipcIndex.phases
	unjoined                     // an IPC row that joinMessages has yet to see
)

// jankThreshold is the event delay, in ms, from which a thread counts as stuck.
const jankThreshold = 50

// derived holds the markers of one thread. Its rows are the raw rows, in their
// order, and then the Jank markers. Of the rows that make up a marker the last
// stands for it; the others are hidden, but have its times too.
type derived struct {
	thread     int32
	raw        *profile.Markers
	start, end []float64
	name, kind []int32
	link       []int32
	flags      []uint8
	// hasUnjoined is set while some rows are unjoined.
	hasUnjoined bool
	// ownCategory is that of the rows that are not raw.
	ownCategory int32
}

func (d *derived) category(row int32) int32 {
	if int(row) < len(d.raw.Category) {
		return d.raw.Category[row]
	}
	return d.ownCategory
}

// cause returns the stack that led to a marker. That of its start comes first.
func (d *derived) cause(row int32) int32 {
	if int(row) >= d.raw.Len() {
		return profile.None
	}
	if d.flags[row]&paired != 0 && d.raw.Cause[d.link[row]] != profile.None {
		row = d.link[row]
	}
	return d.raw.Cause[row]
}

func (x *Index) derive(thread int) *derived {
	if x.derived[thread] != nil {
		return x.derived[thread]
	}
	t := x.p.Threads[thread]
	janks := findJank(&t.Samples)
	n := t.Markers.Len() + len(janks)
	d := &derived{
		thread: int32(thread), ownCategory: x.p.Meta.DefaultCategory(),
		raw: &t.Markers, start: make([]float64, n), end: make([]float64, n),
		name: make([]int32, n), kind: make([]int32, n), link: make([]int32, n), flags: make([]uint8, n),
	}
	j := joiner{Index: x, derived: d, requests: map[string]int32{}, windows: map[string]int32{}}
	x.growKinds()
	j.first, j.last = recordedSpan(t, x.p.Meta.Interval)
	for from := 0; from < d.raw.Len(); from += batch {
		j.addRows(from, min(from+batch, d.raw.Len()))
	}
	for i, jank := range janks {
		row := d.raw.Len() + i
		d.start[row], d.end[row], d.name[row], d.kind[row] = jank[0], jank[1], x.ownName[nameJank], jankKind
	}
	x.derived[thread] = d
	return d
}

// batch is the number of rows that a hot loop handles before it returns, which
// lets the WebAssembly engine move it to its faster tier.
const batch = 2048

// recordedSpan returns the time for which a thread was watched, which stands in
// for the missing end of a marker. Markers count only if there are no samples.
func recordedSpan(t *profile.Thread, interval float64) (first, last float64) {
	watched := *t
	if t.Samples.Len() > 0 {
		watched.Markers = profile.Markers{}
	}
	if first, last = watched.Span(); first > last {
		return 0, 0
	}
	if t.Calls.Len() > 0 {
		return first, last
	}
	return first, last + interval
}

// findJank returns the spans in which the event delay built up to jankThreshold.
func findJank(samples *profile.Samples) (spans [][2]float64) {
	delays := samples.EventDelay
	if len(delays) == 0 {
		delays = samples.Responsiveness
	}
	var peak, at float64
	for i, delay := range delays {
		if math.IsNaN(delay) {
			continue
		}
		if delay < peak && peak >= jankThreshold {
			spans = append(spans, [2]float64{at - peak, at})
		}
		peak, at = delay, samples.Time[i]
	}
	if peak >= jankThreshold {
		spans = append(spans, [2]float64{at - peak, at})
	}
	return spans
}

// joiner fills in the derived rows of one thread. A start is entered as an
// incomplete marker, and hidden once its end arrives.
type joiner struct {
	*Index
	*derived
	first, last float64

	// The open starts of one name and thread form a chain through link.
	chains    profile.PairIndex
	innermost []int32

	requests map[string]int32 // the open start of each network request
	windows  map[string]int32 // the latest screenshot of each window
}

func (j *joiner) addRows(from, to int) {
	d, raw := j.derived, j.raw
	// Most rows need nothing but a copy.
	copy(d.start[from:to], raw.Start[from:to])
	copy(d.end[from:to], raw.End[from:to])
	rawNames, types, phases := raw.Name[from:to], raw.Type[from:to], raw.Phase[from:to]
	names, kinds, flags, starts, ends := d.name[from:to], d.kind[from:to], d.flags[from:to], d.start[from:to], d.end[from:to]
	kindOfType := j.kindOfType
	for i, payloadType := range types {
		row := from + i
		names[i] = rawNames[i] + ownNames
		if payloadType != profile.None {
			k := kindOfType[payloadType]
			if k == noKind {
				k = j.kindOf(payloadType)
			}
			kinds[i] = k
			if joining := j.kinds[k].joining; joining == byMessage {
				flags[i], d.hasUnjoined = unjoined, true
				continue
			} else if joining != byPhase && j.addJoined(joining, int32(row)) {
				continue
			}
		}
		start, end := starts[i], ends[i]
		switch phase := phases[i]; {
		case phase == profile.PhaseStart:
			chain := j.chainOf(row)
			d.link[row], *chain = *chain, int32(row)
			j.open(int32(row))
		case phase == profile.PhaseEnd:
			chain := j.chainOf(row)
			opened := *chain
			if opened != profile.None {
				*chain = d.link[opened]
			}
			j.close(opened, int32(row), end)
		case phase == profile.PhaseInstant:
			start = known(start, known(end, j.first))
			starts[i], ends[i], flags[i] = start, start, instant
		case math.IsNaN(end):
			j.open(int32(row))
		case math.IsNaN(start):
			j.close(profile.None, int32(row), end)
		}
	}
}

func known(time, otherwise float64) float64 {
	if math.IsNaN(time) {
		return otherwise
	}
	return time
}

func (j *joiner) chainOf(row int) *int32 {
	var thread int32
	if len(j.raw.ThreadID) > 0 {
		thread = j.raw.ThreadID[row]
	}
	chain := j.chains.Intern(j.raw.Name[row], thread, int32(len(j.innermost)))
	if int(chain) == len(j.innermost) {
		j.innermost = append(j.innermost, profile.None)
	}
	return &j.innermost[chain]
}

// open enters a marker that lasts until the recording ends.
func (j *joiner) open(row int32) {
	start := known(j.raw.Start[row], j.first)
	if j.start[row], j.end[row], j.flags[row] = start, j.last, incomplete; start > j.last {
		j.end[row] = start
	}
}

// close enters the end of an opened marker. Without one, the marker began
// before the recording and no later than latest.
func (j *joiner) close(opened, row int32, latest float64) {
	end := known(j.raw.End[row], j.last)
	if opened == profile.None {
		j.start[row], j.end[row], j.flags[row] = min(j.first, known(latest, end)), end, incomplete
		return
	}
	j.start[row], j.end[row], j.flags[row], j.link[row] = j.start[opened], end, paired, opened
	j.end[opened], j.flags[opened] = end, hidden
	if j.kind[row] == noKind {
		j.kind[row] = j.kind[opened]
	}
}

// addJoined enters a row that is joined by its payload, and reports whether it is one.
func (j *joiner) addJoined(joining joining, row int32) bool {
	j.reader.read(j.p.Payloads.Bytes(j.raw.Payload[row]))
	if joining == byWindow {
		return j.addScreenshot(row)
	}
	id, status := string(j.reader.get("id")), string(j.reader.get("status"))
	switch opened, isOpen := j.requests[id]; {
	case status == "":
		return false
	case status == `"STATUS_START"`:
		j.requests[id] = row
		j.open(row)
	case isOpen:
		delete(j.requests, id)
		j.close(opened, row, j.raw.Start[row])
	default:
		j.close(profile.None, row, j.raw.Start[row])
	}
	return true
}

// addScreenshot enters a picture, which lasts until the next one of its window.
func (j *joiner) addScreenshot(row int32) bool {
	window := string(j.reader.get("windowID"))
	if previous, ok := j.windows[window]; ok {
		j.end[previous] = known(j.raw.Start[row], j.last)
	}
	if j.p.Strings.Get(j.raw.Name[row]) == "CompositorScreenshotWindowDestroyed" {
		delete(j.windows, window)
		return false
	}
	j.windows[window] = row
	j.open(row)
	j.flags[row] = 0
	return true
}
