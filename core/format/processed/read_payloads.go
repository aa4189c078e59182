package processed

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// payloadReader holds the buffers that reading payloads reuses.
type payloadReader struct {
	// The columns so far. Few markers have causes, so those are kept by row.
	payload, kind []int32
	causes        [][2]int32

	flat         [256]jsonscan.Flat
	types        [256]knownType
	whole, inner jsonscan.Scanner
	text         []byte
}

// knownType is a payload type of up to 16 bytes, as its length and two words.
type knownType struct {
	head, tail uint64
	length     int32
	index      int32
}

// payloadColumn reads the data of markers into Payload, Type and Cause.
func (r *reader) payloadColumn(s *jsonscan.Scanner, m *profile.Markers) {
	pr := &r.payloads
	pr.payload, pr.kind, pr.causes = pr.payload[:0], pr.kind[:0], pr.causes[:0]
	store := r.Payloads.Store
	read := func(s *jsonscan.Scanner) {
		for s.Array(); s.More(); {
			r.flatPayloads(s, store)
			r.anyPayload(s)
		}
	}
	if r.atPlaceholder(s) {
		// A slab of payloads becomes their storage as it is.
		slab := r.slabs.placeholder(s)
		text := r.slabs.text(s, slab)
		adopted, inner := r.Payloads.Adopt(text), jsonscan.InPlace(text, slab.start)
		store = func(run []byte) profile.TextSpan {
			end := uint32(inner.Offset() - slab.start)
			return profile.TextSpan{Chunk: adopted.Chunk, Start: end - uint32(len(run)), End: end}
		}
		read(inner)
		s.Stop(inner.End())
	} else if !s.Null() {
		read(s)
	}
	m.Payload, m.Type = slices.Clone(pr.payload), slices.Clone(pr.kind)
	m.Cause = slices.Repeat([]int32{profile.None}, len(m.Payload))
	for _, cause := range pr.causes {
		m.Cause[cause[0]] = cause[1]
	}
}

// flatPayloads reads a run of the payloads that can be stored as they are.
func (r *reader) flatPayloads(s *jsonscan.Scanner, store func([]byte) profile.TextSpan) {
	pr := &r.payloads
	text, n := s.FlatObjects(pr.flat[:])
	if n == 0 {
		return
	}
	row := len(pr.payload)
	pr.payload, pr.kind = profile.Grow(pr.payload, n)[:row+n], profile.Grow(pr.kind, n)[:row+n]
	r.Payloads.AddParts(store(text), pr.flat[:n], pr.payload[row:])
	kinds := pr.kind[row:]
	for i := range kinds {
		flat := &pr.flat[i]
		length := flat.TypeEnd - flat.TypeStart
		if length == 0 {
			kinds[i] = profile.None
			continue
		}
		// Both words lie within the payload, since the key comes before the type.
		head, tail := wordBefore(text, flat.TypeStart+min(length, 8)), wordBefore(text, flat.TypeEnd)
		known := &pr.types[(head+3*tail)*profile.GoldenRatio>>56]
		if known.head != head || known.tail != tail || known.length != length || length > 16 {
			*known = knownType{head, tail, length, r.names.InternBytes(text[flat.TypeStart:flat.TypeEnd])}
		}
		kinds[i] = known.index
	}
}

func wordBefore(text []byte, end int32) uint64 { return *(*uint64)(unsafe.Pointer(&text[end-8])) }

func (r *reader) anyPayload(s *jsonscan.Scanner) {
	pr := &r.payloads
	payload, kind, cause := int32(profile.None), int32(profile.None), int32(profile.None)
	if s.Peek() == '{' {
		payload, kind, cause = r.payload(s)
	} else if !s.Null() {
		s.Skip()
		s.Fail("markers.data[%d] is neither an object nor null", len(pr.payload))
	}
	if cause != profile.None {
		pr.causes = profile.Push(pr.causes, [2]int32{int32(len(pr.payload)), cause})
	}
	pr.payload, pr.kind = profile.Push(pr.payload, payload), profile.Push(pr.kind, kind)
}

