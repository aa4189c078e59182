package query

import (
	"math"
	"slices"
	"sort"

	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/transform"
)

// maxColumns is more than any screen has.
const maxColumns = 16384

// Summary describes the profile and each of its threads.
func (s *Session) Summary() *Summary {
	start, end := s.span()
	all, _, _ := s.findThreads(new(Selection))
	unit, _ := s.splitByUnit(&choice{threads: all, table: s.firstTable(all)})
	return &Summary{Start: start, Duration: profile.RoundTime(end - start), Unit: unit, Busiest: s.busiest(all), Threads: slices.Clone(s.threads())}
}

func (s *Session) busiest(threads []int32) int32 {
	if len(threads) == 0 {
		return none
	}
	best := threads[0]
	for _, thread := range threads[1:] {
		a, b := &s.threads()[thread], &s.threads()[best]
		if a.Busy > b.Busy || (a.Busy == b.Busy && a.Samples+a.Markers > b.Samples+b.Markers) {
			best = thread
		}
	}
	return best
}

func (s *Session) describeThreads() []ThreadActivity {
	threads := make([]ThreadActivity, len(s.p.Threads))
	for i, t := range s.p.Threads {
		m := s.meter(int32(i))
		a := ThreadActivity{
			Thread: int32(i), Name: t.Name, TID: t.TID, PID: t.PID, ProcessName: t.ProcessName, IsMain: t.IsMain,
			Unit: s.unitOf(m.samples), Tables: tablesOf(t), Markers: t.Markers.Len(), Calls: t.Calls.Len(),
			Samples: t.Samples.Len() + t.JSAllocations.Len() + t.NativeAllocations.Len(),
		}
		transform.Always().Pieces(m.samples, false, func(piece transform.Piece) {
			weight, busy := m.sum(piece.From, piece.To)
			a.Weight, a.Busy = a.Weight+weight, a.Busy+busy
		})
		a.Weight, a.Busy = rounding(a.Unit)(a.Weight), profile.RoundTime(a.Busy)
		threads[i] = a
	}
	return threads
}

// A meter says how much work a thread's samples stand for.
type meter struct {
	samples  *profile.Samples
	category []int32 // by stack
	idle     []bool  // by category
	// A sample lasts fixed+perWeight*weight ms.
	fixed, perWeight float64
	// cpuPerMs is the CPU use of a thread that never waits, or 0 if unknown.
	cpuPerMs float64
}

func (s *Session) meter(thread int32) *meter {
	table := s.firstTable([]int32{thread})
	samples := samplesOf(s.p.Threads[thread], table, math.Inf(1))
	m := &meter{samples: samples, category: s.source().Category, idle: idleCategories(s.p)}
	switch s.unitOf(samples) {
	case unitMs, profile.Ticks:
		m.perWeight = 1
	case profile.WeightSamples:
		m.perWeight = s.p.Meta.Interval
	default:
		m.fixed = s.p.Meta.Interval
	}
	if len(samples.CPUDelta) > 0 {
		m.cpuPerMs = s.cpuPerMs()
	}
	return m
}

func (s *Session) findCPUPerMs() (most float64) {
	switch s.p.Meta.CPUUnit() {
	case "µs":
		return 1e3
	case "ns":
		return 1e6
	}
	// Cycles have no fixed rate, so the busiest moment stands for full use.
	for _, t := range s.p.Threads {
		for i := 1; i < len(t.Samples.CPUDelta); i++ {
			elapsed := max(t.Samples.Time[i]-t.Samples.Time[i-1], s.p.Meta.Interval)
			if rate := t.Samples.CPUDelta[i] / elapsed; rate > most {
				most = rate
			}
		}
	}
	return most
}

// use returns the part of its time before sample i that the thread ran.
func (m *meter) use(i int) float64 {
	if i > 0 {
		if use := m.samples.CPUDelta[i] / ((m.samples.Time[i] - m.samples.Time[i-1]) * m.cpuPerMs); use < 1 {
			return max(use, 0)
		}
	}
	return 1
}

