package depthtrace

import "strings"

// splitLabel parts a name from its annotation. Only a space is between them,
// and both may hold spaces. known is the name if another row has shown it alone.
// Otherwise the name ends at the first space that C++ does not explain.
func splitLabel(label, known string) (name, annotation string) {
	if rest, ok := strings.CutPrefix(label, known+" "); ok && known != "" {
		return known, strings.TrimRight(rest, " ")
	}
	brackets := 0
	for i, c := range label {
		switch isOperator := strings.HasSuffix(strings.TrimRight(label[max(0, i-16):i], "<>-="), "operator"); {
		case c == '(' || c == '[' || (c == '<' && !isOperator):
			brackets++
		case c == ')' || c == ']' || (c == '>' && !isOperator):
			brackets = max(0, brackets-1)
		case c == ' ' && brackets == 0 && !strings.HasSuffix(label[:i], "operator") && !isQualifier(label[:i], label[i+1:]):
			return label[:i], label[i+1:]
		}
	}
	return label, ""
}

func isQualifier(before, after string) bool {
	return strings.HasSuffix(before, ")") && (after == "const" || strings.HasPrefix(after, "const "))
}
