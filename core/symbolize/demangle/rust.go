package demangle

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// legacyRust demangles "_ZN", parts with their lengths, a last part that is "h"
// and a hash, then "E". The library's own version drops the underscore that a
// part begins with, and so misspells __rust_begin_short_backtrace.
func legacyRust(mangled string) (string, bool) {
	rest, ok := strings.CutPrefix(mangled, "_ZN")
	if !ok || !strings.Contains(rest, "17h") {
		return "", false
	}
	name := make([]byte, 0, len(rest))
	for {
		digits, length := 0, 0
		for ; digits < len(rest) && rest[digits]-'0' <= 9 && length < len(rest); digits++ {
			length = 10*length + int(rest[digits]-'0')
		}
		if length == 0 || digits+length > len(rest) {
			return "", false
		}
		part := rest[digits : digits+length]
		rest = rest[digits+length:]
		if rest == "E" || strings.HasPrefix(rest, "E.") {
			return string(name), len(name) > 0 && IsRustHash(part)
		}
		if len(name) > 0 {
			name = append(name, "::"...)
		}
		name = appendUnescaped(name, part)
	}
}

// IsRustHash reports whether a part of a name is the hash that ends a Rust symbol.
func IsRustHash(part string) bool {
	return len(part) == 17 && part[0] == 'h' && strings.Trim(part[1:], "0123456789abcdef") == ""
}

func appendUnescaped(name []byte, part string) []byte {
	if strings.HasPrefix(part, "_$") {
		part = part[1:]
	}
	for part != "" {
		if strings.HasPrefix(part, "..") {
			name, part = append(name, "::"...), part[2:]
			continue
		}
		if part[0] == '$' {
			code, after, closed := strings.Cut(part[1:], "$")
			if char, known := unescape(code); closed && known {
				name, part = utf8.AppendRune(name, char), after
				continue
			}
		}
		name, part = append(name, part[0]), part[1:]
	}
	return name
}

var escapes = [...]struct {
	code string
	char rune
}{{"LT", '<'}, {"GT", '>'}, {"C", ','}, {"RF", '&'}, {"LP", '('}, {"RP", ')'}, {"BP", '*'}, {"SP", '@'}}

func unescape(code string) (rune, bool) {
	if digits, ok := strings.CutPrefix(code, "u"); ok {
		char, err := strconv.ParseUint(digits, 16, 21)
		return rune(char), err == nil && !unicode.IsControl(rune(char))
	}
	for _, escape := range escapes {
		if escape.code == code {
			return escape.char, true
		}
	}
	return 0, false
}
