// Package transform rewrites stacks: selectors say which frames, operations
// say what to do with them, and each operation is one pass over the stacks.
package transform

import (
	"maps"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
)

//go:generate go tool msgp -io=false -tests=false

// Step is one transform. It is either Text or the fields from Op to Funcs.
type Step struct {
	// Text is "OPERATION KIND=VALUE". A "?" before it makes the step optional.
	Text string `msg:"text,omitempty"`

	Op    string `msg:"op,omitempty"`
	Kind  string `msg:"kind,omitempty"`
	Value string `msg:"value,omitempty"`
	// Func names one function by index, in place of Kind and Value.
	Func *int32 `msg:"func,omitempty"`
	// Path and Funcs are a path, root first, by names or by indexes.
	Path  []string `msg:"path,omitempty"`
	Funcs []int32  `msg:"funcs,omitempty"`

	// Within is a second selector for focus-self, as "KIND=VALUE".
	Within string `msg:"within,omitempty"`
	// An Optional step is skipped if it holds a name that no profile involved has.
	Optional bool `msg:"optional,omitempty"`
}

// The kinds of selector.
const (
	KindFunc     = "func"
	KindResource = "resource"
	KindCategory = "category"
	KindType     = "type"
	KindSearch   = "search"
	KindRegex    = "regex"
	KindPath     = "path"
	KindMarker   = "marker"
)

// The operations that other code has to tell apart.
const (
	KeepSamples = "keep-samples"
	dropSamples = "drop-samples"
	focusSelf   = "focus-self"
)

var frameKinds = []string{KindFunc, KindResource, KindCategory, KindType, KindSearch, KindRegex}

// Operations returns the names of all operations, sorted.
func Operations() []string { return slices.Sorted(maps.Keys(operations())) }

// Kinds returns the kinds of selector that an operation takes.
func Kinds(op string) []string {
	switch {
	case operations()[op].onPath != nil:
		return []string{KindPath}
	case op == KeepSamples || op == dropSamples:
		return append(slices.Clip(frameKinds), KindMarker)
	}
	return frameKinds
}

// Parse returns the step with Text spread over the other fields. It checks all
// that does not depend on a profile.
func (s Step) Parse() (Step, error) {
	if s.Text != "" {
		if s.Op != "" || s.Kind != "" || s.Value != "" || s.Func != nil || len(s.Path)+len(s.Funcs) > 0 {
			return s, fault.New(fault.Usage, "step %q has both a text and an operation or selector of its own", s.Text)
		}
		text, optional := strings.CutPrefix(strings.TrimLeft(s.Text, " \t"), "?")
		op, rest, _ := strings.Cut(strings.TrimLeft(text, " "), " ")
		kind, value, found := strings.Cut(strings.TrimLeft(rest, " "), "=")
		if _, known := operations()[op]; known && !found {
			return s, fault.New(fault.Usage, "step %q needs a selector, as in \"%s %s=NAME\"", s.Text, op, Kinds(op)[0])
		}
		s = Step{Op: op, Kind: kind, Value: value, Within: s.Within, Optional: s.Optional || optional}
	}
	if _, known := operations()[s.Op]; !known {
		return s, unknownWord("operation", s.Op, Operations())
	}
	if err := s.inferKind(); err != nil {
		return s, err
	}
	if kinds := Kinds(s.Op); !slices.Contains(kinds, s.Kind) {
		return s, unknownWord("selector of "+s.Op, s.Kind, kinds)
	}
	if s.Within != "" {
		if s.Op != focusSelf {
			return s, fault.New(fault.Usage, "only %s takes `within`, not %s", focusSelf, s.Op)
		}
		if kind := s.within().kind; !slices.Contains(frameKinds, kind) {
			return s, unknownWord("selector for `within`", kind, frameKinds)
		}
	}
	return s, nil
}

// inferKind sets Kind from the field that holds the value, and splits a path.
func (s *Step) inferKind() error {
	given, kind := 0, s.Kind
	if s.Value != "" {
		given++
	}
	if s.Func != nil {
		given, kind = given+1, KindFunc
	}
	for _, length := range []int{len(s.Path), len(s.Funcs)} {
		if length > 0 {
			given, kind = given+1, KindPath
		}
	}
	// A function or a library may be named "", but "" is no text to look for.
	needsValue := kind != KindFunc && kind != KindResource
	switch {
	case given > 1 || (s.Kind != "" && s.Kind != kind):
		return fault.New(fault.Usage, "a step of %s takes one selector, but has several", s.Op)
	case given == 0 && needsValue:
		return fault.New(fault.Usage, "a step of %s needs a selector with a value", s.Op)
	}
	if s.Kind = kind; kind == KindPath && s.Value != "" {
		s.Path, s.Value = strings.Split(s.Value, ";"), ""
	}
	return nil
}

// makesFunc reports whether the step makes up a function named after its value.
func (s *Step) makesFunc() bool { return operations()[s.Op].renames && s.Kind != KindFunc }

func (s *Step) within() selector {
	kind, value, _ := strings.Cut(s.Within, "=")
	return selector{kind: kind, value: value}
}

// unknownWord is fault.Unknown for a short fixed list, which it spells out if
// no word is near.
func unknownWord(what, word string, known []string) error {
	if len(fault.Nearest(word, slices.Values(known))) == 0 {
		return fault.New(fault.Usage, "no %s is named %q; the choices are %s", what, word, strings.Join(known, ", "))
	}
	return fault.Unknown(fault.Usage, what, word, slices.Values(known))
}
