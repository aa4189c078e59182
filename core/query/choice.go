package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/transform"
)

// A choice is a Selection that has been checked against a profile.
type choice struct {
	threads []int32
	table   string
	// steps change stacks, and filters choose samples by markers.
	steps, filters []transform.Step
	span           transform.Span
	hideIdle       bool
	filtered       *filtered
}

func (s *Session) choose(sel *Selection) (*choice, error) {
	steps, err := parseSteps(sel.Transforms)
	if err == nil && len(steps) > 0 {
		steps, err = transform.SkipMissing(steps, s.source().Missing(steps))
	}
	if err != nil {
		return nil, err
	}
	threads, unknown, err := s.findThreads(sel)
	if err != nil {
		return nil, err
	}
	if len(unknown) > 0 {
		return nil, unknownThread(unknown[0], threadWords(s.p))
	}
	return s.chooseIn(sel, threads, steps)
}

// chooseIn takes the threads and steps as they are, and the rest from sel.
func (s *Session) chooseIn(sel *Selection, threads []int32, steps []transform.Step) (*choice, error) {
	c := &choice{threads: threads, table: sel.Table, span: transform.Always()[0], hideIdle: sel.HideIdle}
	for _, step := range steps {
		if step.Kind == transform.KindMarker {
			c.filters = append(c.filters, step)
		} else {
			c.steps = append(c.steps, step)
		}
	}
	if len(sel.Range) > 0 {
		if len(sel.Range) != 2 || !(sel.Range[0] <= sel.Range[1]) {
			return nil, fault.New(fault.Usage, "a range is a start and an end that is not before it, in ms; got %v", sel.Range)
		}
		start, _ := s.span()
		c.span = transform.Span{Start: absolute(start, sel.Range[0]), End: absolute(start, sel.Range[1])}
	}
	if c.table == "" {
		c.table = s.firstTable(threads)
	} else if !slices.Contains(tables, c.table) {
		return nil, fault.New(fault.Usage, "no table is named %q; the choices are %s", c.table, strings.Join(tables, ", "))
	}
	var err error
	c.filtered, err = s.filter(c)
	return c, err
}

// absolute rounds a bound as the profile's times are rounded, so that it can
// fall exactly on an event.
func absolute(start float64, offset Number) float64 {
	if profile.RoundTime(start) != start {
		return start + float64(offset)
	}
	return profile.RoundTime(start + float64(offset))
}

func parseSteps(steps []transform.Step) (parsed []transform.Step, err error) {
	parsed = make([]transform.Step, len(steps))
	for i, step := range steps {
		if parsed[i], err = step.Parse(); err != nil {
			return nil, err
		}
	}
	return parsed, nil
}

func (sel *Selection) allThreads() bool { return len(sel.Threads)+len(sel.ThreadIndexes) == 0 }

// findThreads returns the selected threads, and the words that select none.
func (s *Session) findThreads(sel *Selection) (threads []int32, unknown []string, err error) {
	chosen := make([]bool, len(s.p.Threads))
	for _, index := range sel.ThreadIndexes {
		if err := s.checkThread(index); err != nil {
			return nil, nil, err
		}
		chosen[index] = true
	}
	for _, word := range sel.Threads {
		found := false
		for i, t := range s.p.Threads {
			if t.TID == word || t.Name == word {
				chosen[i], found = true, true
			}
		}
		if !found {
			unknown = append(unknown, word)
		}
	}
	for i := range chosen {
		if chosen[i] || sel.allThreads() {
			threads = append(threads, int32(i))
		}
	}
	return threads, unknown, nil
}

func (s *Session) checkThread(index int32) error {
	if index < 0 || int(index) >= len(s.p.Threads) {
		return fault.New(fault.NotFound, "no thread has the index %d; there are %d", index, len(s.p.Threads))
	}
	return nil
}

func threadWords(p *profile.Profile) (words []string) {
	for _, t := range p.Threads {
		words = append(words, t.Name, t.TID)
	}
	return words
}

func unknownThread(word string, known []string) error {
	return fault.Unknown(fault.NotFound, "thread", word, slices.Values(known))
}

// times returns the times in which a thread's samples count.
func (c *choice) times(thread int32) transform.Times {
	return c.filtered.times[thread].Intersect(transform.Times{c.span})
}

// The keys of the caches. Each covers all that its value depends on.

func (c *choice) baseKey() string { return fmt.Sprint(c.threads, c.table, "\n") }

func (c *choice) weightsKey() string {
	return fmt.Sprint(c.baseKey(), c.span, c.hideIdle, len(c.filters), "\n") + stepsKey(c.filters...)
}

func (c *choice) key() string { return c.weightsKey() + stepsKey(c.steps...) }

func stepsKey(steps ...transform.Step) string {
	var key []byte
	for _, step := range steps {
		key, _ = step.MarshalMsg(key) // appending to memory cannot fail
	}
	return string(key)
}
