package marker

import (
	"iter"
	"strconv"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// payloadReader splits one payload at a time into its members.
type payloadReader struct {
	scanner jsonscan.Scanner
	text    []byte
	members []jsonscan.Member
}

// read moves to a payload, or to none for nil. What earlier calls returned is then void.
func (r *payloadReader) read(payload []byte) {
	if r.text, r.members = nil, nil; payload != nil {
		r.text, r.members = r.scanner.Reset(payload, 0).Members()
	}
}

// key returns the name of a member without copying it.
func (r *payloadReader) key(i int) string {
	return profile.AsString(r.members[i].Key(r.text))
}

// get returns the text of a member's value, or nil.
func (r *payloadReader) get(key string) []byte {
	for i := range r.members {
		if r.key(i) == key {
			return r.members[i].Value(r.text)
		}
	}
	return nil
}

// stringIndex returns a value as an index into size strings, or None.
func stringIndex(value []byte, size int) int32 {
	if index, err := strconv.Atoi(string(value)); err == nil && index >= 0 && index < size {
		return int32(index)
	}
	return profile.None
}

// scalars returns the values within valid JSON at any depth, but for nulls.
func scalars(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		s := jsonscan.FromBytes(text)
		for s.Err() == nil && !s.AtEnd() {
			if s.Accept('[') || s.Accept('{') || s.Accept(']') || s.Accept('}') || s.Accept(',') {
				continue
			}
			if value := s.Raw(); !s.Accept(':') && string(value) != "null" && !yield(value) {
				return
			}
		}
	}
}
