package gecko

import (
	"strings"

	"github.com/tracefold/tracefold/core/profile"
)

// nativeLocation parses "name (in lib)", which may end in " + N" or " (file:line)".
func nativeLocation(text string) (name, lib string, ok bool) {
	const opening = " (in "
	for end := len(text); ; {
		if end = strings.LastIndex(text[:end], opening); end < 0 || strings.ContainsAny(text, "\r\n") {
			return "", "", false
		}
		if lib, rest, closed := strings.Cut(text[end+len(opening):], ")"); closed && isNativeSuffix(rest) {
			return strings.TrimPrefix(text[:end], "non-virtual thunk to "), lib, true
		}
	}
}

func isNativeSuffix(text string) bool {
	if offset, ok := strings.CutPrefix(text, " + "); ok {
		return offset != "" && strings.Trim(offset, "0123456789") == ""
	}
	return text == "" || (strings.HasPrefix(text, " (") && strings.HasSuffix(text, ")") && strings.Contains(text, ":"))
}

// script is the place of a JS function.
type script struct {
	name, url            string
	line, column, source int32
}

// scriptLocation parses "name (url:line:column)[source]" and the same without
// the name and parentheses. The column and the source are optional.
func scriptLocation(text string) (s script, ok bool) {
	s.source = profile.None
	if rest, closed := strings.CutSuffix(text, "]"); closed {
		if text, s.source, ok = profile.CutNumber(rest, '['); !ok {
			return s, false
		}
	}
	place, named := strings.CutSuffix(text, ")")
	if s.url, s.line, ok = profile.CutNumber(place, ':'); !ok || s.url == "" || strings.ContainsAny(text, "\r\n") {
		return s, false
	}
	if named {
		// The name may have parentheses of its own, and the URL is never empty.
		opening := strings.LastIndex(s.url[:len(s.url)-1], " (")
		if opening < 0 {
			return s, false
		}
		s.name, s.url = s.url[:opening], s.url[opening+len(" ("):]
	}
	s.column = profile.None
	if url, line, has := profile.CutNumber(s.url, ':'); has && url != "" {
		s.url, s.line, s.column = url, line, s.line
	}
	// A script that another one loaded is written "loader -> script".
	if arrow := strings.LastIndex(s.url, " -> "); arrow >= 0 {
		s.url = s.url[arrow+len(" -> "):]
	}
	if s.name == "" {
		s.name = "(root scope) " + s.url
	}
	return s, true
}
