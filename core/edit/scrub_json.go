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
		start, end := i, stringEnd(value, i)
		text := profile.AsString(jsonscan.Unquote(value[start:end]))
		i = skipSpaces(value, end)
		isKey := i < len(value) && value[i] == ':'
		var clean string
		if isKey || kind == "" {
			clean = s.text(text)
		} else {
			clean = s.whole(kind, text)
		}
		if clean != text {
			replace(start, end, clean)
		}
		if !isKey {
			continue
		}
		var named bool
		if kind, named = fields[text]; !named {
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

func privateKind(key string) string {
	var lower [len("remoteaddress")]byte
	if len(key) > len(lower) {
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

func stringEnd(value []byte, start int) int {
	i := start + 1
	for ; value[i] != '"'; i++ {
		if value[i] == '\\' {
			i++
		}
	}
	return i + 1
}

// valueEnd returns the end of the value of a member.
func valueEnd(value []byte, i int) int {
	for depth := 0; depth > 0 || (value[i] != ',' && value[i] != '}'); i++ {
		switch value[i] {
		case '"':
			i = stringEnd(value, i) - 1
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
