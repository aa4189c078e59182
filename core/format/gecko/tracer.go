package gecko

import (
	"math"

	"github.com/tracefold/tracefold/core/calls"
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// addTracerThreads adds a traced thread for each that has JS tracer events.
func (r *reader) addTracerThreads(p *process) error {
	names := profile.ParseList(p.members.Get("jsTracerDictionary"))
	for _, t := range p.threads {
		if !t.members.Has("jsTracerEvents") || t.dropped || names == nil {
			continue
		}
		traced := profile.ParseThread(t.Object())
		traced.Name = "JS Tracer of " + t.Name
		if t.IsMain && t.ProcessName != "" {
			traced.Name = "JS Tracer of " + t.ProcessName
		}
		traced.Extra.SetBool("isJsTracer", true)
		if err := r.trace(traced, profile.ParseObject(t.members.Get("jsTracerEvents")), names, p.shift); err != nil {
			return err
		}
		r.Threads = append(r.Threads, traced)
	}
	return nil
}

// trace nests events, which come in the order of their starts and count µs.
// Their times are imprecise, so an event ends no later than its caller.
func (r *reader) trace(into *profile.Thread, table profile.Object, names [][]byte, shift float64) error {
	read := func(key string) []float64 { return jsonscan.FromBytes(table.Get(key)).Floats(nil) }
	starts, durations, lines, columns := read("timestamps"), read("durations"), read("line"), read("column")
	scripts := r.scriptsByPlace()
	trace := calls.NewTrace(r.Builder)
	t := trace.Thread(into)
	var ends []int64
	leave := func(until int64) {
		for ; len(ends) > 0 && ends[len(ends)-1] <= until; ends = ends[:len(ends)-1] {
			t.Exit(ends[len(ends)-1])
		}
	}
	for i, event := range read("events") {
		name, _ := jsonscan.Index(event)
		if name < 0 || int(name) >= len(names) || math.IsNaN(cellAt(starts, i)) {
			return fault.New(fault.Malformed, "thread %q: jsTracerEvents row %d has no valid event or timestamp", into.Name, i)
		}
		start := int64(math.Round(starts[i]*1e3 + shift*1e6))
		end := start
		if duration := cellAt(durations, i); duration > 0 {
			end += int64(math.Round(duration * 1e3))
		}
		if leave(start); len(ends) > 0 {
			end = min(end, ends[len(ends)-1])
		}
		line, _ := jsonscan.Index(cellAt(lines, i))
		column, _ := jsonscan.Index(cellAt(columns, i))
		t.Enter(r.tracerFrame(scripts, place{r.Strings.InternBytes(jsonscan.Unquote(names[name])), line, column}), start)
		ends = append(ends, end)
	}
	leave(math.MaxInt64)
	trace.Finish(calls.Clock{PerMs: 1e6})
	return nil
}

// place is a file name, or the name of an event that is not a script.
type place struct{ name, line, column int32 }

// scriptsByPlace returns the sampled JS functions, which have the names that
// the tracer's events lack.
func (r *reader) scriptsByPlace() map[place]int32 {
	scripts := map[place]int32{}
	for fn, source := range r.Funcs.Source {
		if source != profile.None {
			scripts[place{r.Sources.Filename[source], r.Funcs.Line[fn], r.Funcs.Column[fn]}] = int32(fn)
		}
	}
	return scripts
}

func (r *reader) tracerFrame(scripts map[place]int32, at place) int32 {
	fn, sampled := scripts[at]
	if !sampled {
		label := profile.FuncNamed(at.name)
		label.RelevantForJS = true
		fn = r.Func(label)
	}
	frame := profile.FrameOf(fn)
	frame.Category, frame.Subcategory, frame.Line, frame.Column = r.Meta.DefaultCategory(), 0, at.line, at.column
	return r.Frame(frame)
}
