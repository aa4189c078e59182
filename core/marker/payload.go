package marker

import (
	"github.com/tracefold/tracefold/core/jsonscan"
)

// payloadReader splits one payload at a time into its members.
type payloadReader struct {
	scanner jsonscan.Scanner
	text    []byte
	members []jsonscan.Member
}

// read moves to a payload. What earlier calls returned is then void.
func (r *payloadReader) read(payload []byte) {
	r.text, r.members = r.scanner.Reset(payload, 0).Members()
}

// get returns the text of a member's value, or nil.
func (r *payloadReader) get(key string) []byte {
	for i := range r.members {
		if m := &r.members[i]; string(m.Key(r.text)) == key {
			return m.Value(r.text)
		}
	}
	return nil
}
