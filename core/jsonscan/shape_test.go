package jsonscan

import (
	"slices"
	"strings"
	"testing"
)

func TestIndexes(t *testing.T) {
	for text, want := range map[string][]int32{
		`[]`: nil, `[0,7,1234567,12345678,2147483647]`: {0, 7, 1234567, 12345678, 2147483647}, "[ 1 ,\n2, 3e2,4.0 ]": {1, 2, 300, 4},
		"[" + strings.Repeat("123,", 50_000) + "123]": slices.Repeat([]int32{123}, 50_001),
	} {
		s := New(strings.NewReader(text))
		if got := s.Indexes(nil); s.End() != nil || !slices.Equal(got, want) {
			t.Errorf("%.40s gives %d numbers and the error %v", text, len(got), s.Err())
		}
	}
	for _, text := range []string{`[01,2]`, `[1,]`, `[1,,2]`, `[-1,2]`, `[null]`, `[1.5,2]`, `[2147483648]`, `[1,2`, `["1"]`} {
		s := FromBytes([]byte(text))
		if s.Indexes(nil); s.End() == nil {
			t.Errorf("%s is accepted", text)
		}
	}
}

func TestMatchWantsTheSameTextAroundTheNumbers(t *testing.T) {
	shape := ShapeOf(FromBytes([]byte(`{"type":"O", "frame":1,"at":-2.5}`)).Members())
	if !slices.Equal(shape.Keys, []string{"frame", "at"}) {
		t.Fatalf("the keys are %q", shape.Keys)
	}
	numbers := make([]float64, 2)
	s := FromBytes([]byte(` {"type":"O", "frame":345,"at":1e3}`))
	if !s.Match(shape, numbers) || s.End() != nil || !slices.Equal(numbers, []float64{345, 1000}) {
		t.Errorf("got %v and the error %v", numbers, s.Err())
	}
	for _, text := range []string{
		`{"type":"C", "frame":1,"at":2}`, `{"type":"O", "frame":1,"as":2}`, `{"type":"O", "frame":"1","at":2}`,
		`{"type":"O", "frame":1,"at":2,"x":1}`, `{"type":"O", "frame":1,"at":2`, `{"type":"O", "frame":01,"at":2}`,
	} {
		if s := FromBytes([]byte(text)); s.Match(shape, numbers) || s.Offset() != 0 {
			t.Errorf("%s matches, or was consumed", text)
		}
	}
}
