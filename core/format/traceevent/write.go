package traceevent

import (
	"io"
	"math"
	"strconv"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
)

// writer writes a profile as trace events, one on each line.
type writer struct {
	*profile.Profile
	out *jsonwrite.Writer
	// ids holds the pid and tid members of the events that are being written.
	ids   []byte
	count int
	// labels holds the name and cat members of each frame that has been written.
	labels  [][]byte
	lineage lineage
	// err is a fault of the profile; out has those of the destination.
	err error

	scanner      jsonscan.Scanner
	stringFields map[int32][]string
	asyncs       int64
}

func write(to io.Writer, p *profile.Profile) error {
	w := &writer{
		Profile: p, out: jsonwrite.NewWriter(to), labels: make([][]byte, p.Frames.Len()),
		lineage: newLineage(&p.Stacks), stringFields: map[int32][]string{},
	}
	w.out.Raw(`{"traceEvents":[`)
	ids, taken, named := make([][]byte, len(p.Threads)), map[threadID]bool{}, map[string]bool{}
	for i, t := range p.Threads {
		id := threadID{t.PID, t.TID}
		for n := i; taken[id]; n++ {
			id.tid = t.TID + "." + strconv.Itoa(n)
		}
		taken[id], ids[i] = true, appendID(appendID(nil, "pid", id.pid), "tid", id.tid)
		if w.ids = ids[i]; t.ProcessName != "" && !named[t.PID] {
			named[t.PID] = true
			w.name("process_name", t.ProcessName)
		}
		w.name("thread_name", t.Name)
		w.thread(t)
	}
	for _, c := range p.Counters {
		w.ids = ids[c.MainThread]
		w.counter(c)
	}
	w.out.Raw("\n" + `],"displayTimeUnit":"ns"`)
	if p.Meta.StartTime != 0 {
		w.out.Key("beginningOfTime").Float(math.Round(p.Meta.StartTime * 1000))
	}
	if w.out.Raw("}\n"); w.err != nil {
		return w.err
	}
	return w.out.Flush()
}

// appendID writes an id as a number where it is one, as most readers expect.
func appendID(dst []byte, key, id string) []byte {
	dst = append(dst, `,"`+key+`":`...)
	if n, err := strconv.ParseInt(id, 10, 54); err == nil && strconv.FormatInt(n, 10) == id {
		return append(dst, id...)
	}
	return jsonwrite.AppendString(dst, id)
}

// nanos converts a time or a length. Its whole part is scaled as an integer, so
// that a large one stays exact.
func (w *writer) nanos(value, perUnit float64) int64 {
	if !(math.Abs(value*perUnit) <= maxSpan*1000) {
		if w.err == nil {
			w.err = fault.New(fault.Limit, "a time or weight of %v is beyond the 60 years that trace events can hold", value)
		}
		return 0
	}
	whole := math.Floor(value)
	return int64(whole)*int64(perUnit) + int64((value-whole)*perUnit+0.5)
}

// event starts an event. The caller adds its name and the closing brace.
func (w *writer) event(phase byte, nanos int64) {
	w.out.Spill()
	buf := w.out.Buf
	if w.count++; w.count > 1 {
		buf = append(buf, ',')
	}
	if buf = append(buf, "\n"+`{"ts":`...); nanos < 0 {
		buf, nanos = append(buf, '-'), -nanos
	}
	buf = jsonwrite.AppendInt(buf, nanos/1000)
	if part := nanos % 1000; part != 0 {
		buf = append(buf, '.', byte('0'+part/100), byte('0'+part/10%10), byte('0'+part%10))
	}
	w.out.Buf = append(append(append(buf, `,"ph":"`...), phase, '"'), w.ids...)
}

func (w *writer) metadata(name string, args profile.Object) {
	w.event('M', 0)
	w.out.Key("name").String(name).Key("args").Raw(string(args.JSON())).Raw("}")
}

func (w *writer) name(event, name string) {
	var args profile.Object
	args.SetText("name", name)
	w.metadata(event, args)
}

func (w *writer) counter(c *profile.Counter) {
	// Most counters are amounts that the changes add up to; the others are rates.
	graph := profile.ParseObject(c.Extra.Get("display")).Text("graphType")
	accumulates := graph == "line-accumulated" || (graph == "" && c.Category == "Memory")
	var value float64
	for i, time := range c.Samples.Time {
		if !accumulates {
			value = 0
		}
		if change := c.Samples.Count[i]; !math.IsNaN(change) {
			value += change
		}
		w.event('C', w.nanos(time, 1e6))
		w.out.Key("name").String(c.Name).Key("cat").String(c.Category).Raw(`,"args":{"value":`).Float(value).Raw("}}")
	}
}
