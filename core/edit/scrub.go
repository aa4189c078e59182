package edit

import (
	"slices"
	"strconv"
	"strings"
)

// The labels of what a scrubber takes out.
const (
	labelURL  = "URL"
	labelPath = "path"
	labelHost = "host"
	removed   = "<removed>"
)

// scrubber replaces the URLs, paths and host names in texts by numbered labels.
// Equal ones get one number, so what differed before still differs.
type scrubber struct {
	labels map[string]string
	// hosts holds the hosts of the URLs seen so far, to find them where they stand alone.
	hosts map[string]bool
	// dotted is set by each word that has been left alone, but may be a host.
	dotted bool
	// harmless marks the payloads that no host can change, so a second pass skips them.
	harmless []bool
}

func newScrubber() *scrubber { return &scrubber{labels: map[string]string{}, hosts: map[string]bool{}} }

func (s *scrubber) label(kind, secret string) string {
	label, ok := s.labels[secret]
	if !ok {
		label = "<" + kind + " " + strconv.Itoa(len(s.labels)+1) + ">"
		s.labels[strings.Clone(secret)] = label
		s.learnHost(kind, secret)
	}
	return label
}

func (s *scrubber) learnHost(kind, secret string) {
	if kind != labelHost {
		if _, secret, _ = strings.Cut(secret, "://"); kind != labelURL {
			return
		}
	}
	if end := strings.IndexAny(secret, `/\?#^`); end >= 0 {
		secret = secret[:end]
	}
	host, _, _ := strings.Cut(secret[strings.LastIndexByte(secret, '@')+1:], ":")
	// The site counts too: that of www.example.org is example.org.
	for host = strings.ToLower(host); strings.Contains(host, "."); {
		s.hosts[strings.Clone(host)] = true
		if last := host[len(host)-1]; '0' <= last && last <= '9' {
			break
		}
		_, host, _ = strings.Cut(host, ".")
	}
}

// whole scrubs a text that is known to be nothing but a URL, a path or a host.
func (s *scrubber) whole(kind, text string) string {
	switch {
	case text == "" || text == "self-hosted":
		return text
	case isBuiltIn(text):
		return s.text(text)
	case strings.Contains(text, "://"):
		kind = labelURL
	}
	return s.label(kind, text)
}

// text scrubs free text.
func (s *scrubber) text(text string) string { return s.scrub(text, false) }

const (
	spaces     = " \t\r\n"
	delimiters = spaces + "\"'`()[]<>{},;=|@"
)

// The classes of bytes. A word without a telltale is left as it is.
const (
	inWord = iota
	delimiter
	telltale
)

var byteClass = func() (class [256]uint8) {
	for _, c := range []byte(delimiters) {
		class[c] = delimiter
	}
	for _, c := range []byte(`/\:.%`) {
		class[c] = telltale
	}
	return class
}()

