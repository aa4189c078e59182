package uftrace

import (
	"strconv"
	"strings"

	itanium "github.com/ianlancetaylor/demangle"

	"github.com/tracefold/tracefold/core/symbolize/demangle"
)

const (
	// Names past these sizes are left mangled. Substitutions let a short symbol
	// stand for a name of any size.
	maxMangledSize = 16 << 10
	maxNameNodes   = 512
)

// shortName returns the name by which uftrace knows a symbol, and which the
// patterns of -A and -R match: scopes and name, with no types or templates.
func shortName(symbol string) string {
	mangled := strings.TrimPrefix(strings.TrimPrefix(symbol, "_GLOBAL__sub_I_"), "__device_stub_")
	if strings.HasPrefix(mangled, "_R") {
		return demangle.Name(symbol)
	}
	if !strings.HasPrefix(mangled, "_Z") || len(mangled) > maxMangledSize {
		return symbol
	}
	prefix := symbol[:len(symbol)-len(mangled)]
	mangled, _, _ = strings.Cut(mangled, "@")
	tree, err := itanium.ToAST(mangled, itanium.Verbose, itanium.NoRust)
	if err != nil {
		return symbol
	}
	parts := nameParts(tree)
	if len(parts) == 0 {
		return symbol
	}
	if demangle.IsRustHash(parts[len(parts)-1]) {
		parts = parts[:len(parts)-1]
	}
	return prefix + strings.Join(parts, "::")
}

func nameParts(tree itanium.AST) (parts []string) {
	pending := []itanium.AST{tree}
	for visited := 0; len(pending) > 0; visited++ {
		if visited == maxNameNodes {
			return nil
		}
		node := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		enclosing := ""
		if len(parts) > 0 {
			enclosing = parts[len(parts)-1]
		}
		switch n := node.(type) {
		case *itanium.Qualified:
			pending = append(pending, n.Name, n.Scope)
		case *itanium.TaggedName:
			pending = append(pending, n.Tag, n.Name)
		case *itanium.Typed:
			pending = append(pending, n.Name)
		case *itanium.Template:
			pending = append(pending, n.Name)
		case *itanium.MethodWithQualifiers:
			pending = append(pending, n.Method)
		case *itanium.Clone:
			pending = append(pending, n.Base)
		case *itanium.Special:
			pending = append(pending, n.Val)
		case *itanium.EnableIf:
			pending = append(pending, n.Type)
		case *itanium.Name:
			parts = append(parts, strings.Replace(n.Name, "(anonymous namespace)", "_GLOBAL__N_1", 1))
		case *itanium.Constructor:
			parts = append(parts, enclosing)
		case *itanium.Destructor:
			parts = append(parts, "~"+enclosing)
		case *itanium.Closure:
			parts = append(parts, "$_"+strconv.Itoa(n.Num))
		case *itanium.Cast:
			parts = append(parts, "operator(cast)")
		case *itanium.Operator:
			parts = append(parts, strings.TrimSpace(itanium.ASTToString(n)))
		}
	}
	return parts
}
