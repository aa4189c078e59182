package gecko

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// The shapes of a location, as patterns that are too slow to use but easy to read.
var (
	nativeShape   = regexp.MustCompile(`^(.*) \(in ([^)]*)\)(?: \+ \d+| \(.*:.*\))?$`)
	namedShape    = regexp.MustCompile(`^(.*) \((.+?):(\d+)(?::(\d+))?\)(?:\[(\d+)\])?$`)
	namelessShape = regexp.MustCompile(`^()(.+?):(\d+)(?::(\d+))?(?:\[(\d+)\])?$`)
)

func modelScript(text string) (script, bool) {
	m := namedShape.FindStringSubmatch(text)
	if m == nil {
		if m = namelessShape.FindStringSubmatch(text); m == nil {
			return script{}, false
		}
	}
	number := func(digits string) int32 {
		if n, err := strconv.Atoi(digits); err == nil {
			return int32(n)
		}
		return -1
	}
	chain := strings.Split(m[2], " -> ")
	s := script{m[1], chain[len(chain)-1], number(m[3]), number(m[4]), number(m[5])}
	if s.name == "" {
		s.name = "(root scope) " + s.url
	}
	return s, true
}

func TestLocationsAgreeWithTheirShapes(t *testing.T) {
	pieces := []string{"f", "a.js", " (", ")", ":", ":1", ":23", "[4]", " (in ", " + 5", " -> ", "\n", " (x.c:7)", " (in lib)", ":8)"}
	random := rand.New(rand.NewPCG(1, 1))
	natives, scripts := 0, 0
	for range 100_000 {
		var text string
		for range 1 + random.IntN(7) {
			text += pieces[random.IntN(len(pieces))]
		}
		name, lib, isNative := nativeLocation(text)
		if m := nativeShape.FindStringSubmatch(text); !strings.Contains(text, "\n") && (isNative != (m != nil) || (isNative && (name != m[1] || lib != m[2]))) {
			t.Fatalf("%q is native %v, %q in %q; want %q", text, isNative, name, lib, m)
		}
		got, isScript := scriptLocation(text)
		if want, ok := modelScript(text); isScript != ok || (ok && got != want) {
			t.Fatalf("%q is script %v, %+v; want %v, %+v", text, isScript, got, ok, want)
		}
		if isNative {
			natives++
		} else if isScript {
			scripts++
		}
	}
	if natives < 1000 || scripts < 1000 {
		t.Errorf("only %d native and %d script locations were tried", natives, scripts)
	}
}
