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

// stackTemplate spares parsing some 300 bytes for each cause. Firefox starts
// such payloads with the same text but for two numbers:
//
//	{"stack":{...,"samples":{"schema":{...},"data":[[STACK,TIME]]},...}
type stackTemplate struct {
	head, tail, tid []byte
	scanner         jsonscan.Scanner
	cells           [maxColumns]float64
}

// match returns the cause of the next payload and how many of its bytes hold
// it, or 0 if the payload does not start as the template does.
func (t *stackTemplate) match(s *jsonscan.Scanner) (c cause, length int) {
	none := cause{stack: profile.None}
	text := s.Buffered()
	// The third byte tells {"stack" from {"type", as most other payloads start.
	if len(t.head) == 0 || len(text) < len(t.head) || text[2] != t.head[2] || !hasPrefix(text, t.head) {
		return none, 0
	}
	stackEnd := numberEnd(text, len(t.head))
	if stackEnd == len(text) || text[stackEnd] != ',' {
		return none, 0
	}
	timeEnd := numberEnd(text, stackEnd+1)
	stack, _ := jsonscan.Index(s.Number(text[len(t.head):stackEnd]))
	time := s.Number(text[stackEnd+1 : timeEnd])
	if stack < 0 || math.IsNaN(time) || !hasPrefix(text[timeEnd:], t.tail) {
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

// learn parses the value of "stack", and reports whether it holds samples.
// If it is the first member, the payload up to its end becomes the template.
func (t *stackTemplate) learn(value, payload []byte, first bool, c *cause) bool {
	if value[0] != '{' {
		return false
	}
	var tid []byte
	var known schema
	var cells []float64
	var start, end int
	s := t.scanner.Reset(value, int64(len(payload)-len(value)))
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
	if first && payload[0] == '{' && known.position("stack") == 0 && known.position("time") == 1 {
		t.head, t.tail, t.tid = append(t.head[:0], payload[:start+1]...), append(t.tail[:0], payload[end-1:]...), tid
	}
	return true
}
