package marker

import (
	"strings"
	"unicode"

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

func (s *search) passes(d *derived, row int32) bool {
	for _, t := range s.wanted {
		if t.matches(d, row) {
			return !s.excludes(d, row)
		}
	}
	return len(s.wanted) == 0 && !s.excludes(d, row)
}

func (s *search) excludes(d *derived, row int32) bool {
	for _, t := range s.unwanted {
		if t.matches(d, row) {
			return true
		}
	}
	return false
}

// mayPass is passes for an unjoined row, which errs towards yes.
func (s *search) mayPass(d *derived, row int32) bool {
	for _, t := range s.wanted {
		if t.inMessages || t.matches(d, row) {
			return true
		}
	}
	return len(s.wanted) == 0
}

// verdict remembers whether a term is in something that many markers share.
type verdict uint8

const (
	untested verdict = iota
	absent
	present
)

// term is one text to look for, in the part of a marker that key names or else in all.
type term struct {
	*Index
	key            string
	text, verbatim finder

	inStrings, inOwnNames, inCategories, inSenders, inReceivers []bool
	inPayloads                                                  []verdict
	byKind                                                      []termKind
	// inMessages is set if the term is in a name that joining gives IPC markers.
	inMessages, inAnyString, searchesNames bool
}

// termKind is what a term makes of a kind.
type termKind struct {
	inType bool
	// hasContent and hasIndexes are about the fields that the term looks in.
	hasContent, hasIndexes bool
}

func (x *Index) newTerm(key, text string) *term {
	t := &term{
		Index: x, key: key, text: newFinder(text), verbatim: newFinder(verbatimPart(text)),
		inStrings: make([]bool, x.p.Strings.Len()), inPayloads: make([]verdict, x.p.Payloads.Len()),
	}
	t.searchesNames = t.looksIn("name")
	for i := range t.inStrings {
		if t.text.in(x.p.Strings.Bytes(int32(i))) {
			t.inStrings[i], t.inAnyString = true, true
		}
	}
	for name, text := range ownTexts {
		t.inOwnNames = append(t.inOwnNames, t.text.inString(text))
		t.inMessages = t.inMessages || (t.searchesNames && t.inOwnNames[name] && int32(name) != nameJank)
	}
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
		for i := range k.fields {
			if t.looksIn(k.fields[i].Key) {
				own.hasIndexes = own.hasIndexes || (t.inAnyString && k.fields[i].HoldsStringIndex())
				own.hasContent = true
			}
		}
		t.byKind = append(t.byKind, own)
	}
	return t
}

func (t *term) looksIn(key string) bool { return t.key == "" || strings.EqualFold(t.key, key) }

func (t *term) matches(d *derived, row int32) bool {
	if name := d.name[row]; t.searchesNames && ((name >= ownNames && t.inStrings[name-ownNames]) || (name < ownNames && t.inOwnNames[name])) {
		return true
	}
	if t.inCategories[d.category(row)] || t.byKind[d.kind[row]].inType {
		return true
	}
	if int(row) >= len(d.raw.Payload) {
		return false
	}
	if payload := d.raw.Payload[row]; payload != profile.None && t.inPayloads[payload] != absent && t.inPayload(d.raw, row) {
		return true
	}
	if d.flags[row]&paired != 0 {
		payload := d.raw.Payload[d.link[row]]
		return payload != profile.None && t.inPayloads[payload] != absent && t.inPayload(d.raw, d.link[row])
	}
	return d.flags[row]&ofMessage != 0 && t.inMessages &&
		(t.inSenders[t.endpoint(d, row, sent)+1] || t.inReceivers[t.endpoint(d, row, received)+1])
}

// inPayload parses a payload only if its bytes hold the text, or it may refer to a string that does.
func (t *term) inPayload(raw *profile.Markers, row int32) bool {
	verdict, k := &t.inPayloads[raw.Payload[row]], noKind
	if *verdict == untested {
		if payloadType := raw.Type[row]; payloadType != profile.None {
			k = t.kindOfType[payloadType]
		}
		payload := t.p.Payloads.Bytes(raw.Payload[row])
		inBytes := t.byKind[k].hasContent && t.verbatim.inValues(payload)
		if *verdict = absent; (inBytes || (t.byKind[k].hasIndexes && t.mayIndex(payload))) && t.inMembers(payload, t.kinds[k]) {
			*verdict = present
		}
	}
	return *verdict == present
}

// mayIndex reports whether any number in a payload is the index of a string that holds the text.
func (t *term) mayIndex(payload []byte) bool {
	for i := 0; i < len(payload); i++ {
		if payload[i]-'0' > 9 {
			continue
		}
		number := 0
		for ; i < len(payload) && payload[i]-'0' <= 9 && number < len(t.inStrings); i++ {
			number = 10*number + int(payload[i]-'0')
		}
		if number < len(t.inStrings) && t.inStrings[number] {
			return true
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
