// Package calls turns the entries and exits that a tracer records into weighted
// samples and a table of calls. Every traced format is read through it.
//
//	trace := calls.NewTrace(builder)
//	t := trace.Thread(thread)
//	t.Reserve(n)
//	t.Enter(frame, ticks)
//	t.Exit(ticks)
//	trace.Finish(calls.Clock{Base: first, PerMs: 1e6})
//
// Times are the tracer's own integer ticks until Finish, so the base need not
// be known before then.
package calls

import (
	"fmt"
	"math"

	"github.com/tracefold/tracefold/core/profile"
)

// Clock converts ticks to the milliseconds of a profile.
type Clock struct {
	// Base is the tick that becomes time 0.
	Base int64
	// PerMs is the number of ticks in a millisecond.
	PerMs float64
}

// Ms returns the time of a tick.
func (c Clock) Ms(ticks int64) float64 { return float64(ticks-c.Base) / c.PerMs }

// Trace builds the traced threads of one profile.
type Trace struct {
	builder *profile.Builder
	threads []*Thread
	// recent saves Enter the calls into the builder's index of stacks.
	recent [1 << recentBits]recentPair
}

const recentBits = 16

func recentPlace(prefix, frame int32) uint64 {
	return (uint64(prefix)<<32 + uint64(frame)) * profile.GoldenRatio >> (64 - recentBits)
}

// recentPair holds the two latest stacks with one hash.
type recentPair [2]recentStack

// find returns the stack plus 1, or 0.
func (p *recentPair) find(prefix, frame int32) int32 {
	if p[0].prefix == prefix && p[0].frame == frame {
		return p[0].entry
	}
	if p[1].prefix == prefix && p[1].frame == frame {
		return p[1].entry
	}
	return 0
}

type recentStack struct {
	prefix, frame int32
	entry         int32 // the stack plus 1, or 0 if the slot is free
}

// NewTrace returns a trace that adds its stacks to b.
func NewTrace(b *profile.Builder) *Trace { return &Trace{builder: b} }

// Thread returns the builder of a thread's Samples and Calls, which Finish
// replaces. Adding the thread to the profile is up to the caller.
func (tr *Trace) Thread(thread *profile.Thread) *Thread {
	t := &Thread{trace: tr, thread: thread, now: math.MinInt64, stack: profile.None}
	tr.threads = append(tr.threads, t)
	return t
}

// Finish ends the calls that are still open at their thread's latest time, and
// fills in every thread. To end them later, call Unwind first.
func (tr *Trace) Finish(clock Clock) {
	backward := 0
	for _, t := range tr.threads {
		t.finish(clock)
		backward += t.backward
	}
	tr.threads = nil
	// Viewers draw the last sample of a thread one interval wide.
	tr.builder.Meta.Interval = 0.001
	if backward > 0 {
		tr.builder.Notices = append(tr.builder.Notices, fmt.Sprintf(
			"The clock ran backwards at %d entries or exits. Each was given the time of the one before it.", backward))
	}
}

// The names that uftrace gives to time off the CPU.
const (
	Scheduled = "linux:schedule"
	Preempted = "linux:schedule (pre-empted)"
)

// OffCPUFrame returns the frame named Scheduled or Preempted. Its category is
// an idle one that holds nothing else.
func OffCPUFrame(b *profile.Builder, name string) int32 {
	frame := b.Label(name)
	frame.Category, frame.Subcategory = b.Meta.Category("Off CPU", profile.IdleColor), 0
	return b.Frame(frame)
}
