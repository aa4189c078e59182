package marker

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/tracefold/tracefold/core/profile"
)

const (
	defaultWidth  = 1000
	defaultDepths = 128
	maxBoxes      = 5000
	// maxTracks limits the rows of a lane. The last one takes all that fit in no other.
	maxTracks = 32
	// labelWidth is the fewest pixels that are worth a label.
	labelWidth = 24
)

// lane holds the markers of one thread, category and name.
type lane struct {
	Lane
	d      *derived
	tracks []track
}

// track is one row of a lane, in the order of starts.
type track struct {
	rows []int32
	// reach holds for each marker the latest end so far.
	reach []float64
}

func (t *track) add(row int32, end float64) {
	if last := len(t.reach) - 1; last >= 0 && t.reach[last] > end {
		end = t.reach[last]
	}
	t.rows, t.reach = profile.Push(t.rows, row), profile.Push(t.reach, end)
}

func (x *Index) layOut(s *selection) {
	for _, p := range s.parts {
		first := len(s.lanes)
		for _, rows := range x.group(p) {
			s.lanes = append(s.lanes, x.newLane(p.derived, rows))
		}
		profile.SortStable(s.lanes[first:], func(a, b *lane) int { return cmp.Or(int(a.Category-b.Category), strings.Compare(a.Name, b.Name)) })
	}
	var depth int32
	for i := range s.lanes {
		s.lanes[i].Depth = depth
		depth += s.lanes[i].Depths
	}
}

// group returns the rows of each lane. Each request has a name of its own, but they share a lane.
func (x *Index) group(p part) (groups [][]int32) {
	var index profile.PairIndex
	for _, row := range p.rows {
		name := p.name[row]
		if x.kinds[p.kind[row]].joining == byRequest {
			name = profile.None
		}
		i := index.Intern(p.category(row), name, int32(len(groups)))
		if int(i) == len(groups) {
			groups = append(groups, nil)
		}
		groups[i] = profile.Push(groups[i], row)
	}
	return groups
}

// newLane gives instants a track of their own, and each interval the first one that is free.
func (x *Index) newLane(d *derived, rows []int32) lane {
	l := lane{Lane: Lane{Name: x.name(d.name[rows[0]]), Thread: d.thread, Category: d.category(rows[0])}, d: d}
	if x.kinds[d.kind[rows[0]]].joining == byRequest {
		l.Name = "Network requests"
	}
	var instants track
	for _, row := range byStart(d, rows) {
		if d.flags[row]&instant != 0 {
			instants.add(row, d.end[row])
			continue
		}
		i := 0
		for i < min(len(l.tracks), maxTracks-1) && l.tracks[i].reach[len(l.tracks[i].reach)-1] > d.start[row] {
			i++
		}
		if i == len(l.tracks) {
			l.tracks = append(l.tracks, track{})
		}
		l.tracks[i].add(row, max(d.start[row], d.end[row]))
	}
	if instants.rows != nil {
		l.tracks = slices.Insert(l.tracks, 0, instants)
	}
	l.Depths = int32(len(l.tracks))
	return l
}

// byStart sorts rows by their starts. Of two that start together, the outer comes first.
func byStart(d *derived, rows []int32) []int32 {
	starts := make([]float64, len(rows))
	for i, row := range rows {
		starts[i] = d.start[row]
	}
	if order := profile.SortedOrder(starts); order != nil {
		for i, place := range order {
			order[i] = rows[place]
		}
		rows = order
	}
	for from, to := 0, 1; from < len(rows); from, to = to, to+1 {
		for to < len(rows) && d.start[rows[to]] == d.start[rows[from]] {
			to++
		}
		if to-from > 1 {
			slices.SortFunc(rows[from:to], func(a, b int32) int { return cmp.Or(cmp.Compare(d.end[b], d.end[a]), int(a-b)) })
		}
	}
	return rows
}

// viewport is a ChartRequest on the profile's own clock.
type viewport struct {
	start, end, pixel float64
	first, last       int32
}

func (x *Index) chart(s *selection, request ChartRequest) *Chart {
	if s.lanes == nil {
		x.layOut(s)
	}
	origin := x.firstEvent()
	v := viewport{start: max(s.start, origin), end: min(s.end, x.lastEvent), first: max(request.FirstDepth, 0)}
	chart := &Chart{Start: x.sinceFirstEvent(v.start), End: x.sinceFirstEvent(max(v.start, v.end))}
	if request.End > request.Start {
		v.start, v.end = origin+float64(request.Start), origin+float64(request.End)
	}
	if request.Depths <= 0 {
		request.Depths = defaultDepths
	}
	if !(request.Width > 0) {
		request.Width = defaultWidth
	}
	v.last = v.first + min(request.Depths, maxBoxes) - 1
	v.pixel = max((v.end-v.start)/float64(request.Width), 1e-6)

	var visible []*lane
	for i := range s.lanes {
		l := &s.lanes[i]
		if chart.Depths = l.Depth + l.Depths; l.Depth <= v.last && chart.Depths > v.first {
			visible, chart.Lanes = append(visible, l), append(chart.Lanes, l.Lane)
		}
	}
	// Too many boxes are joined more coarsely. In the end each track is one box.
	for grain := v.pixel; ; grain *= 2 {
		if chart.Boxes = v.boxes(chart.Boxes[:0], visible, grain); len(chart.Boxes) <= maxBoxes || !(grain < math.MaxFloat64) {
			break
		}
	}
	for i := range chart.Boxes {
		b := &chart.Boxes[i]
		if d := x.derived[b.Thread]; b.Count == 1 && b.End-b.Start >= labelWidth*v.pixel {
			m := x.open(d, b.Index)
			b.Label = m.label(m.kind.chart)
		}
		b.Start, b.End = x.sinceFirstEvent(b.Start), x.sinceFirstEvent(b.End)
	}
	return chart
}

// boxes stops once there are more than maxBoxes.
func (v *viewport) boxes(boxes []Box, lanes []*lane, grain float64) []Box {
	for _, l := range lanes {
		for depth := max(l.Depth, v.first); depth < l.Depth+l.Depths && depth <= v.last && len(boxes) <= maxBoxes; depth++ {
			boxes = v.trackBoxes(boxes, l, depth, grain)
		}
	}
	return boxes
}

// trackBoxes joins the markers that are narrower than grain and closer than
// that. It takes time for each grain, not for each marker.
func (v *viewport) trackBoxes(boxes []Box, l *lane, depth int32, grain float64) []Box {
	d, t := l.d, &l.tracks[depth-l.Depth]
	joinable := false
	for i := sort.SearchFloat64s(t.reach, v.start); i < len(t.rows) && d.start[t.rows[i]] <= v.end && len(boxes) <= maxBoxes; {
		row := t.rows[i]
		start, end, count := d.start[row], d.end[row], 1
		narrow := !(end-start >= grain)
		if narrow {
			count = max(1, sort.SearchFloat64s(t.reach[i:], start+grain))
			end = t.reach[i+count-1]
		}
		if last := len(boxes) - 1; joinable && narrow && !(start-boxes[last].End >= grain) {
			boxes[last].End, boxes[last].Count = end, boxes[last].Count+int32(count)
		} else {
			boxes = append(boxes, Box{
				ID: ID{d.thread, row}, Start: start, End: end, Depth: depth, Category: l.Category,
				Count: int32(count), Instant: d.flags[row]&instant != 0,
			})
		}
		i, joinable = i+count, narrow
	}
	return boxes
}
