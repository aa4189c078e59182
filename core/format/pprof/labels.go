package pprof

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/format/protobuf"
	"github.com/tracefold/tracefold/core/profile"
)

// unlabelled names the thread of the samples that have no labels.
const unlabelled = "main"

// These limits keep a label such as a request's id from making a thread of each
// sample. docs/formats.md states them.
const (
	maxLabelSets = 1000
	maxLabelKeys = 16
)

// aliases holds the keys by which profilers name the thread of a sample.
var aliases = map[string]string{
	threadLabel: threadLabel, "thread name": threadLabel, "thread_name": threadLabel, "thread.name": threadLabel,
	tidLabel: tidLabel, "thread id": tidLabel, "thread_id": tidLabel, "thread.id": tidLabel,
	pidLabel: pidLabel, "process_id": pidLabel, "process.pid": pidLabel,
}

type labelSet map[string]string

func (r *reader) labelSet(index int32) labelSet {
	set := labelSet{}
	for m := protobuf.Parse(r.labelSets.Bytes(index)); m.Next(); {
		var l label
		if m.Numbers(l[:]); m.Err != nil && r.err == nil {
			r.err = m.Err
		}
		key, text := r.text(l[labelKey]), r.text(l[labelText])
		if l[labelText] == 0 {
			// Heap profiles label each sample with the size of its objects.
			if key == "bytes" || key == "request" || key == "alignment" {
				continue
			}
			text = strings.TrimSpace(strconv.FormatInt(int64(l[labelNumber]), 10) + " " + r.text(l[labelUnit]))
		}
		if key = cmp.Or(aliases[key], key); set[key] != "" {
			text = set[key] + "," + text
		}
		set[key] = text
	}
	return set
}

// describe returns the labels with these keys as "key=value key=value".
func (set labelSet) describe(keys []string) string {
	var pairs []string
	for _, key := range keys {
		if text, ok := set[key]; ok {
			pairs = append(pairs, key+"="+text)
		}
	}
	return strings.Join(pairs, " ")
}

// usefulKeys returns the keys that tell threads apart, other than a thread's
// own. Those with the fewest values come first, as long as the limits allow.
func (r *reader) usefulKeys(sets []labelSet) []string {
	values := map[string]map[string]bool{}
	for _, set := range sets {
		for key, text := range set {
			if aliases[key] != "" {
				continue
			} else if values[key] == nil {
				values[key] = map[string]bool{}
			}
			values[key][text] = true
		}
	}
	keys := slices.Sorted(maps.Keys(values))
	profile.SortStable(keys, func(a, b *string) int { return len(values[*a]) - len(values[*b]) })
	useful := 0
	for ; useful < min(len(keys), maxLabelKeys); useful++ {
		distinct := map[string]bool{}
		for _, set := range sets {
			distinct[set.describe(keys[:useful+1])] = true
		}
		if len(distinct) > maxLabelSets {
			break
		}
	}
	if left := keys[useful:]; len(left) > 0 {
		r.Notices = append(r.Notices, fmt.Sprintf("All samples count, but these labels would make too many threads and were left out: %.200s.", strings.Join(left, ", ")))
	}
	return slices.Sorted(slices.Values(keys[:useful]))
}

// threadsOfLabels returns the threads, and the index of the one for each label set.
func (r *reader) threadsOfLabels() (threadOf []int32, threads []*profile.Thread) {
	sets, tids := make([]labelSet, r.labelSets.Len()), map[string]bool{}
	for i := range sets {
		sets[i] = r.labelSet(int32(i))
		tids[sets[i][tidLabel]] = false
	}
	keys, known, unused := r.usefulKeys(sets), map[[3]string]int32{}, 0
	for _, set := range sets {
		name := strings.TrimSpace(set[threadLabel] + " " + set.describe(keys))
		identity := [3]string{name, set[pidLabel], set[tidLabel]}
		index, ok := known[identity]
		if !ok {
			// No two threads may have one id.
			tid := set[tidLabel]
			for taken := tid == "" || tids[tid]; taken; unused++ {
				tid = strconv.Itoa(unused)
				_, taken = tids[tid]
			}
			tids[tid] = true
			index, threads = int32(len(threads)), append(threads, profile.NewThread(cmp.Or(name, set[tidLabel], unlabelled), cmp.Or(set[pidLabel], "0"), tid))
			known[identity] = index
		}
		threadOf = append(threadOf, index)
	}
	return threadOf, threads
}
