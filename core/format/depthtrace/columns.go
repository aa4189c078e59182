// Package depthtrace reads traces that give each call a depth, a start and an
// end: as columns from the API, or as the text report of Native Client's XRay.
package depthtrace

import (
	"cmp"
	"math"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/profile"
)

// Columns holds the calls of one thread, one row each, in the order of entry.
// A call is inside the nearest earlier one of less depth in its frame.
type Columns struct {
	ThreadName string
	Strings    []string
	Depth      []int32
	// Name and Annotation index Strings. Annotation may be empty, or hold None.
	Name, Annotation []int32
	// Ticks count only by their differences, so unsigned ones may wrap into these.
	StartTick, EndTick []int64
	// Without Frames, the unit of the profile is ticks.
	Frames []Frame
}

// Frame is a run of rows with its own clock: the line through two pairs of a
// tick and a time in milliseconds.
type Frame struct {
	// FirstRow is 0 for the first frame, and never falls.
	FirstRow           int
	StartTick, EndTick int64
	StartTime, EndTime float64
}

// maxTime bounds times in nanoseconds, and ticks, so that no sum overflows.
const maxTime = 1 << 60

// FromColumns returns the valid profile of a trace.
func FromColumns(c Columns) (*profile.Profile, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	t := newTree(cmp.Or(c.ThreadName, "Main"), c.Strings)
	t.out.Reserve(len(c.Depth))
	for row, frame := 0, 0; row < len(c.Depth); row++ {
		for frame+1 < len(c.Frames) && c.Frames[frame+1].FirstRow <= row {
			t.endFrame()
			frame++
		}
		start, end := c.time(frame, c.StartTick[row]), c.time(frame, c.EndTick[row])
		if !(math.Abs(start) < maxTime && math.Abs(end) < maxTime) {
			return nil, fault.New(fault.Limit, "depth trace: row %d is more than the limit of 2^60 nanoseconds or ticks away from the first", row)
		}
		annotation := int32(profile.None)
		if len(c.Annotation) > 0 {
			annotation = c.Annotation[row]
		}
		t.add(call{c.Depth[row], c.Name[row], annotation, int64(start), int64(end)})
	}
	p := t.finish(len(c.Frames) == 0)
	if len(c.Frames) > 0 && c.Frames[0].StartTime > 1e12 { // since the Unix epoch
		p.Meta.StartTime = c.Frames[0].StartTime + float64(t.first)/1e6
	}
	p.Format = "depth-trace"
	return p, p.Validate()
}

// time returns nanoseconds since the first frame began, or with no frames ticks
// since the first call did.
func (c *Columns) time(frame int, tick int64) float64 {
	if len(c.Frames) == 0 {
		return float64(tick - c.StartTick[0])
	}
	f := &c.Frames[frame]
	ms := float64(tick-f.StartTick) * (f.EndTime - f.StartTime) / float64(f.EndTick-f.StartTick)
	return math.Round((f.StartTime - c.Frames[0].StartTime + ms) * 1e6)
}

func (c *Columns) check() error {
	bad := func(format string, args ...any) error {
		return fault.New(fault.Malformed, "depth trace: "+format, args...)
	}
	n := len(c.Depth)
	if len(c.Name) != n || len(c.StartTick) != n || len(c.EndTick) != n || (len(c.Annotation) != n && len(c.Annotation) > 0) {
		return bad("the columns differ in length: depth has %d rows, name %d, startTick %d, endTick %d and annotation %d",
			n, len(c.Name), len(c.StartTick), len(c.EndTick), len(c.Annotation))
	}
	if n == 0 {
		return fault.New(fault.Empty, "the depth trace has no calls")
	}
	for row, name := range c.Name {
		if name < 0 || int(name) >= len(c.Strings) {
			return bad("name[%d] is %d, but there are %d strings", row, name, len(c.Strings))
		}
	}
	for row, annotation := range c.Annotation {
		if annotation < profile.None || int(annotation) >= len(c.Strings) {
			return bad("annotation[%d] is %d, but there are %d strings", row, annotation, len(c.Strings))
		}
	}
	for i, f := range c.Frames {
		switch {
		case i == 0 && f.FirstRow != 0, i > 0 && f.FirstRow < c.Frames[i-1].FirstRow, f.FirstRow > n:
			return bad("frames[%d].firstRow is %d, but these must rise from 0 to at most %d", i, f.FirstRow, n)
		case f.EndTick-f.StartTick <= 0 || !(f.EndTime >= f.StartTime) || math.IsInf(f.EndTime-f.StartTime, 0):
			return bad("frames[%d] gives no clock: its end must come after its start, in ticks and in time", i)
		}
	}
	return nil
}
