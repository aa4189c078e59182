// Package demangle turns linker symbols into the names that programmers wrote.
package demangle

import (
	"strings"

	itanium "github.com/ianlancetaylor/demangle"
)

const (
	// maxMangled bounds the depth of the library's recursion.
	maxMangled = 16 << 10
	// A back reference can double a name, so a short symbol can spell gigabytes.
	maxDemangledBits = 18
)

// Name demangles a C++ symbol or a Rust symbol of either scheme. The result
// keeps parameters and template arguments, so overloads stay apart, and a
// suffix such as "@plt". Anything else comes back unchanged, and so does a
// symbol that is damaged or too long.
func Name(symbol string) string {
	if len(symbol) < 3 || symbol[0] != '_' || len(symbol) > maxMangled {
		return symbol
	}
	mangled, _, _ := strings.Cut(symbol, "@")
	suffix := symbol[len(mangled):]
	if strings.HasPrefix(mangled, "__Z") || strings.HasPrefix(mangled, "__R") {
		mangled = mangled[1:] // Mach-O puts an underscore before every symbol
	}
	if name, ok := legacyRust(mangled); ok {
		return name + suffix
	}
	if name, ok := viaQuick(mangled); ok {
		return name + suffix
	}
	if name, ok := viaLibrary(mangled); ok {
		return name + suffix
	}
	return symbol
}

func viaLibrary(mangled string) (name string, ok bool) {
	// The library panics on some damaged symbols.
	defer func() { ok = recover() == nil && ok }()
	name, err := itanium.ToString(mangled, itanium.NoRust, itanium.MaxLength(maxDemangledBits))
	return name, err == nil && name != "" && len(name) < 1<<maxDemangledBits
}
