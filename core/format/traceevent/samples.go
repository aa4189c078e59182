package traceevent

import (
	"slices"
	"strconv"

	"github.com/tracefold/tracefold/core/calls"
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/v8"
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// sampling holds what the samples of a trace refer to.
type sampling struct {
	frames *v8.Frames
	pieces []piece

	// ids numbers the ids of stackFrames, and nodes has a row for each.
	ids   profile.Strings
	nodes []stackNode
}

type stackNode struct {
	name, category string
	parent, stack  int32
	defined        bool
	visiting       bool
}

// sample is one element of the samples array.
type sample struct {
	time   int64
	node   int32
	weight float64
}

func (s *sampling) node(id []byte) int32 {
	index := s.ids.InternBytes(id)
	if int(index) == len(s.nodes) {
		s.nodes = profile.Push(s.nodes, stackNode{parent: profile.None, stack: profile.None})
	}
	return index
}

func (s *sampling) readStackFrames(in *jsonscan.Scanner) {
	for in.Object(); in.NextKey(); {
		index := s.node(in.Key)
		node := stackNode{parent: profile.None, stack: profile.None, defined: true}
		text, members := in.Members()
		for i := range members {
			switch value := textOf(members[i].Value(text)); string(members[i].Key(text)) {
			case "name":
				node.name = value
			case "category":
				node.category = value
			case "parent":
				if value != "" {
					node.parent = s.node([]byte(value))
				}
			}
		}
		s.nodes[index] = node
	}
}

func (r *reader) addSample() {
	if r.event.Len(keyStack) == 0 {
		return
	}
	time, ok := r.time()
	if !ok {
		return
	}
	t, weight := r.threads.of(r.event), 1.0
	if text := r.text(keyWeight); text != "" {
		var err error
		if weight, err = strconv.ParseFloat(text, 64); err != nil {
			r.fail(fault.Malformed, "the weight of a sample is %.40s, which is no number", text)
		}
	}
	if t.cover(time, time); !t.dropped {
		t.samples.Add(sample{time, r.sampling.node(jsonscan.Unquote(r.event.Value(keyStack))), weight})
	}
}

// stackOf returns the stack of one of the stackFrames.
func (r *reader) stackOf(index int32) (int32, error) {
	nodes := r.sampling.nodes
	var path []*stackNode
	for ; index != profile.None && nodes[index].stack == profile.None; index = nodes[index].parent {
		if node := &nodes[index]; !node.defined {
			return 0, fault.New(fault.Malformed, "stackFrames has no frame %q", r.sampling.ids.Get(index))
		} else if node.visiting {
			return 0, fault.New(fault.Malformed, "frame %q of stackFrames is its own ancestor", r.sampling.ids.Get(index))
		}
		path, nodes[index].visiting = append(path, &nodes[index]), true
	}
	stack := int32(profile.None)
	if index != profile.None {
		stack = nodes[index].stack
	}
	for _, node := range slices.Backward(path) {
		stack = r.Stack(stack, r.sites.frame(r.sites.add(r.sites.intern(node.name), categoryOf(&r.Meta, node.category))))
		node.stack = stack
	}
	return stack, nil
}

// samplesOf returns a thread's part of the samples array.
func (r *reader) samplesOf(t *thread, clock calls.Clock, weight string) (out profile.Samples, err error) {
	n := t.samples.Len()
	out = profile.Samples{Time: make([]float64, n), Stack: make([]int32, n), Weight: make([]float64, n), WeightType: profile.WeightSamples}
	for i, s := range t.samples.Take() {
		out.Time[i], out.Weight[i] = clock.Ms(s.time), s.weight
		if out.Stack[i], err = r.stackOf(s.node); err != nil {
			return out, err
		}
	}
	out.Table("").SortBy(out.Time)
	if weight == v8.ByTime {
		out.Weight, out.WeightType = v8.Durations(out.Time, 1), profile.WeightTime
		for i, duration := range out.Weight {
			out.Weight[i] = profile.RoundTime(duration)
		}
	}
	return out, nil
}
