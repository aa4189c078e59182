package marker

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unsafe"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// maxTerms limits a search, whose every term takes a pass and a byte for each payload.
const maxTerms = 100

// search is a parsed search. A marker passes if it matches none of the
// unwanted terms, and one of the wanted ones if there are any.
type search struct{ wanted, unwanted []*term }

// parseSearch reads the syntax of Firefox Profiler's marker search.
func (x *Index) parseSearch(text string) (s search, err error) {
	if terms := strings.Count(text, ",") + 1; terms > maxTerms {
		return s, fault.New(fault.Limit, "the marker search has %d terms, but the limit is %d", terms, maxTerms)
	}
	for part := range strings.SplitSeq(text, ",") {
		if part = strings.TrimSpace(part); part == "" {
			continue
		}
		rest, excludes := strings.CutPrefix(part, "-")
		key, value, _ := strings.Cut(rest, ":")
		hasKey := key != "" && value != "" && !strings.ContainsFunc(key, func(r rune) bool {
			return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
		})
		if hasKey && excludes {
			s.unwanted = append(s.unwanted, x.newTerm(key, value))
			continue
		}
		// A name or a URL may look like a key and a value.
		s.wanted = append(s.wanted, x.newTerm("", part))
		if hasKey {
			s.wanted = append(s.wanted, x.newTerm(key, value))
		}
	}
	return s, nil
}

// verdict is what is known about a term and a payload.
type verdict uint8

const (
	// notInBytes leaves only the strings that the payload refers to.
	notInBytes verdict = iota
	maybeInBytes
	absent
	present
)

// term is one text to look for, in the part of a marker that key names or else in all.
type term struct {
	*Index
	key            string
	text, verbatim finder

	// inNames is by the name of a derived row.
	inStrings, inNames, inCategories, inSenders, inReceivers []bool
	inPayloads                                               []verdict
	byKind                                                   []termKind
	// inMessages is set if the term is in a name that joining gives IPC markers.
	inMessages bool
}

// termKind is what a term makes of a kind.
type termKind struct {
	inType bool
	// hasContent and hasIndexes are about the fields that the term looks in.
	hasContent, hasIndexes bool
	// typeEnd is where the type ends, at the earliest, in a payload that starts with it.
	typeEnd int32
}

func (x *Index) newTerm(key, text string) *term {
	t := &term{
		Index: x, key: key, text: newFinder(text), verbatim: newFinder(verbatimPart(text)),
		inNames: make([]bool, x.p.Strings.Len()+int(ownNames)), inPayloads: make([]verdict, x.p.Payloads.Len()),
	}
	t.verbatim.mark(x.p.Payloads, t.inPayloads, maybeInBytes)
	for name := range t.inNames {
		t.inNames[name] = t.text.inString(x.name(int32(name)))
	}
	if t.inStrings = t.inNames[ownNames:]; !t.looksIn("name") {
		t.inNames = make([]bool, len(t.inNames))
	}
	t.inMessages = slices.Contains(t.inNames[:nameJank], true)
	inAnyString := slices.Contains(t.inStrings, true)
	for _, category := range x.p.Meta.Categories {
		t.inCategories = append(t.inCategories, t.looksIn("cat") && t.text.inString(category.Name))
	}
	// These two start with a cell for no thread.
	for thread := range int32(len(x.p.Threads) + 1) {
		found := t.text.inString(x.threadTitle(thread - 1))
		t.inSenders, t.inReceivers = append(t.inSenders, found && t.looksIn(senderKey)), append(t.inReceivers, found && t.looksIn(receiverKey))
		t.inMessages = t.inMessages || t.inSenders[thread] || t.inReceivers[thread]
	}
	for _, k := range x.kinds {
		own := termKind{inType: t.looksIn("type") && t.text.inString(k.name), hasContent: len(k.fields) == 0}
		own.typeEnd = int32(len(typeFirst) + len(k.name))
		for i := range k.fields {
			if t.looksIn(k.fields[i].Key) {
				own.hasIndexes = own.hasIndexes || (inAnyString && k.fields[i].HoldsStringIndex())
				own.hasContent = true
			}
		}
		t.byKind = append(t.byKind, own)
	}
	return t
}

func (t *term) looksIn(key string) bool { return t.key == "" || strings.EqualFold(t.key, key) }

