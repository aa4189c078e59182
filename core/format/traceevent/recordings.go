package traceevent

import (
	"bytes"
	"cmp"
	"fmt"
	"math"

	v8 "github.com/tracefold/tracefold/core/format/v8"
	"github.com/tracefold/tracefold/core/profile"
)

// piece is an event that holds a part of one of V8's CPU profiles.
type piece struct {
	kind pieceKind
	// key names the profile. Its chunks come from a thread of the profiler's own.
	key    threadID
	thread *thread
	time   int64
	args   []byte
	offset int64
}

type pieceKind uint8

const (
	opensProfile pieceKind = iota
	chunkOfProfile
	wholeProfile
)

// addRecording keeps an event of V8's profiler, and reports whether it is one.
func (r *reader) addRecording(t *thread, time int64, site int32) bool {
	args := r.event.Value(keyArgs)
	p := piece{thread: t, time: time, offset: r.s.Offset() - int64(r.event.Size())}
	switch name := r.Strings.Get(r.sites.list[site].name); {
	case name == "Profile" && bytes.Contains(args, []byte(`"startTime"`)):
		p.kind = opensProfile
	case name == "ProfileChunk" && !r.hasArgs():
		return true
	case name == "ProfileChunk":
		p.kind = chunkOfProfile
	case name == "CpuProfile" && bytes.Contains(args, []byte(`"cpuProfile"`)):
		p.kind = wholeProfile
	default:
		return false
	}
	p.key, p.args = threadID{t.pid, textOf(r.id())}, bytes.Clone(args)
	r.sampling.pieces = append(r.sampling.pieces, p)
	return true
}

// recording is one of V8's CPU profiles.
type recording struct {
	*v8.Recording
	thread *thread
	opened bool
}

// joinPieces reads the pieces in time order. A chunk belongs to the latest
// profile of its key, or else to the first.
func (r *reader) joinPieces() (list []*recording, err error) {
	profile.SortStable(r.sampling.pieces, func(a, b *piece) int { return cmp.Compare(a.time, b.time) })
	latest := map[threadID]*recording{}
	for _, p := range r.sampling.pieces {
		rec := latest[p.key]
		if rec == nil || p.kind == wholeProfile || (p.kind == opensProfile && rec.opened) {
			rec = &recording{Recording: v8.NewRecording(r.sampling.frames), thread: p.thread}
			rec.Start, list = r.micros(p.time), append(list, rec)
		}
		if p.kind != wholeProfile {
			latest[p.key] = rec
		}
		if p.kind == opensProfile {
			rec.thread, rec.opened = p.thread, true
		}
		start := rec.Start
		if rec.Read(r.inner.Reset(p.args, p.offset)); r.inner.Err() != nil {
			return nil, fmt.Errorf("in the args of a V8 profile event: %w", r.inner.Err())
		}
		// A chunk that was made from a whole profile has a start on another clock.
		if p.kind == chunkOfProfile {
			rec.Start = start
		}
	}
	r.sampling.pieces = nil
	return list, nil
}

// micros returns a time as the file would write it.
func (r *reader) micros(time int64) float64 { return float64(r.origin) + float64(time)/1000 }

// addRecordings gives each thread its samples from V8, in microseconds.
func (r *reader) addRecordings() error {
	list, err := r.joinPieces()
	for _, rec := range list {
		samples, flaw := rec.Samples()
		if flaw != nil {
			r.Notices = append(r.Notices, fmt.Sprintf("A JavaScript profile of thread %s lacks parts: %v.", rec.thread.tid, flaw))
		}
		if samples.Len() == 0 {
			continue
		}
		first, last := samples.Time[0]-r.micros(0), samples.Time[samples.Len()-1]-r.micros(0)
		if first < -maxSpan || last > maxSpan {
			r.Notices = append(r.Notices, "Left out a JavaScript profile whose times are far from those of the trace.")
			continue
		}
		t := rec.thread
		t.cover(int64(math.Round(first*1000)), int64(math.Round(last*1000)))
		t.js.Time, t.js.Stack = append(t.js.Time, samples.Time...), append(t.js.Stack, samples.Stack...)
		t.js.Weight, t.js.WeightType = append(t.js.Weight, samples.Weight...), profile.WeightTime
	}
	for _, t := range r.threads.list {
		// Two profilers may watch a thread at once, and its time counts only once.
		if t.js.Len() > 0 {
			t.js.Table("").SortBy(t.js.Time)
		}
		for i := 1; i < t.js.Len(); i++ {
			t.js.Weight[i-1] = min(t.js.Weight[i-1], t.js.Time[i]-t.js.Time[i-1])
		}
	}
	return err
}
