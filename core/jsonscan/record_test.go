package jsonscan_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"
	"unicode/utf8"

	"github.com/tracefold/tracefold/core/jsonscan"
)

func TestDecimal(t *testing.T) {
	for value, want := range map[string]string{
		`0`: "0 0 true", `12.5`: "12 500 true", `"12.0005"`: "12 1 true", `1.23456789012`: "1 235 true", `-1.25`: "-1 -250 true",
		`1798908789935273.501`: "1798908789935273 501 true", `1798908789935273501`: "1798908789935273501 0 true",
		`1.5e3`: "1500 0 true", `15E-04`: "0 2 true", `1e+00`: "1 0 true", `1e-999999`: "0 0 true",
		`1e19`: "0 0 false", `""`: "0 0 false", `"1x"`: "0 0 false", `null`: "0 0 false", `[1]`: "0 0 false",
	} {
		r := jsonscan.NewRecord("n", "absent")
		jsonscan.FromBytes([]byte(`{"n":` + value + `}`)).Record(r)
		if got := fmt.Sprint(r.Decimal(0)); got != want {
			t.Errorf("%s is %s, want %s", value, got, want)
		}
		if _, _, ok := r.Decimal(1); ok {
			t.Error("a missing member is a number")
		}
	}
}

func FuzzRecord(f *testing.F) {
	for _, text := range []string{
		`{"a":1,"seven77":"x\"","eight888":{"a":[2]},"":null}`, `{ "a" : 12345678 , "\u0061":{} }`, `{}`, `{"a":1,}`, `{"a":01,"b":2}`, `{"a":{}`,
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		names := []string{"a", "seven77", ""}
		r, s := jsonscan.NewRecord(names...), jsonscan.FromBytes(text)
		s.Record(r)
		var want map[string]json.RawMessage
		valid := json.Unmarshal(text, &want) == nil && want != nil
		if valid != (s.End() == nil) {
			t.Fatalf("valid is %v, but the error is %v", valid, s.Err())
		}
		for slot, name := range names {
			if !valid || !utf8.Valid(text) {
				break
			}
			if r.Decimal(slot); !bytes.Equal(r.Value(slot), want[name]) {
				t.Fatalf("%q is %s, want %s", name, r.Value(slot), want[name])
			}
		}
	})
}

func TestRecall(t *testing.T) {
	var memo jsonscan.Memo
	r, numbers, hits := jsonscan.NewRecord("a", "b"), map[string]int32{}, 0
	random := rand.New(rand.NewPCG(1, 2))
	value := func() string {
		text := bytes.Repeat([]byte("x"), 1+random.IntN(1+random.IntN(80)))
		text[random.IntN(len(text))] = 'y'
		return string(text)
	}
	for range 50000 {
		text := fmt.Sprintf(`{"a":%q,"b":%q}`, value(), value())
		if numbers[text] == 0 {
			numbers[text] = int32(len(numbers) + 1)
		}
		jsonscan.FromBytes([]byte(text)).Record(r)
		switch cell := r.Recall(&memo, 0, 1); *cell {
		case 0:
			*cell = numbers[text]
		case numbers[text]:
			hits++
		default:
			t.Fatalf("%s recalls another pair", text)
		}
	}
	if hits < 1000 {
		t.Errorf("only %d pairs were recalled", hits)
	}
}
