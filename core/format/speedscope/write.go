package speedscope

import (
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/sampled"
	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
)

type writer struct {
	*profile.Profile
	w      *jsonwrite.Writer
	depths []int32
	// frames holds the index plus 1 of each function among funcs, the shared frames.
	frames, funcs []int32
	path          []int32
}

// Write writes one profile for each thread: an evented one if the thread was
// traced, and else a sampled one in the order of time.
func Write(out io.Writer, p *profile.Profile) error {
	e := &writer{Profile: p, w: jsonwrite.NewWriter(out), depths: sampled.Depths(&p.Stacks), frames: make([]int32, p.Funcs.Len())}
	tracks := sampled.Tracks(p)
	busiest, err := e.check(tracks)
	if err != nil {
		return err
	}
	if tracks == nil { // speedscope needs one profile
		t := profile.NewThread("empty", "0", "0")
		tracks = append(tracks, sampled.Track{Thread: t, Samples: &t.Samples})
	}
	origin, _ := p.Span()
	w := e.w.Raw("{").Key("$schema").String(schema).Key("exporter").String("tracefold").Key("name").String(cmp.Or(p.Meta.Product, "profile"))
	w.Key("activeProfileIndex").Int(int64(busiest)).Key("profiles").Raw("[")
	for _, track := range tracks {
		w.Element().Raw("{").Key("name").String(nameOf(track.Thread, len(tracks))).Key("unit").String(unitOf(p, track))
		if track.WeightType == profile.WeightTime && p.Meta.InTicks() {
			w.Key("weightUnit").String(profile.Ticks) // the format's own list of units is closed
		}
		if isTraced(track) {
			e.evented(track, origin)
		} else {
			e.sampled(track)
		}
		w.Raw("}")
	}
	w.Raw("]").Key("shared").Raw(`{"frames":[`)
	for _, fn := range e.funcs {
		e.sharedFrame(fn)
	}
	return w.Raw("]}}\n").Flush()
}

// check refuses what speedscope cannot show, and returns the heaviest track.
func (e *writer) check(tracks []sampled.Track) (busiest int, err error) {
	frames, most := int64(0), 0.0
	for t, track := range tracks {
		sum := 0.0
		for i, stack := range track.Stack {
			if stack == profile.None {
				continue
			}
			if track.WeightAt(i) < 0 {
				return 0, fault.New(fault.Unsupported, "thread %q has negative weights, which speedscope refuses; choose the pprof or firefox format", track.Thread.Name)
			}
			if sum += track.WeightAt(i); !isTraced(track) && (i == 0 || track.Stack[i-1] != stack) {
				frames += int64(e.depths[stack])
			}
		}
		if sum > most && track.WeightType == tracks[busiest].WeightType {
			busiest, most = t, sum
		}
	}
	return busiest, sampled.CheckSpelledOut(frames)
}

func isTraced(track sampled.Track) bool {
	return track.Thread.Calls.Len() > 0 && track.WeightType == profile.WeightTime
}

func nameOf(t *profile.Thread, threads int) string {
	if threads == 1 {
		return t.Name
	}
	return t.Name + " (" + t.TID + ")"
}

func unitOf(p *profile.Profile, track sampled.Track) string {
	switch {
	case track.WeightType == profile.WeightTime && !p.Meta.InTicks():
		return "milliseconds"
	case track.WeightType == profile.WeightBytes:
		return "bytes"
	}
	return "none"
}

// frameOf returns the shared frame of a stack's leaf.
func (e *writer) frameOf(stack int32) int64 {
	fn := e.Frames.Func[e.Stacks.Frame[stack]]
	if e.frames[fn] == 0 {
		e.funcs = append(e.funcs, fn)
		e.frames[fn] = int32(len(e.funcs))
	}
	return int64(e.frames[fn] - 1)
}

