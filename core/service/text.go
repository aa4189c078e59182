package service

import (
	"strings"
	"unicode/utf8"

	"github.com/tinylib/msgp/msgp"
)

// withValidText returns a message whose strings are all UTF-8. A profile's names
// may be any bytes, and a decoder would let a stray one swallow what follows it.
func withValidText(message []byte) []byte {
	var repaired []byte
	done := 0
	for rest := message; len(rest) > 0; {
		text, next, err := nextItem(rest)
		if err != nil {
			break
		}
		if !utf8.Valid(text) {
			repaired = append(repaired, message[done:len(message)-len(rest)]...)
			repaired, done = msgp.AppendString(repaired, strings.ToValidUTF8(string(text), "\uFFFD")), len(message)-len(next)
		}
		rest = next
	}
	if repaired == nil {
		return message
	}
	return append(repaired, message[done:]...)
}

// nextItem steps into a map or array, or over anything else. Only a string has a text.
func nextItem(message []byte) (text, rest []byte, err error) {
	switch msgp.NextType(message) {
	case msgp.StrType:
		return msgp.ReadStringZC(message)
	case msgp.MapType:
		_, rest, err = msgp.ReadMapHeaderBytes(message)
	case msgp.ArrayType:
		_, rest, err = msgp.ReadArrayHeaderBytes(message)
	default:
		rest, err = msgp.Skip(message)
	}
	return nil, rest, err
}