// scrub scrubs free text or the name of a function, where a slash may be part of a package.
func (s *scrubber) scrub(text string, isSymbol bool) string {
	var out strings.Builder
	done, open := 0, 0
	for start, end := 0, 0; start < len(text); start = end {
		var seen uint8
		for ; end < len(text) && byteClass[text[end]] != delimiter; end++ {
			seen |= byteClass[text[end]]
		}
		if end == start {
			open += nesting(text[end])
			end++
		} else if seen == telltale {
			var replacement string
			if replacement, end = s.word(text, start, end, open > 0, isSymbol); replacement != text[start:end] {
				out.WriteString(text[done:start])
				out.WriteString(replacement)
				done = end
			}
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

func nesting(c byte) int {
	switch c {
	case '(', '[':
		return 1
	case ')', ']':
		return -1
	}
	return 0
}

// word returns what replaces the text from start on, and where that text ends.
// In doubt it takes too much: a path may hold spaces, and a data URL anything.
func (s *scrubber) word(text string, start, end int, inBrackets, isSymbol bool) (string, int) {
	word := text[start:end]
	lower, kind := strings.ToLower(word), labelURL
	scheme, rest, hasScheme := strings.Cut(lower, ":")
	switch {
	case isBuiltIn(word):
		if query := strings.IndexAny(word, "?#"); query >= 0 {
			end = max(end, urlEnd(text, start))
			return word[:query+1] + removed, end
		}
		return word, end
	case rest == "//" && (end == len(text) || text[end] == ' '):
		return word, end
	case hasScheme && slices.Contains(opaqueSchemes, scheme) && !strings.HasPrefix(rest, ":") &&
		(rest != "" || (end < len(text) && text[end] != ' ')):
		end = len(text)
	case strings.Contains(lower, "file:/"):
		end = pathEnd(text, start, inBrackets)
	case strings.Contains(lower, "://") || strings.Contains(lower, "%3a%2f") || strings.HasPrefix(lower, "www."):
		end = urlEnd(text, start)
	case isAbsolutePath(word) && !continuesName(text[:start], word):
		kind, end = labelPath, pathEnd(text, start, inBrackets)
	case isRelativePath(lower, isSymbol):
		kind = labelPath
	default:
		return s.withoutHosts(word), end
	}
	return s.label(kind, text[start:end]), end
}

// opaqueSchemes are those of URLs that have no "//".
var opaqueSchemes = []string{"data", "javascript", "blob", "mailto", "tel"}

// isBuiltIn reports whether a URL names a part of the browser or the runtime,
// which is the same for everyone, and has no other URL within it.
func isBuiltIn(url string) bool {
	for _, prefix := range [...]string{"chrome://", "resource://", "moz-src://", "about:", "node:"} {
		if rest, ok := strings.CutPrefix(url, prefix); ok {
			if query := strings.IndexAny(rest, "?#"); query >= 0 {
				rest = rest[:query]
			}
			return !strings.Contains(rest, ":/") && !strings.Contains(rest, "%")
		}
	}
	return false
}

func urlEnd(text string, start int) int {
	url := text[start:]
	if end := strings.IndexAny(url, spaces+`"`); end >= 0 {
		url = url[:end]
	}
	return start + len(strings.TrimRight(url, `)]>',;`))
}

// pathEnd returns the end of the line, or of the quotes or brackets around a path.
func pathEnd(text string, start int, inBrackets bool) int {
	depth := 0
	for i := start; i < len(text); i++ {
		depth += nesting(text[i])
		if c := text[i]; c == '\n' || c == '"' || (inBrackets && depth < 0) {
			return i
		}
	}
	return len(text)
}

// continuesName reports whether a word goes on with a JS name such as "a</b/<" or "c[0]/d".
func continuesName(before, word string) bool {
	name := strings.TrimRight(before, "<")
	if word[0] != '/' || name == "" {
		return false
	}
	last := name[len(name)-1]
	return last == ']' || (name != before && byteClass[last] != delimiter)
}

func isAbsolutePath(word string) bool {
	if strings.Contains(word, `:\`) || strings.Contains(word, ":/") {
		return true
	}
	rest := strings.TrimLeft(word, ".~")
	name := strings.TrimLeft(rest, `/\`)
	return name != "" && name != rest && name[0] != '*'
}

// sourceEndings tell a file from a package in the name of a function.
var sourceEndings = strings.Fields(
	"c cc cpp cxx h hh hpp hxx inc m mm s rs go zig swift java kt cs js mjs cjs jsx ts tsx vue html wasm py rb php pl lua sh so dll")

// isRelativePath tells a path from the likes of "text/html" and "net/http.Get".
func isRelativePath(word string, isSymbol bool) bool {
	last := strings.LastIndexAny(word, `/\`)
	if last < 0 {
		return false
	}
	name, _, _ := strings.Cut(word[last+1:], ":")
	dot := strings.LastIndexByte(name, '.')
	if isSymbol {
		return dot >= 0 && slices.Contains(sourceEndings, name[dot+1:])
	}
	hasEnding := dot >= 0 && strings.Trim(name[dot+1:], "0123456789") != ""
	return hasEnding || strings.IndexAny(word, `/\`) < last
}

// withoutHosts replaces the known hosts in a word, and those below them.
func (s *scrubber) withoutHosts(word string) string {
	if !strings.Contains(word, ".") {
		return word
	}
	if s.dotted = true; len(s.hosts) == 0 {
		return word
	}
	var out strings.Builder
	for word != "" {
		end := strings.IndexFunc(word, func(r rune) bool {
			return r != '.' && r != '-' && r < 0x80 && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
		})
		if end < 0 {
			end = len(word)
		}
		if name := word[:end]; s.isKnownHost(strings.ToLower(strings.TrimRight(name, "."))) {
			out.WriteString(s.label(labelHost, name))
		} else {
			out.WriteString(name)
		}
		next := end + 1
		if strings.HasPrefix(word[end:], "%") {
			next += 2
		}
		next = min(next, len(word))
		out.WriteString(word[end:next])
		word = word[next:]
	}
	return out.String()
}

func (s *scrubber) isKnownHost(name string) bool {
	const longestHost = 253
	for name = name[max(0, len(name)-longestHost):]; strings.Contains(name, "."); _, name, _ = strings.Cut(name, ".") {
		if s.hosts[name] {
			return true
		}
	}
	return false
}
