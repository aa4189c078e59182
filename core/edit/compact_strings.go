package edit

import (
	"slices"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
)

// stringRef is the place of a string index in a payload.
type stringRef struct {
	payload, start, end int32
	// index is None if the number names no string.
	index int32
}

// compactStrings drops the strings that nothing refers to, from a profile that
// has its own threads and no unused rows.
func compactStrings(p *profile.Profile, reintern bool) {
	refs := stringRefs(p)
	if !reintern && !slices.Contains(usedStrings(p, refs), false) {
		return
	}
	r := newRenumbering(p.Strings, new(profile.Strings))
	r.profile(p)
	p.Strings = r.to
	if len(refs) == 0 {
		return
	}
	p.Payloads = p.Payloads.Pick(profile.Identity(p.Payloads.Len()))
	var text []byte
	for len(refs) > 0 {
		payload := refs[0].payload
		text, refs = r.appendPayload(text[:0], p.Payloads.Bytes(payload), refs)
		p.Payloads.Replace(payload, text)
	}
}

// appendPayload renumbers the payload of the first refs, and returns the others.
func (r *renumbering) appendPayload(dst, old []byte, refs []stringRef) ([]byte, []stringRef) {
	var done int32
	for payload := refs[0].payload; len(refs) > 0 && refs[0].payload == payload; refs = refs[1:] {
		ref := refs[0]
		if dst, done = append(dst, old[done:ref.start]...), ref.end; ref.index == profile.None {
			dst = append(dst, "null"...)
		} else {
			dst = jsonwrite.AppendInt(dst, int64(r.text(ref.index)))
		}
	}
	return append(dst, old[done:]...), refs
}

// stringRefs returns the string indexes in all payloads, in order.
func stringRefs(p *profile.Profile) []stringRef {
	var refs profile.Growing[stringRef]
	var scanner jsonscan.Scanner
	keysOf := perType(p.Strings, p.Meta.StringFields)
	add := func(payload int32, keys []string) {
		text, members := scanner.Reset(p.Payloads.Bytes(payload), 0).Members()
		for i := range members {
			m := &members[i]
			if first := text[m.ValueStart]; first != '"' && first <= '9' && slices.Contains(keys, string(m.Key(text))) {
				refs.Add(stringRef{payload, m.ValueStart, m.End, indexBelow(scanner.Number(m.Value(text)), p.Strings.Len())})
			}
		}
	}
	for payload, payloadType := range payloadTypes(p) {
		if keys := keysOf(payloadType); keys != nil {
			add(int32(payload), keys)
		}
	}
	return refs.Take()
}

func usedStrings(p *profile.Profile, refs []stringRef) []bool {
	used := make([]bool, p.Strings.Len())
	use := func(index int32) {
		if index != profile.None {
			used[index] = true
		}
	}
	for _, ref := range refs {
		use(ref.index)
	}
	tables := p.SharedTables()
	for _, t := range p.Threads {
		tables = append(tables, t.Tables()...)
		for _, event := range numbers(profile.ParseObject(t.Extra.Get("jsTracer")).Get("events")) {
			use(indexBelow(event, len(used)))
		}
	}
	for _, table := range tables {
		for _, c := range table.Columns {
			if c.Ref == profile.StringRef {
				markCells(used, *c.Ints, nil)
			}
		}
	}
	return used
}
