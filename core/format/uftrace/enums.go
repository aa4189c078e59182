package uftrace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/profile"
)

type enumerator struct {
	name  string
	value int64
}

// enums holds the members of each enum, largest first.
type enums map[string][]enumerator

// parse adds definitions of the form "enum name { A, B = 4 };".
func (e enums) parse(text string) {
	for definition := range strings.SplitSeq(text, "}") {
		head, body, _ := strings.Cut(definition, "{")
		_, name, ok := strings.Cut(head, "enum ")
		if !ok {
			continue
		}
		var members []enumerator
		next := int64(0)
		for member := range strings.SplitSeq(body, ",") {
			member, number, _ := strings.Cut(member, "=")
			if value, err := strconv.ParseInt(strings.TrimSpace(number), 0, 64); err == nil {
				next = value
			}
			if member = strings.TrimSpace(member); member != "" {
				members = append(members, enumerator{member, next})
				next++
			}
		}
		profile.SortStable(members, func(a, b *enumerator) int { return cmp.Compare(b.value, a.value) })
		e[strings.TrimSpace(name)] = members
	}
}

// appendEnum appends the member with this value, or else the flags it is made of.
func appendEnum(dst []byte, members []enumerator, bits uint64) []byte {
	// An enum is an int, and the rest of its register may hold anything.
	for _, value := range [...]int64{int64(bits), int64(int32(bits))} {
		if i := slices.IndexFunc(members, func(m enumerator) bool { return m.value == value }); i >= 0 {
			return append(dst, members[i].name...)
		}
	}
	rest, start := int64(bits), len(dst)
	for _, m := range members {
		if m.value > 0 && rest&m.value == m.value {
			rest &^= m.value
			dst = append(append(dst, m.name...), '|')
		}
	}
	switch {
	case len(dst) == start:
		return strconv.AppendInt(dst, rest, 10)
	case rest == 0:
		return dst[:len(dst)-1]
	}
	return appendHex(append(dst[:len(dst)-1], '+'), uint64(rest))
}
