package main

import "slices"

// A unit is one segment, or a loop of units that starts with that segment.
// Within a list of units all jumps go forward, or to the start of a loop that
// they are in.
type unit struct {
	segment int
	loop    []*unit
	parent  *unit
	// entries holds each pc by which the loop is entered elsewhere than at its start.
	entries []int
}

// arrange orders the segments that can run.
func (f *function) arrange() []*unit {
	live := map[int]bool{}
	var visit func(segment int)
	visit = func(segment int) {
		if !live[segment] {
			live[segment] = true
			for _, next := range f.successors(segment) {
				visit(next)
			}
		}
	}
	visit(0)
	for _, pc := range f.resumable {
		visit(f.segmentAt(pc))
	}
	var segments []int
	for segment := range f.segments {
		if live[segment] {
			segments = append(segments, segment)
		}
	}
	return f.order(segments, -1)
}

func (f *function) successors(segment int) (targets []int) {
	for _, s := range f.segments[segment] {
		if s.kind != plain {
			targets = append(targets, s.target)
		}
	}
	return targets
}

// order arranges ascending segments, without regard to jumps to the header.
// Where it has a choice, it keeps the order that the compiler chose.
func (f *function) order(segments []int, header int) (units []*unit) {
	edges := map[int][]int{}
	for _, segment := range segments {
		edges[segment] = slices.DeleteFunc(f.successors(segment), func(next int) bool {
			_, inside := slices.BinarySearch(segments, next)
			return !inside || next == header
		})
	}
	groupOf := cycles(segments, edges)
	members, waiting, entered := map[int][]int{}, map[int]int{}, map[int]bool{0: true}
	for _, segment := range segments {
		members[groupOf[segment]] = append(members[groupOf[segment]], segment)
		for _, next := range edges[segment] {
			if groupOf[next] != groupOf[segment] {
				waiting[groupOf[next]]++
				entered[next] = true
			}
		}
	}
	ready := slices.DeleteFunc(slices.Clone(segments), func(s int) bool { return groupOf[s] != s || waiting[s] > 0 })
	for len(ready) > 0 {
		group := slices.Min(ready)
		ready = slices.DeleteFunc(ready, func(g int) bool { return g == group })
		inside := members[group]
		u := &unit{segment: inside[max(slices.IndexFunc(inside, func(s int) bool { return entered[s] }), 0)]}
		if len(inside) > 1 || slices.Contains(edges[group], group) {
			u.loop = f.order(inside, u.segment)
		}
		units = append(units, u)
		for _, segment := range inside {
			for _, next := range edges[segment] {
				if other := groupOf[next]; other != group {
					if waiting[other]--; waiting[other] == 0 {
						ready = append(ready, other)
					}
				}
			}
		}
	}
	return units
}

// cycles finds the strongly connected components by Tarjan's method, and
// returns for each segment the lowest one in its component.
func cycles(segments []int, edges map[int][]int) map[int]int {
	groupOf, number := map[int]int{}, map[int]int{}
	var path []int
	var visit func(segment int) int
	visit = func(segment int) int {
		number[segment] = len(number) + 1
		lowest, start := number[segment], len(path)
		path = append(path, segment)
		for _, next := range edges[segment] {
			if number[next] == 0 {
				lowest = min(lowest, visit(next))
			} else if _, done := groupOf[next]; !done {
				lowest = min(lowest, number[next])
			}
		}
		if lowest == number[segment] {
			group := slices.Min(path[start:])
			for _, member := range path[start:] {
				groupOf[member] = group
			}
			path = path[:start]
		}
		return lowest
	}
	for _, segment := range segments {
		if number[segment] == 0 {
			visit(segment)
		}
	}
	return groupOf
}