//go:noinline
func (m *meter) sum(from, to int) (weight, busy float64) {
	for i, stack := range m.samples.Stack[from:to] {
		if stack == none {
			continue
		}
		own := m.samples.WeightAt(from + i)
		if weight += own; m.idle[m.category[stack]] {
			continue
		}
		length := m.fixed + m.perWeight*math.Abs(own)
		if m.cpuPerMs > 0 {
			length *= m.use(from + i)
		}
		busy += length
	}
	return weight, busy
}

func (s *Session) activity(request *ActivityRequest) ([]ThreadActivity, error) {
	threads := slices.Clone(s.threads())
	if len(request.Threads) > 0 {
		threads = threads[:0]
		for _, thread := range request.Threads {
			if err := s.checkThread(thread); err != nil {
				return nil, err
			}
			threads = append(threads, s.threads()[thread])
		}
	}
	origin, end := s.span()
	v := (&Viewport{Start: request.Start, End: request.End}).within(0, end-origin)
	if !(request.Width >= 1) || v.End <= v.Start {
		return threads, nil
	}
	columns := int(min(request.Width, maxColumns))
	for i := range threads {
		g := graphs{meter: s.meter(threads[i].Thread), start: origin + v.Start, perMs: float64(columns) / (v.End - v.Start), columns: columns}
		threads[i].Graphs = g.draw(origin + v.End)
	}
	return threads, nil
}

// graphs spreads work over columns.
type graphs struct {
	*meter
	start, perMs float64
	columns      int
	levels       [][]float64 // by category and column
}

func (g *graphs) draw(end float64) (out []Graph) {
	if g.samples.Len() == 0 {
		return nil
	}
	g.levels = make([][]float64, len(g.idle))
	before := max(sort.SearchFloat64s(g.samples.Time, g.start)-1, 0)
	transform.Times{{Start: g.samples.Time[before], End: end}}.Pieces(g.samples, false, func(piece transform.Piece) { g.add(piece.From, piece.To) })

	totals := make([]float64, g.columns)
	for _, levels := range g.levels {
		for column, level := range levels {
			totals[column] += level
		}
	}
	// Rounding the tops of the layers, not their heights, keeps the sum in range.
	tops, drawn := make([]float64, g.columns), make([]uint8, g.columns)
	for category, levels := range g.levels {
		if levels == nil {
			continue
		}
		graph := Graph{int32(category), make([]byte, g.columns)}
		for column, level := range levels {
			tops[column] += level / max(totals[column], 1)
			top := uint8(min(math.Round(tops[column]*255), 255))
			graph.Levels[column], drawn[column] = top-drawn[column], top
		}
		out = append(out, graph)
	}
	return out
}

//go:noinline
func (g *graphs) add(from, to int) {
	times, width := g.samples.Time, float64(g.columns)
	for i := from; i < to; i++ {
		stack := g.samples.Stack[i]
		if stack == none || g.idle[g.category[stack]] {
			continue
		}
		length, use := g.fixed+g.perWeight*math.Abs(g.samples.WeightAt(i)), 1.0
		// A sampler's jitter is no pause.
		if g.perWeight != 1 || len(g.samples.Weight) == 0 {
			if i+1 < len(times) && times[i+1]-times[i] < (1+maxLate)*length {
				length = times[i+1] - times[i]
			}
		}
		if g.cpuPerMs > 0 {
			use = g.use(i)
		}
		left := (times[i] - g.start) * g.perMs
		right := left + length*g.perMs
		if left < 0 {
			left = 0
		}
		if right > width {
			right = width
		}
		if !(left < right) {
			continue
		}
		levels := g.levels[g.category[stack]]
		if levels == nil {
			levels = make([]float64, g.columns)
			g.levels[g.category[stack]] = levels
		}
		column := int(left)
		for ; float64(column+1) < right; column++ {
			levels[column] += (float64(column+1) - left) * use
			left = float64(column + 1)
		}
		levels[column] += (right - left) * use
	}
}
