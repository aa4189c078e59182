package traceevent

import (
	"encoding/binary"
	"slices"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// asyncs holds the starts and ends of async events. Viewers pair markers by
// name alone, so these are paired here, by their ids and across threads.
type asyncs struct {
	// The payload of an edge indexes details, or is None for an end that is paired.
	edges   log
	details []asyncEdge
	keys    profile.Strings
	key     []byte
}

type asyncEdge struct {
	key, thread int32
	// These are held by payloads. The args of a start include its id.
	args, endArgs int32
	// outer is the edge that was the innermost open start of its key before it.
	outer int32
}

func (r *reader) addAsync(t *thread, time int64, site int32, starts bool) {
	if r.threads.surveying {
		return
	}
	a := &r.asyncs
	id, local := r.scopedID()
	a.key = append(binary.LittleEndian.AppendUint32(a.key[:0], uint32(site)), jsonscan.Unquote(id)...)
	if a.key = append(append(a.key, 0), r.event.Value(keyScope)...); local {
		a.key = append(append(a.key, 0), t.pid...)
	}
	edge, end := asyncEdge{key: a.keys.InternBytes(a.key), thread: t.index, args: profile.None, endArgs: profile.None}, int64(closing)
	if starts {
		edge.args, end = r.payloads.hold(r.payloads.withID(id, r.event.Value(keyArgs))), opening
	} else if r.hasArgs() {
		edge.args = r.payloads.hold(r.event.Value(keyArgs))
	}
	a.edges.add(row{time, end, site, int32(len(a.details))})
	a.details = profile.Push(a.details, edge)
}

// pairAsyncs adds each async event as a marker to the thread that started it.
func (r *reader) pairAsyncs() {
	a := &r.asyncs
	a.edges.sort()
	innermost := slices.Repeat([]int32{profile.None}, a.keys.Len())
	for i := range a.edges.n {
		edge := a.edges.at(i)
		detail := &a.details[edge.payload]
		if edge.end == opening {
			detail.outer, innermost[detail.key] = innermost[detail.key], int32(i)
		} else if link := r.startOf(detail, &innermost[detail.key]); *link != profile.None {
			start := a.edges.at(int(*link))
			started := &a.details[start.payload]
			start.end, started.endArgs, *link = max(start.start, edge.start), detail.args, started.outer
			edge.payload = profile.None
		}
	}
	for i := range a.edges.n {
		if edge := a.edges.at(i); edge.payload != profile.None {
			r.addAsyncMarker(*edge)
		}
	}
	*a = asyncs{}
}

// startOf returns the link to the start that an end closes. Ids are meant to be
// global, but processes count them alike, so a start in the same process wins.
func (r *reader) startOf(end *asyncEdge, innermost *int32) *int32 {
	const longestSearch = 64
	a, link := &r.asyncs, innermost
	for tries := 0; *link != profile.None && tries < longestSearch; tries++ {
		start := &a.details[a.edges.at(int(*link)).payload]
		if start.thread == end.thread || r.threads.list[start.thread].pid == r.threads.list[end.thread].pid {
			return link
		}
		link = &start.outer
	}
	return innermost
}

func (r *reader) addAsyncMarker(mark row) {
	detail := r.asyncs.details[mark.payload]
	first := mark.start
	if mark.end == closing {
		first = min(first, r.from)
	}
	if t := r.threads.list[detail.thread]; r.keeps(t, first, mark.end) {
		mark.payload = r.payloads.ofHeld(detail.args, detail.endArgs)
		t.marks.add(mark)
	}
}
