package traceevent

import (
	"github.com/tracefold/tracefold/core/calls"
	"github.com/tracefold/tracefold/core/profile"
)

// byTime is the depth of a call that only its times place in the tree.
const byTime = -1

// pairer joins the B and E events of a sorted log into calls, in place. It
// gives each its depth among the pairs, since times alone cannot place a call
// of no length.
//
// An E ends the innermost open call of its name, or with no name the innermost
// of all. Calls that it passes over end with it, as after a longjmp, unless an
// E of their own still comes. An E that names no open call ends none.
type pairer struct {
	*reader
	t *thread
	// written counts the calls, which take the place of the rows read so far.
	written int
	open    []openCall
	// opened counts the open calls of each name, by its string index plus 1.
	opened []int32
	// passed has the calls that ended without an E, by name.
	passed map[int32][]openCall
	// anonymous is set if the names of the E events mean nothing.
	anonymous bool
}

type openCall struct{ row, name, args int32 }

func (p *pairer) pair(t *thread) {
	p.t, p.written, p.passed = t, 0, map[int32][]openCall{}
	t.calls.sort()
	t.depths = make([]int32, 0, t.calls.n-t.edges/2)
	p.anonymous = !t.matched && p.namesNeverMatch()
	for i := 0; i < t.calls.n; i += batch {
		p.pairRows(i, min(i+batch, t.calls.n))
	}
	for p.tally.unended += len(p.open); len(p.open) > 0; {
		p.close(p.pop(), t.last, profile.None)
	}
	t.calls.truncate(p.written)
}

// namesNeverMatch tells a producer that gives its ends names of their own, as
// the format allows: it has an E for each B, and each has a name that has not begun.
func (p *pairer) namesNeverMatch() bool {
	begun, balance := map[int32]bool{}, 0
	for i, left := 0, p.t.edges; left > 0; i++ {
		switch r := p.t.calls.at(i); r.end {
		case opening:
			begun[p.sites.list[r.site].name] = true
			balance, left = balance+1, left-1
		case closing:
			name := p.sites.list[r.site].name
			if balance, left = balance-1, left-1; balance < 0 || name == profile.None || begun[name] || p.Strings.Get(name) == calls.Scheduled {
				return false
			}
		}
	}
	return balance == 0
}

func (p *pairer) pairRows(from, to int) {
	t := p.t
	for i := from; i < to; i++ {
		r, depth := *t.calls.at(i), int32(byTime)
		switch r.end {
		case closing:
			name := p.sites.list[r.site].name
			if top := len(p.open) - 1; top >= 0 && (p.open[top].name == name || name == profile.None || p.anonymous) {
				p.close(p.pop(), r.start, r.payload)
			} else {
				p.closeOuter(name, r)
			}
			continue
		case opening:
			name := p.sites.list[r.site].name
			depth, p.open = int32(len(p.open)), append(p.open, openCall{int32(p.written), name, r.payload})
			p.opened[name+1]++
		case unfinished:
			r.end = t.last
			p.tally.unended++
		}
		*t.calls.at(p.written) = r
		t.depths = append(t.depths, depth)
		p.written++
	}
}

func (p *pairer) pop() openCall {
	call := p.open[len(p.open)-1]
	p.open = p.open[:len(p.open)-1]
	p.opened[call.name+1]--
	return call
}

func (p *pairer) close(call openCall, time int64, args int32) {
	r := p.t.calls.at(int(call.row))
	if r.end = max(time, r.start); call.args != profile.None || args != profile.None {
		r.payload = p.payloads.ofHeld(call.args, args)
	}
}

// closeOuter handles an E that does not name the innermost call.
func (p *pairer) closeOuter(name int32, end row) {
	if p.opened[name+1] > 0 {
		for {
			call := p.pop()
			if call.name == name {
				p.close(call, end.start, end.payload)
				return
			}
			p.close(call, end.start, profile.None)
			p.passed[call.name] = append(p.passed[call.name], call)
		}
	}
	switch passed := p.passed[name]; {
	case p.Strings.Get(name) == calls.Scheduled:
		p.tally.preempted++
	case len(passed) == 0:
		p.tally.unbegun++
	default:
		call := passed[len(passed)-1]
		p.passed[name] = passed[:len(passed)-1]
		if p.t.calls.at(int(call.row)).end < end.start {
			p.t.depths[call.row] = byTime
		}
		p.close(call, end.start, end.payload)
	}
}
