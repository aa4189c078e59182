package fault

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"
)

func TestPlaceAndCauseSurviveWrapping(t *testing.T) {
	err := InFile(InFile(fmt.Errorf("thread 1: %w", At(Truncated, 7, "too short: %w", io.EOF)), "inner"), "outer")
	found := From(err, Internal)
	if want := "inner: thread 1: too short: EOF (at byte 7)"; err.Error() != want || found.Code != Truncated || !errors.Is(err, io.EOF) {
		t.Errorf("got %s %q, want %q", found.Code, err, want)
	}
	if code := From(InFile(io.EOF, "file"), Internal).Code; code != Malformed {
		t.Errorf("a library's error has the code %s", code)
	}
}

func TestNearest(t *testing.T) {
	known := slices.Values([]string{"malloc", "calloc", "free", "ns::Parser::parse(int)"})
	for name, want := range map[string][]string{"maloc": {"malloc", "calloc"}, "PARSE": {"ns::Parser::parse(int)"}, "unrelated": {}} {
		if got := Nearest(name, known); !slices.Equal(got, want) {
			t.Errorf("near %q: got %q, want %q", name, got, want)
		}
	}
}
