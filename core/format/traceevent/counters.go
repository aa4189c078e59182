package traceevent

import (
	"math"
	"strconv"

	"github.com/tracefold/tracefold/core/calls"
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// counters holds one series for each member of the args of each counter.
type counters struct {
	list []*series
	keys profile.Strings
	key  []byte
}

type series struct {
	name, category string
	thread         *thread
	times          profile.Growing[int64]
	values         profile.Growing[float64]
}

func (r *reader) addCounter(t *thread, time int64, site int32) {
	c := &r.counters
	c.key = append(append(append(c.key[:0], t.pid...), 0), r.Strings.Get(r.sites.title(site))...)
	if id := r.id(); len(id) > 0 {
		c.key = append(append(append(c.key, '['), jsonscan.Unquote(id)...), ']')
	}
	named := len(c.key)
	text, members := r.inner.Reset(r.event.Value(keyArgs), 0).Members()
	for i := range members {
		value, err := strconv.ParseFloat(string(jsonscan.Unquote(members[i].Value(text))), 64)
		if err != nil || !(math.Abs(value) < math.MaxFloat64/2) {
			continue
		}
		if c.key = c.key[:named]; string(members[i].Key(text)) != "value" {
			c.key = append(append(c.key, ' '), members[i].Key(text)...)
		}
		index := c.keys.InternBytes(c.key)
		if int(index) == len(c.list) {
			c.list = append(c.list, &series{name: string(c.key[len(t.pid)+1:]), category: r.text(keyCategory), thread: t})
		}
		// Earlier values stay, since each is stored as a change.
		if t.cover(time, time); time <= r.to {
			c.list[index].times.Add(time)
			c.list[index].values.Add(value)
		}
	}
}

// counter returns the series as the changes from one value to the next.
func (s *series) counter(clock calls.Clock, mainThread int32) *profile.Counter {
	c := &profile.Counter{Name: s.name, Category: s.category, Description: s.name, PID: s.thread.pid, MainThread: mainThread}
	c.Samples.Count = s.values.Take()
	c.Samples.Time = make([]float64, len(c.Samples.Count))
	for i, time := range s.times.Take() {
		c.Samples.Time[i] = clock.Ms(time)
	}
	c.Samples.Table().SortBy(c.Samples.Time)
	for i := len(c.Samples.Count) - 1; i > 0; i-- {
		c.Samples.Count[i] -= c.Samples.Count[i-1]
	}
	display := profile.ParseObject([]byte(`{"graphType":"line-accumulated","unit":"","color":"teal","markerSchemaLocation":null,"sortWeight":50,` +
		`"tooltipRows":[{"type":"value","source":"accumulated","format":{"unit":"number"},"label":"Value"}]}`))
	display.SetText("label", s.name)
	c.Extra.Set("display", display.JSON())
	return c
}
