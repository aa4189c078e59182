package profile

import (
	"math"
	"strconv"
	"strings"
)

// IsAddressName reports whether a function's name is a bare address, as the
// names of unsymbolized functions are.
func IsAddressName(name string) bool {
	digits, ok := strings.CutPrefix(name, "0x")
	for i := 0; ok && i < len(digits); i++ {
		ok = digits[i]-'0' < 10 || (digits[i]|0x20)-'a' < 6
	}
	return ok && digits != ""
}

// BaseName returns the last part of a path of any system.
func BaseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// CutNumber takes a separator and digits, such as a line number, off the end of text.
func CutNumber(text string, separator byte) (rest string, number int32, ok bool) {
	start := len(strings.TrimRight(text, "0123456789"))
	if start == 0 || start == len(text) || text[start-1] != separator {
		return text, None, false
	}
	n, _ := strconv.ParseUint(text[start:], 10, 64)
	return text[:start-1], int32(min(n, math.MaxInt32)), true
}

var defaultPorts = map[string]string{"http": ":80", "https": ":443", "moz-extension": ""}

// originOf returns the script itself and no host unless it is from the web or an
// extension. It looks only at the scheme and the authority: net/url refuses paths
// that browsers accept, and would add much to the wasm.
func originOf(script string) (origin, host string) {
	scheme, rest, _ := strings.Cut(script, "://")
	scheme = strings.ToLower(scheme)
	defaultPort, isWeb := defaultPorts[scheme]
	if !isWeb {
		return script, ""
	}
	if end := strings.IndexAny(rest, `/\?#`); end >= 0 {
		rest = rest[:end]
	}
	host = strings.ToLower(rest[strings.LastIndexByte(rest, '@')+1:])
	_, port, _ := strings.Cut(host[strings.LastIndexByte(host, ']')+1:], ":")
	if host == "" || strings.Trim(port, "0123456789") != "" || strings.ContainsFunc(host, func(c rune) bool { return c <= ' ' }) ||
		strings.HasPrefix(host, "[") != strings.Contains(host, "]") {
		return script, ""
	}
	host = strings.TrimSuffix(host, defaultPort)
	return scheme + "://" + host, host
}
