package gecko

import (
	"bytes"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// maxNesting limits how deep processes may lie in other processes.
const maxNesting = 16

// process is the root profile or one of its children.
type process struct {
	meta profile.Object
	// shift moves the process's times onto the root's clock.
	shift    float64
	nesting  int
	threads  []*thread
	counters []*profile.Counter
	children []*process
	// unexplained holds the payload types that had no schema when they were met.
	unexplained []int32
	// members holds the small ones, such as libs and pages.
	members profile.Object
}

// all returns the process and its descendants, parents first.
func (p *process) all() []*process {
	found := []*process{p}
	for _, child := range p.children {
		found = append(found, child.all()...)
	}
	return found
}

// shifted returns a time of this process on the root's clock.
func (p *process) shifted(ms float64) float64 {
	if p.shift == 0 {
		return ms
	}
	return profile.RoundTime(ms + p.shift)
}

// shiftSamples is shifted for the times of samples, which are rounded in the root too.
func (p *process) shiftSamples(times []float64) {
	for i, time := range times {
		times[i] = profile.RoundTime(time + p.shift)
	}
}

func (r *reader) readProcess(s *jsonscan.Scanner, p *process) {
	var earlyThreads *jsonscan.Scanner
	for s.Object(); s.NextKey(); {
		switch key := string(s.Key); {
		case s.Null():
		case key == "meta" && p.meta == nil:
			s.Stop(r.enter(p, profile.ReadObject(s)))
		case key == "threads" && p.meta == nil:
			earlyThreads = s.Capture()
		case key == "threads":
			r.readThreads(s, p)
		case key == "counters":
			for s.Array(); s.More(); {
				p.counters = append(p.counters, r.readCounter(s))
			}
		case key == "processes":
			for s.Array(); s.More(); {
				r.readChild(s, p)
			}
		default:
			p.members = append(p.members, readMember(s, key))
		}
	}
	if p.meta == nil {
		s.Fail("a child process has no meta")
	} else if earlyThreads != nil {
		r.readThreads(earlyThreads, p)
		s.Stop(earlyThreads.Err())
	}
}

func readMember(s *jsonscan.Scanner, key string) profile.Member {
	value := bytes.Clone(s.Raw())
	if value == nil {
		value = []byte("null")
	}
	return profile.Member{Key: key, Value: value}
}

func (r *reader) readChild(s *jsonscan.Scanner, parent *process) {
	if parent.nesting == maxNesting {
		s.Stop(fault.At(fault.Limit, s.Offset(), "processes are nested deeper than the limit of %d levels", maxNesting))
		return
	}
	child := &process{nesting: parent.nesting + 1}
	parent.children = append(parent.children, child)
	r.readProcess(s, child)
}

// enter takes in the meta of a child process.
func (r *reader) enter(p *process, meta profile.Object) error {
	p.meta = meta
	p.shift = profile.RoundTime(meta.FloatOr("startTime", r.Meta.StartTime) - r.Meta.StartTime)
	return r.addSchemas(meta)
}

func (r *reader) readThreads(s *jsonscan.Scanner, p *process) {
	r.markers.enter(p)
	for s.Array(); s.More(); {
		if s.Peek() == '"' {
			r.readQuotedChild(s, p)
			r.markers.enter(p)
		} else {
			p.threads = append(p.threads, r.readThread(s, p))
		}
	}
}

func (r *reader) readCounter(s *jsonscan.Scanner) *profile.Counter {
	c := new(profile.Counter)
	for s.Object(); s.NextKey(); {
		switch string(s.Key) {
		case "name":
			c.Name = s.Text()
		case "category":
			c.Category = s.Text()
		case "description":
			c.Description = s.Text()
		case "samples":
			r.readCounterSamples(s, c)
		case "sample_groups":
			r.readSampleGroups(s, c)
		default:
			s.Skip()
		}
	}
	return c
}

func (r *reader) readCounterSamples(s *jsonscan.Scanner, c *profile.Counter) {
	r.tables.read(s, floats("time", &c.Samples.Time), floats("count", &c.Samples.Count), floats("number", &c.Samples.Number))
}