// mark sets the cells, from row from on, of the markers that match. An
// unjoined row that is left unset does not match once it is joined either.
func (t *term) mark(d *derived, from int, cells []bool) {
	// In WebAssembly each field that a loop reaches through a pointer costs a check.
	to := from + len(cells)
	names, kinds, flags := d.name[from:to], d.kind[from:to], d.flags[from:to]
	payloads, categories := d.raw.Payload, d.raw.Category
	inNames, inCategories, inPayloads, byKind := t.inNames, t.inCategories, t.inPayloads, t.byKind
	for i := range cells {
		row, k := from+i, byKind[kinds[i]]
		if cells[i] || inNames[names[i]] || k.inType {
			cells[i] = true
		} else if row >= len(payloads) {
			cells[i] = inCategories[d.ownCategory]
		} else if payload := payloads[row]; inCategories[categories[row]] ||
			(payload != profile.None && (inPayloads[payload] != notInBytes || k.hasIndexes) && t.inPayload(payload, kinds[i])) {
			cells[i] = true
		} else if flags[i]&paired != 0 {
			if start := d.link[row]; payloads[start] != profile.None &&
				(inPayloads[payloads[start]] != notInBytes || byKind[d.kind[start]].hasIndexes) {
				cells[i] = t.inPayload(payloads[start], d.kind[start])
			}
		} else if flags[i]&(ofMessage|unjoined) != 0 && t.inMessages {
			cells[i] = flags[i] == unjoined ||
				t.inSenders[t.endpoint(d, int32(row), sent)+1] || t.inReceivers[t.endpoint(d, int32(row), received)+1]
		}
	}
}

// inPayload parses a payload only if its bytes hold the text, or it may refer to a string that does.
func (t *term) inPayload(payload, k int32) bool {
	verdict := &t.inPayloads[payload]
	if *verdict < absent {
		text, own := t.p.Payloads.Bytes(payload), t.byKind[k]
		suspect := (own.hasIndexes && mayIndex(text, own.typeEnd, t.inStrings)) ||
			(*verdict == maybeInBytes && own.hasContent && t.verbatim.inValues(text, 0) >= 0)
		if *verdict = absent; suspect && t.inMembers(text, t.kinds[k]) {
			*verdict = present
		}
	}
	return *verdict == present
}

const typeFirst = `{"type":`

// mayIndex reports whether a colon in a payload is followed by the index of a wanted string.
func mayIndex(payload []byte, typeEnd int32, wanted []bool) bool {
	last := len(payload) - 8
	if last < 0 {
		return true
	}
	data, i := unsafe.Pointer(unsafe.SliceData(payload)), 0
	if profile.WordAt(data, 0) == profile.WordAt(unsafe.Pointer(unsafe.StringData(typeFirst)), 0) {
		i = int(typeEnd)
	}
	for ; i < len(payload); i += 8 {
		if i > last {
			i = last
		}
		for colons := profile.ZeroBytes(profile.WordAt(data, i) ^ ':'*profile.EachByte); colons != 0; colons &= colons - 1 {
			start := i + bits.TrailingZeros64(colons)>>3 + 1
			for start < len(payload) && payload[start] <= ' ' {
				start++
			}
			end, number := start, 0
			for ; end < len(payload) && payload[end]-'0' <= 9 && number < len(wanted); end++ {
				number = 10*number + int(payload[end]-'0')
			}
			if end > start && number < len(wanted) && wanted[number] {
				return true
			}
		}
	}
	return false
}

func (t *term) inMembers(payload []byte, k *kind) bool {
	r := &t.reader
	r.read(payload)
	for i := range r.members {
		key, value := r.key(i), r.members[i].Value(r.text)
		if value[0] == 'n' || !t.looksIn(key) || !k.isContent(key) {
			continue
		}
		if k.hasIndexes && value[0] != '"' && k.field(key).HoldsStringIndex() {
			if index := stringIndex(value, len(t.inStrings)); index != profile.None && t.inStrings[index] {
				return true
			}
		} else if t.inValue(value) {
			return true
		}
	}
	return false
}

// inValue looks in a scalar, or in the scalars of an array or object.
func (t *term) inValue(value []byte) bool {
	if value[0] != '[' && value[0] != '{' {
		return t.text.in(jsonscan.Unquote(value))
	}
	for scalar := range scalars(value) {
		if t.text.in(jsonscan.Unquote(scalar)) {
			return true
		}
	}
	return false
}
