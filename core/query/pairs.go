package query

import (
	"strings"
	"unicode"

	"github.com/tracefold/tracefold/core/profile"
)

func threadRoles(p *profile.Profile) []ThreadRole {
	roles := make([]ThreadRole, len(p.Threads))
	for i, t := range p.Threads {
		process := t.ProcessType + "\n" + withoutIDs(t.ProcessName, t) + "\n" + t.Extra.Text("eTLD+1")
		roles[i] = ThreadRole{Name: t.Name, TID: t.TID, Title: withoutIDs(t.Name, t), Process: process, IsMain: t.IsMain}
	}
	return roles
}

// withoutIDs blanks the numbers in a name that are the thread's own ids.
func withoutIDs(name string, t *profile.Thread) string {
	var plain strings.Builder
	for name != "" {
		rest := strings.TrimLeftFunc(name, unicode.IsDigit)
		if number := name[:len(name)-len(rest)]; number == "" {
			plain.WriteByte(name[0])
			rest = name[1:]
		} else if number != t.TID && number != t.PID {
			plain.WriteString(number)
		}
		name = rest
	}
	return plain.String()
}

// likenesses go from the strictest to the loosest. Each gives what two threads
// must share, or "" if it does not apply.
var likenesses = []func(ThreadRole) string{
	func(t ThreadRole) string { return when(t.IsMain, "main") + "\n" + t.Process + "\n" + t.Name },
	func(t ThreadRole) string { return when(t.IsMain, "main") + "\n" + t.Process + "\n" + t.Title },
	func(t ThreadRole) string { return when(t.IsMain, "main") + "\n" + t.processType() + "\n" + t.Title },
	// A program may have been renamed, and its threads are often named after it.
	func(t ThreadRole) string { return when(t.IsMain, "main\n"+t.processType()) },
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func (t ThreadRole) processType() string {
	kind, _, _ := strings.Cut(t.Process, "\n")
	return kind
}

// pairThreads matches threads by name and role, and equals in their order. It
// returns the pairs of which either thread is chosen.
func pairThreads(first, second []ThreadRole, chosenFirst, chosenSecond []int32) (pairs []Pair) {
	partner, taken := make([]int32, len(first)), make([]bool, len(second))
	for i := range partner {
		partner[i] = none
	}
	for _, likeness := range likenesses {
		waiting := map[string][]int32{}
		for j, t := range second {
			if key := likeness(t); key != "" && !taken[j] {
				waiting[key] = append(waiting[key], int32(j))
			}
		}
		for i, t := range first {
			if key := likeness(t); partner[i] == none && len(waiting[key]) > 0 {
				partner[i], waiting[key] = waiting[key][0], waiting[key][1:]
				taken[partner[i]] = true
			}
		}
	}
	inFirst, inSecond := marks(chosenFirst, len(first)), marks(chosenSecond, len(second))
	for i, j := range partner {
		if inFirst[i] || (j != none && inSecond[j]) {
			pairs = append(pairs, Pair{first[i].Name, [2]int32{int32(i), j}})
		}
	}
	for _, j := range chosenSecond {
		if !taken[j] {
			pairs = append(pairs, Pair{second[j].Name, [2]int32{none, j}})
		}
	}
	return pairs
}

func marks(indexes []int32, length int) []bool {
	marked := make([]bool, length)
	for _, i := range indexes {
		marked[i] = true
	}
	return marked
}
