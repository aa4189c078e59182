package gecko

import (
	"bytes"
	"math"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
)

// cause is the first sample of a payload's "stack", which is written as a
// whole thread. With no stack there is no cause.
type cause struct {
	stack int32
	time  float64
	tid   []byte
}

// parse reads a cause that is in its processed form already, but for its clock
// and the table that its stack is in. It reports whether value is one.
func (c *cause) parse(value []byte) bool {
	if value[0] != '{' {
		return false
	}
	ready := profile.ParseObject(value)
	stack, _ := jsonscan.Index(ready.Float("stack"))
	if stack >= 0 {
		*c = cause{stack, ready.Float("time"), ready.Get("tid")}
	}
	return stack >= 0
}

// closePayload ends a payload with its cause, if it has one.
func (c *cause) closePayload(out []byte, p *process) []byte {
	if c.stack == profile.None {
		return append(out, '}')
	}
	if len(out) > 1 {
		out = append(out, ',')
	}
	out = append(out, `"cause":{`...)
	if c.tid != nil {
		out = append(append(append(out, `"tid":`...), c.tid...), ',')
	}
	out = jsonwrite.AppendFloat(append(out, `"time":`...), p.shifted(c.time))
	return append(out, ","+profile.CauseEnd...)
}

// stackTemplate spares parsing some 300 bytes for each cause. Firefox writes
// the stacks of one thread with the same text but for two numbers:
//
//	{...,"samples":{"schema":{...},"data":[[STACK,TIME]]},...}
type stackTemplate struct{ head, tail, tid []byte }

// stackTemplates holds one for each of the threads that lately caused a marker.
type stackTemplates struct {
	// recent has the last one that matched first.
	recent  [8]stackTemplate
	scanner jsonscan.Scanner
	cells   [maxColumns]float64
}

// stackFirst starts most payloads that have a stack.
const stackFirst = `{"stack":`

func startsWithStack(payload []byte) bool {
	return len(payload) > len(stackFirst) && payload[2] == 's' && hasPrefix(payload, []byte(stackFirst))
}

// match returns the cause that text starts with and its length, or 0 if no
// template fits. The text must lie in the buffer of s.
func (t *stackTemplates) match(s *jsonscan.Scanner, text []byte) (c cause, length int) {
	for i := range t.recent {
		if c, length = t.recent[i].match(s, text); length > 0 {
			if i > 0 {
				t.recent[0], t.recent[i] = t.recent[i], t.recent[0]
			}
			break
		}
	}
	return c, length
}

func (t *stackTemplate) match(s *jsonscan.Scanner, text []byte) (c cause, length int) {
	none := cause{stack: profile.None}
	if len(t.head) == 0 || !hasPrefix(text, t.head) {
		return none, 0
	}
	stackEnd := numberEnd(text, len(t.head))
	stack, _ := jsonscan.Index(s.Number(text[len(t.head):stackEnd]))
	if stack < 0 {
		if stackEnd = len(t.head) + len("null"); !hasPrefix(text[len(t.head):], []byte("null")) {
			return none, 0
		}
	}
	if stackEnd == len(text) || text[stackEnd] != ',' {
		return none, 0
	}
	timeEnd := numberEnd(text, stackEnd+1)
	time := s.Number(text[stackEnd+1 : timeEnd])
	if math.IsNaN(time) || !hasPrefix(text[timeEnd:], t.tail) {
		return none, 0
	}
	return cause{stack, time, t.tid}, timeEnd + len(t.tail)
}

func hasPrefix(text, prefix []byte) bool {
	return len(text) >= len(prefix) && profile.SameText(profile.AsString(text[:len(prefix)]), profile.AsString(prefix))
}

func numberEnd(text []byte, i int) int {
	for i < len(text) && (text[i]-'0' < 10 || text[i] == '.') {
		i++
	}
	return i
}

// read takes the value of "stack", which from has just checked, and reports
// whether it holds samples. One that fits no template becomes a template.
func (t *stackTemplates) read(from *jsonscan.Scanner, value []byte, c *cause) bool {
	if value[0] != '{' {
		return false
	}
	if found, length := t.match(from, value); length > 0 {
		*c = found
		return true
	}
	var tid []byte
	var known schema
	var cells []float64
	var start, end int
	s := t.scanner.Reset(value, 0)
	for s.Object(); s.NextKey(); {
		switch string(s.Key) {
		case "tid":
			tid = bytes.Clone(s.Raw())
		case "samples":
			readTable(s, func(s *jsonscan.Scanner, found schema) {
				for s.Array(); s.More(); {
					if cells != nil {
						s.Skip()
						continue
					}
					s.Peek()
					known, start, cells = found, int(s.Offset()), t.cells[:]
					s.Rows(cells, maxColumns, found.bit("stack")|found.bit("time"))
					end = int(s.Offset())
				}
			})
		default:
			s.Skip()
		}
	}
	if cells == nil || s.Err() != nil {
		return false
	}
	stack, _ := jsonscan.Index(cellAt(cells, known.position("stack")))
	*c = cause{stack, cellAt(cells, known.position("time")), tid}
	if known.position("stack") == 0 && known.position("time") == 1 {
		oldest := t.recent[len(t.recent)-1]
		copy(t.recent[1:], t.recent[:])
		t.recent[0] = stackTemplate{append(oldest.head[:0], value[:start+1]...), append(oldest.tail[:0], value[end-1:]...), tid}
	}
	return true
}
