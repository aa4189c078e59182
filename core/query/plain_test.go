package query

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/transform"
)

// This is the plain model that the property test trusts: each step on one stack
// at a time, written from the tables in docs/transforms.md.

type plainFrame struct {
	name, resource, file, category string
	js, relevant                   bool
}

func (f plainFrame) matches(kind, value string) bool {
	unaccounted := !f.js && f.resource == "" && strings.HasPrefix(f.name, "0x")
	switch kind + "=" + value {
	case "type=js":
		return f.js || f.relevant
	case "type=native":
		return !f.js && !unaccounted
	case "type=label":
		return !f.js && !unaccounted && f.resource == ""
	case "type=unaccounted":
		return unaccounted
	}
	switch kind {
	case "func":
		return f.name == value
	case "resource":
		return f.resource == value
	case "category":
		return f.category == value
	case "search":
		return strings.Contains(strings.ToLower(f.name+"\n"+f.file+"\n"+f.resource), strings.ToLower(value))
	}
	return regexp.MustCompile(value).MatchString(f.name)
}

func names(stack []plainFrame) (names []string) {
	for _, f := range stack {
		names = append(names, f.name)
	}
	return names
}

func plainStep(stack []plainFrame, step transform.Step) []plainFrame {
	if len(stack) == 0 {
		return nil
	}
	if step.Kind == "path" {
		return plainPathStep(stack, step.Op, strings.Split(step.Value, ";"))
	}
	match := func(f plainFrame) bool { return f.matches(step.Kind, step.Value) }
	first, last, leaf := slices.IndexFunc(stack, match), lastIndex(stack, match), stack[len(stack)-1]
	kept := func(f plainFrame) plainFrame {
		if step.Kind == "func" {
			return f
		}
		made := plainFrame{name: step.Value, category: f.category, js: step.Kind == "type" && step.Value == "js"}
		if step.Kind == "resource" {
			made.resource, made.js = step.Value, strings.HasPrefix(step.Value, "https:")
		}
		return made
	}
	only := func(condition bool) []plainFrame {
		if condition {
			return stack
		}
		return nil
	}
	switch step.Op {
	case "keep-self":
		return only(match(leaf))
	case "drop-self":
		return only(!match(leaf))
	case "focus-self":
		at := len(stack) - 1
		if kind, value, found := strings.Cut(step.Within, "="); found {
			at = lastIndex(stack, func(f plainFrame) bool { return f.matches(kind, value) })
		}
		if at < 0 || !match(stack[at]) {
			return nil
		}
		return stack[at:]
	}
	if first < 0 {
		return only(!slices.Contains([]string{"keep-frames", "focus", "focus-callers", "keep-samples"}, step.Op))
	}
	switch step.Op {
	case "keep-frames", "merge":
		return slices.DeleteFunc(slices.Clone(stack), func(f plainFrame) bool { return match(f) == (step.Op == "merge") })
	case "collapse-runs":
		var out []plainFrame
		for i, f := range stack {
			if !match(f) {
				out = append(out, f)
			} else if i+1 == len(stack) || !match(stack[i+1]) {
				out = append(out, kept(f))
			}
		}
		return out
	case "collapse-recursion":
		return slices.Concat(stack[:first], []plainFrame{kept(stack[last])}, stack[last+1:])
	case "reroot", "focus":
		return stack[first:]
	case "collapse", "focus-callers":
		return stack[:first+1]
	case "cut-callees":
		return stack[:first]
	case "cut-callers":
		return stack[last+1:]
	case "keep-samples", "drop-samples":
		return only(step.Op == "keep-samples")
	}
	panic("the model lacks " + step.Op)
}

func lastIndex(stack []plainFrame, match func(plainFrame) bool) int {
	for i, f := range slices.Backward(stack) {
		if match(f) {
			return i
		}
	}
	return -1
}

func plainPathStep(stack []plainFrame, op string, path []string) []plainFrame {
	n, all := len(path), names(stack)
	switch suffix := strings.HasSuffix(op, "-suffix"); {
	case n > len(stack):
	case suffix && slices.Equal(all[len(all)-n:], path):
		return stack[:len(stack)-n+1]
	case !suffix && slices.Equal(all[:n], path) && op == "merge-node":
		return slices.Concat(stack[:n-1], stack[n:])
	case !suffix && slices.Equal(all[:n], path):
		return stack[n-1:]
	}
	if strings.HasPrefix(op, "focus-") {
		return nil
	}
	return stack
}
