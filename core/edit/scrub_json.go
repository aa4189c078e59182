package edit

import (
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
)

// privateKeys says what the members with these names, in any letter case, hold
// wherever they are: a URL, a path, a host, or something to remove outright.
var privateKeys = map[string]string{
	"url": labelURL, "uri": labelURL, "redirecturi": labelURL, "href": labelURL, "referrer": labelURL,
	"path": labelPath, "file": labelPath, "filename": labelPath, "filepath": labelPath, "cwd": labelPath, "srcline": labelPath,
	"host": labelHost, "hostname": labelHost, "domain": labelHost, "remoteaddress": labelHost,
	"prefvalue": removed, "snapshot": removed, "screenshot": removed, "headers": removed, "cookie": removed,
	"sourcetext": removed,
}

// json scrubs every key and string in a valid JSON value, at any depth. fields
// is like privateKeys, for the exact keys that a schema names. The result is
// value itself if nothing changes.
func (s *scrubber) json(value []byte, fields map[string]string) []byte {
	var out []byte
	done, kind := 0, ""
	replace := func(start, end int, text string) {
		out, done = jsonwrite.AppendString(append(out, value[done:start]...), text), end
	}
	for i := 0; i < len(value); {
		if value[i] != '"' {
			i++
			continue
		}
		start := i
		end, plain := stringEnd(value, i)
		i = skipSpaces(value, end)
		isKey := i < len(value) && value[i] == ':'
		text := profile.AsString(value[start+1 : end-1])
		if !plain {
			text = profile.AsString(jsonscan.Unquote(value[start:end]))
		}
		clean := text
		switch {
		case !isKey && kind != "":
			clean = s.whole(kind, text)
		case plain:
		case isJSON(text):
			// Each level doubles the backslashes, so this recursion is shallow.
			clean = string(s.json([]byte(text), nil))
		default:
			clean = s.text(text)
		}
		if clean != text {
			replace(start, end, clean)
		}
		if !isKey {
			continue
		}
		var named bool
		if len(fields) > 0 {
			kind, named = fields[text]
		}
		if !named {
			kind = privateKind(text)
		}
		if i = skipSpaces(value, i+1); kind == removed && value[i] != 'n' {
			start, i = i, valueEnd(value, i)
			replace(start, i, removed)
		}
	}
	if out == nil {
		return value
	}
	return append(out, value[done:]...)
}

// privateShapes has the length and first letter of each private key, which
// spares most keys a lookup.
var privateShapes = func() (shapes [len("remoteaddress") + 1][32]bool) {
	for key := range privateKeys {
		shapes[len(key)][key[0]&31] = true
	}
	return shapes
}()

func privateKind(key string) string {
	var lower [len("remoteaddress")]byte
	if key == "" || len(key) > len(lower) || !privateShapes[len(key)][key[0]&31] {
		return ""
	}
	for i := range len(key) {
		lower[i] = key[i] | 0x20
	}
	return privateKeys[string(lower[:len(key)])]
}

func (s *scrubber) object(o profile.Object) profile.Object {
	return profile.ParseObject(s.json(o.JSON(), nil))
}

// isJSON reports whether a text is a whole object or array.
func isJSON(text string) bool {
	if text == "" || text[0]|0x20 != '{' || text[len(text)-1] != text[0]+2 {
		return false
	}
	s := jsonscan.FromBytes([]byte(text))
	s.Skip()
	return s.End() == nil
}

// stringEnd also reports whether the string is free of telltales, and so of escapes.
func stringEnd(value []byte, start int) (end int, plain bool) {
	var seen uint8
	for end = start + 1; value[end] != '"'; end++ {
		if seen |= byteClass[value[end]]; value[end] == '\\' {
			end++
		}
	}
	return end + 1, seen&telltale == 0
}

// valueEnd returns the end of the value of a member.
func valueEnd(value []byte, i int) int {
	for depth := 0; depth > 0 || (value[i] != ',' && value[i] != '}'); i++ {
		switch value[i] {
		case '"':
			i, _ = stringEnd(value, i)
			i--
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
	}
	return i
}

func skipSpaces(value []byte, i int) int {
	for i < len(value) && value[i] <= ' ' {
		i++
	}
	return i
}
