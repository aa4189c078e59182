package query

import (
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/symbolize/demangle"
)

// shortName returns a C++ or Rust name without its template arguments,
// parameters and return type. Other names come back as they are.
func shortName(name string) string {
	if from, to := strings.Index(name, "[go.shape."), strings.LastIndexByte(name, ']'); from > 0 && to > from {
		return name[:from] + "[...]" + name[to+1:]
	}
	signature := isSignature(name)
	if !signature && (!strings.Contains(name, "::") || !strings.Contains(name, "<")) {
		return name
	}
	short, depth := make([]byte, 0, 64), 0
	for i := 0; i < len(name); i++ {
		c, rest := name[i], name[i:]
		if depth > 0 {
			if c == '<' || c == '(' {
				depth++
			} else if c == ')' || (c == '>' && name[i-1] != '-') {
				depth--
			}
			continue
		}
		switch kept := keptWhole(name, i); {
		case kept > 0:
			short, i = append(short, rest[:kept]...), i+kept-1
		case c == '<' || c == '(':
			depth++
		case c == ' ' && name[max(i-1, 0)] == ')':
			// Qualifiers end the name, unless something is declared inside the function.
			inner := strings.Index(rest, "::")
			if inner < 0 {
				return string(short)
			}
			i += inner - 1
		case strings.HasPrefix(rest, " <") && strings.HasSuffix(name[:i], "<"):
			// This space only parts operator< from its template arguments.
		case c == ' ' && signature:
			short = short[:0]
		default:
			short = append(short, c)
		}
	}
	if depth > 0 || len(short) == 0 {
		return name
	}
	return strings.TrimSuffix(strings.ReplaceAll(string(short), "::::", "::"), "::")
}

var qualifiers = []string{"const", "volatile", "&", "&&", "const&", "noexcept"}

// isSignature reports whether a name ends in the parameters of a function.
func isSignature(name string) bool {
	end := strings.LastIndexByte(name, ')')
	if end < 0 {
		return false
	}
	for qualifier := range strings.FieldsSeq(name[end+1:]) {
		if !slices.Contains(qualifiers, qualifier) {
			return false
		}
	}
	for i, depth := end, 0; i > 0; i-- {
		switch name[i] {
		case ')':
			depth++
		case '(':
			if depth--; depth == 0 {
				return name[i-1] != ' ' && name[i-1] != '.'
			}
		}
	}
	return false
}

// keptWhole returns the length of a part at i whose brackets and spaces belong
// to the name itself, or 0.
func keptWhole(name string, i int) int {
	rest := name[i:]
	switch {
	case rest[0] == '{':
		return strings.IndexByte(rest, '}') + 1
	case strings.HasPrefix(rest, "(anonymous namespace)"):
		return len("(anonymous namespace)")
	case strings.HasPrefix(rest, "operator()"):
		return len("operator()")
	case strings.HasPrefix(rest, "operator ") && strings.Contains(rest, "("):
		return strings.IndexByte(rest, '(')
	case strings.HasPrefix(rest, "operator"):
		return len(rest) - len(strings.TrimLeft(rest[len("operator"):], "<>=-"))
	case rest[0] == '<' && i == 0:
		// Rust's <Type as Trait>::method says nothing without them.
		return strings.Index(rest, ">::") + 1
	}
	return 0
}

// compilerSuffixes are followed by a number that changes from build to build.
var compilerSuffixes = []string{".llvm", ".__uniq", ".constprop", ".isra", ".part", ".cold", ".lto_priv", ".localalias", ".specialized"}

// plainName removes what a compiler added to a function's name, and nothing else.
func plainName(name string) string {
	for {
		shorter := withoutSuffix(name)
		if shorter == name || shorter == "" {
			return name
		}
		name = shorter
	}
}

func withoutSuffix(name string) string {
	const rustHash = len("::h0123456789abcdef")
	if at := len(name) - rustHash; at > 0 && strings.HasPrefix(name[at:], "::") && demangle.IsRustHash(name[at+2:]) {
		return name[:at]
	}
	// Demanglers put a suffix in brackets.
	for _, brackets := range [...][2]string{{" [clone .", "]"}, {" (.", ")"}} {
		if !strings.HasSuffix(name, brackets[1]) {
			continue
		}
		if at := strings.LastIndex(name, brackets[0]); at > 0 {
			if suffix := name[at+len(brackets[0])-1 : len(name)-1]; suffix == ".cold" || plainName("f"+suffix) == "f" {
				return name[:at]
			}
		}
	}
	stem, numbered := name, false
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 && dot+1 < len(name) && strings.Trim(name[dot+1:], "0123456789ABCDEF") == "" {
		stem, numbered = name[:dot], true
	}
	for _, suffix := range compilerSuffixes {
		if shorter, found := strings.CutSuffix(stem, suffix); found && numbered {
			return shorter
		}
	}
	return name
}