func (e *writer) sharedFrame(fn int32) {
	w := e.w.Element().Raw("{").Key("name").String(e.FuncName(fn))
	if file := cmp.Or(e.FileName(fn), e.ResourceName(fn)); file != "" {
		w.Key("file").String(file)
	}
	if line := e.Funcs.Line[fn]; line != profile.None {
		w.Key("line").Int(int64(line))
	}
	if column := e.Funcs.Column[fn]; column != profile.None {
		w.Key("col").Int(int64(column))
	}
	w.Raw("}")
}

// sampled joins the samples that follow each other with one stack.
func (e *writer) sampled(track sampled.Track) {
	var weights []float64
	w, sum := e.w.Key("type").String("sampled").Key("samples").Raw("["), 0.0
	for i, stack := range track.Stack {
		if stack == profile.None || w.Err() != nil {
			continue
		}
		if i == 0 || track.Stack[i-1] != stack {
			weights = profile.Push(weights, 0)
			e.spellOut(stack)
		}
		weights[len(weights)-1] += track.WeightAt(i)
		sum += track.WeightAt(i)
	}
	w.Raw("]").Key("weights").Raw("[")
	for _, weight := range weights {
		w.Element().Float(weight)
	}
	w.Raw("]").Key("startValue").Int(0).Key("endValue").Float(sum)
}

func (e *writer) spellOut(stack int32) {
	for e.path = e.path[:0]; stack != profile.None; stack = e.Stacks.Prefix[stack] {
		e.path = append(e.path, stack)
	}
	w := e.w.Element().Raw("[")
	for _, stack := range slices.Backward(e.path) {
		w.Buf = append(jsonwrite.AppendInt(w.Buf, e.frameOf(stack)), ',')
	}
	w.Buf[len(w.Buf)-1] = ']'
}

// timeline writes the events that lead from one stack to the next.
type timeline struct {
	*writer
	origin, now float64
	stack       int32
}

// evented takes the time in each stack from the samples. The calls only add the
// edges that take no time: a call of no length, or one right after its like.
func (e *writer) evented(track sampled.Track, origin float64) {
	t, calls := &timeline{writer: e, origin: origin, stack: profile.None}, &track.Thread.Calls
	e.w.Key("type").String("evented").Key("events").Raw("[")
	call := 0
	for i := 0; i < track.Len() && e.w.Err() == nil; i++ {
		start, end, next := track.Time[i], track.Time[i]+track.WeightAt(i), math.Inf(1)
		if i+1 < track.Len() {
			next = track.Time[i+1]
		}
		// Sums of weights and times differ in their last bits.
		const slack = 1e-7
		adjoins := end > next-slack
		for at := start; ; at = calls.Start[call] {
			for ; call < calls.Len() && calls.Start[call] <= at; call++ {
				if stack := calls.Stack[call]; stack != profile.None && calls.Start[call] == at {
					t.moveTo(e.Stacks.Prefix[stack], at)
					t.moveTo(stack, at)
				}
			}
			if t.moveTo(track.Stack[i], at); call == calls.Len() || calls.Start[call] >= min(end, next)-slack {
				break
			}
		}
		if !adjoins {
			t.moveTo(profile.None, end)
		}
	}
	e.w.Raw("]").Key("startValue").Int(0).Key("endValue").Float(t.now)
}

func (t *timeline) depth(stack int32) int32 {
	if stack == profile.None {
		return 0
	}
	return t.depths[stack]
}

func (t *timeline) moveTo(target int32, at float64) {
	t.now, t.path = max(t.now, profile.RoundTime(at-t.origin)), t.path[:0]
	for to := target; t.stack != to; {
		if t.depth(t.stack) >= t.depth(to) {
			t.event(`{"type":"C","frame":`, t.stack)
			t.stack = t.Stacks.Prefix[t.stack]
		} else {
			t.path, to = append(t.path, to), t.Stacks.Prefix[to]
		}
	}
	for _, stack := range slices.Backward(t.path) {
		t.event(`{"type":"O","frame":`, stack)
	}
	t.stack = target
}

func (t *timeline) event(start string, stack int32) {
	t.w.Element().Raw(start).Int(t.frameOf(stack)).Raw(`,"at":`).Float(t.now).Raw("}")
}