// payload stores one payload. Its type is an index into r.names.
func (r *reader) payload(s *jsonscan.Scanner) (payload, kind, cause int32) {
	text, members := s.Members()
	if len(members) > 0 && (members[0].ValueStart != members[0].KeyEnd+2 || (r.slabs != nil && mayHavePlaceholder(text, members))) {
		text, members = r.tidy(s, text)
	}
	kind, cause = profile.None, profile.None
	causeAt := profile.None
	for i := range members {
		switch m := &members[i]; string(m.Key(text)) {
		case "type":
			if text[m.ValueStart] == '"' && m.End-m.ValueStart > int32(len(`""`)) {
				kind = r.names.InternBytes(jsonscan.Unquote(m.Value(text)))
			}
		case "cause":
			if text[m.ValueStart] == '{' {
				causeAt = i
			}
		}
	}
	if causeAt != profile.None {
		text, cause = r.payloads.takeCause(s, text, members, causeAt)
	}
	return r.Payloads.Add(text), kind, cause
}

// tidy returns a payload without white space and placeholders.
func (r *reader) tidy(s *jsonscan.Scanner, text []byte) ([]byte, []jsonscan.Member) {
	pr := &r.payloads
	pr.text = appendCompact(pr.text[:0], text)
	if text = pr.text; r.slabs != nil {
		text = r.slabs.expand(s, text)
	}
	text, members := pr.whole.Reset(text, s.Offset()).Members()
	s.Stop(pr.whole.Err())
	return text, members
}

// takeCause returns the stack of a payload's cause, and the payload with
// profile.CauseEnd in its place.
func (pr *payloadReader) takeCause(s *jsonscan.Scanner, text []byte, members []jsonscan.Member, causeAt int) ([]byte, int32) {
	if before, stack, ok := cutLastStack(text); ok && causeAt == len(members)-1 {
		pr.text = append(append(pr.text[:0], before...), profile.CauseEnd...)
		return pr.text, stack
	}
	causeText, causeMembers := pr.inner.Reset(members[causeAt].Value(text), 0).Members()
	stackAt := slices.IndexFunc(causeMembers, func(m jsonscan.Member) bool { return string(m.Key(causeText)) == "stack" })
	if stackAt < 0 {
		return text, profile.None
	}
	value := causeMembers[stackAt].Value(causeText)
	stack, ok := jsonscan.Index(pr.inner.Number(value))
	if !ok {
		s.Fail("the stack of a marker's cause is %s, which is no index", value)
	}
	if stack == profile.None {
		return text, stack
	}
	pr.text = append(appendOthers(pr.text[:0], text, members, causeAt), `"cause":`...)
	pr.text = append(appendOthers(pr.text, causeText, causeMembers, stackAt), profile.CauseEnd...)
	return pr.text, stack
}

// cutLastStack splits a payload that ends as Firefox Profiler ends those with a
// cause: in an object whose last member is "stack", a whole number.
func cutLastStack(text []byte) (before []byte, stack int32, ok bool) {
	const key, mostDigits = `,"stack":`, 9
	end := len(text) - len("}}")
	start := end
	for scale := int32(1); text[start-1]-'0' < 10 && end-start < mostDigits; scale *= 10 {
		start--
		stack += scale * int32(text[start]-'0')
	}
	if start == end || start < len(key) || !profile.SameText(profile.AsString(text[start-len(key):start]), key) {
		return nil, 0, false
	}
	return text[:start-len(key)+1], stack, true
}

// appendOthers opens an object with all members but one, each with a comma after it.
func appendOthers(dst, text []byte, members []jsonscan.Member, omit int) []byte {
	dst = append(dst, '{')
	if omit > 0 {
		dst = append(append(dst, text[members[0].Start:members[omit-1].End]...), ',')
	}
	if last := len(members) - 1; omit < last {
		dst = append(append(dst, text[members[omit+1].Start:members[last].End]...), ',')
	}
	return dst
}

// appendCompact appends valid JSON without the white space between its tokens.
func appendCompact(dst, text []byte) []byte {
	dst = slices.Grow(dst, len(text))
	for inString, i := false, 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			dst = append(dst, c, text[i+1])
			i++
		case c > ' ' || inString:
			dst = append(dst, c)
			inString = inString != (c == '"')
		}
	}
	return dst
}

func mayHavePlaceholder(text []byte, members []jsonscan.Member) bool {
	for i := range members {
		if m := &members[i]; text[m.ValueStart]|0x20 == '{' && bytes.IndexByte(m.Value(text), slabKey[0]) >= 0 {
			return true
		}
	}
	return text[members[0].Start+1] == slabKey[0]
}
