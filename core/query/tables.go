package query

import (
	"slices"
	"sort"

	"github.com/tracefold/tracefold/core/profile"
)

// tables is in the order in which one is chosen by default.
var tables = []string{TableSamples, TableJSAllocations, TableAllocations, TableDeallocations, TableRetained}

const unitMs = "ms"

// rowsOf returns the samples that a table is taken from.
func rowsOf(t *profile.Thread, table string) *profile.Samples {
	return t.SampleTables()[min(slices.Index(tables, table), 2)]
}

func tablesOf(t *profile.Thread) []string {
	return slices.DeleteFunc(slices.Clone(tables), func(table string) bool {
		rows := rowsOf(t, table)
		return rows.Len() == 0 || (table == TableRetained && len(rows.MemoryAddress) == 0)
	})
}

func (s *Session) firstTable(threads []int32) string {
	for _, table := range tables {
		if slices.ContainsFunc(threads, func(i int32) bool { return rowsOf(s.p.Threads[i], table).Len() > 0 }) {
			return table
		}
	}
	return TableSamples
}

func (s *Session) unitOf(samples *profile.Samples) string {
	switch samples.WeightType {
	case profile.WeightTime:
		if s.p.Meta.InTicks() {
			return profile.Ticks
		}
		return unitMs
	case "":
		return profile.WeightSamples
	}
	return samples.WeightType
}

// samplesOf returns a table of a thread. The native ones share their rows, and
// differ in which have a stack. What is freed from end on counts as retained.
func samplesOf(t *profile.Thread, table string, end float64) *profile.Samples {
	rows := rowsOf(t, table)
	if rows != &t.NativeAllocations {
		return rows
	}
	part := *rows
	part.Stack, part.Weight = slices.Repeat([]int32{none}, rows.Len()), make([]float64, rows.Len())
	live := map[float64]int{}
	for i := range sort.SearchFloat64s(rows.Time, end) {
		weight := rows.WeightAt(i)
		if (weight < 0) == (table == TableDeallocations) {
			part.Stack[i], part.Weight[i] = rows.Stack[i], max(weight, -weight)
		}
		if table != TableRetained || len(rows.MemoryAddress) == 0 {
			continue
		}
		if address := rows.MemoryAddress[i]; weight >= 0 {
			live[address] = i
		} else if freed, found := live[address]; found {
			part.Stack[freed] = none
			delete(live, address)
		}
	}
	return &part
}

// splitByUnit keeps in c the threads that have the unit of its busiest, since
// unlike weights must not be added up, and returns the others.
func (s *Session) splitByUnit(c *choice) (unit string, leftOut []int32) {
	unitAt := func(thread int32) string { return s.unitOf(rowsOf(s.p.Threads[thread], c.table)) }
	filled := slices.DeleteFunc(slices.Clone(c.threads), func(i int32) bool { return rowsOf(s.p.Threads[i], c.table).Len() == 0 })
	if len(filled) == 0 && len(c.threads) > 0 {
		return unitAt(c.threads[0]), nil
	} else if len(filled) == 0 {
		return s.unitOf(rowsOf(profile.NewThread("", "", ""), c.table)), nil
	}
	unit = unitAt(filled[0])
	differs := func(thread int32) bool {
		return rowsOf(s.p.Threads[thread], c.table).Len() > 0 && unitAt(thread) != unit
	}
	if !slices.ContainsFunc(filled, differs) {
		return unit, nil
	}
	unit = unitAt(s.busiest(filled))
	leftOut = slices.DeleteFunc(filled, func(thread int32) bool { return !differs(thread) })
	c.threads = slices.DeleteFunc(slices.Clone(c.threads), differs)
	return unit, leftOut
}
