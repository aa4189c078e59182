package profile

import "slices"

// twinKey is the member of a thread that names the real thread behind it.
const twinKey = "recordedThread"

// MarkTwins says that two threads of one process are recordings of one real
// thread, such as its calls and its samples, and so cover the same time.
func MarkTwins(first, second *Thread) {
	first.Extra.SetText(twinKey, first.TID)
	second.Extra.SetText(twinKey, first.TID)
}

// Twins returns those of the given threads that have twins among them, in groups.
func (p *Profile) Twins(threads []int32) (groups [][]int32) {
	index := map[[2]string]int{}
	for _, thread := range threads {
		t := p.Threads[thread]
		if !t.Extra.Has(twinKey) {
			continue
		}
		key := [2]string{t.PID, t.Extra.Text(twinKey)}
		if _, seen := index[key]; !seen {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], thread)
	}
	return slices.DeleteFunc(groups, func(group []int32) bool { return len(group) < 2 })
}
