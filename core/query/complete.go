package query

import (
	"iter"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/transform"
)

const maxCompletions = 20

// complete offers what can follow the beginning of a step: words that start
// with what was typed, and then those that contain it.
func (e *explorer) complete(text string) []Completion {
	step := strings.TrimLeft(text, "? ")
	op, rest, hasOp := strings.Cut(step, " ")
	kind, value, hasKind := strings.Cut(strings.TrimLeft(rest, " "), "=")
	switch {
	case !hasOp:
		return completions(text, op, slices.Values(transform.Operations()), " ")
	case !slices.Contains(transform.Operations(), op):
		return nil
	case !hasKind:
		return completions(text, kind, slices.Values(transform.Kinds(op)), "=")
	case !slices.Contains(transform.Kinds(op), kind):
		return nil
	case kind == transform.KindPath:
		return completions(text, value[strings.LastIndexByte(value, ';')+1:], e.heaviestNames(), "")
	case kind == transform.KindFunc:
		return completions(text, value, e.heaviestNames(), "")
	}
	return completions(text, value, transform.Names(e.stacks.Profile, kind), "")
}

func (e *explorer) heaviestNames() iter.Seq[string] {
	r := e.lists.get(byTotal+"\n", func() *ranking { return e.rank(e.functions(), byTotal) })
	return func(yield func(string) bool) {
		for _, i := range r.order {
			if !yield(e.stacks.Profile.FuncName(r.entries[i].Func)) {
				return
			}
		}
	}
}

// completions replaces typed, which ends text, by each word and a separator.
func completions(text, typed string, words iter.Seq[string], separator string) []Completion {
	var starting, containing []Completion
	seen, lower := map[string]bool{}, strings.ToLower(typed)
	for word := range words {
		at := strings.Index(strings.ToLower(word), lower)
		if at < 0 || seen[word] || (at > 0 && len(containing) == maxCompletions) {
			continue
		}
		seen[word] = true
		completion := Completion{Text: strings.TrimSuffix(text, typed) + word + separator, Label: word, Done: separator == ""}
		if at > 0 {
			containing = append(containing, completion)
		} else if starting = append(starting, completion); len(starting) == maxCompletions {
			break
		}
	}
	return append(starting, containing[:min(len(containing), maxCompletions-len(starting))]...)
}
