package jsonscan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tracefold/tracefold/core/fault"
)

// tiny returns a scanner whose first refills fall inside the tokens of data.
func tiny(data []byte, size int) *Scanner {
	return &Scanner{source: bytes.NewReader(data), buf: make([]byte, size+padding), pin: unpinned}
}

func decode(s *Scanner, whole bool) any {
	switch s.Peek() {
	case '{':
		object := map[string]any{}
		if whole {
			text, members := s.Members()
			for _, m := range members {
				object[string(m.Key(text))] = decode(FromBytes(m.Value(text)), whole)
			}
			return object
		}
		for s.Object(); s.NextKey(); {
			key := string(s.Key)
			object[key] = decode(s, whole)
		}
		return object
	case '[':
		list := []any{}
		for s.Array(); s.More(); {
			list = append(list, decode(s, whole))
		}
		return list
	case '"':
		return s.Text()
	case 't', 'f':
		return s.Bool()
	}
	if s.Null() {
		return nil
	}
	return s.Float()
}

func agreesWithEncodingJSON(t *testing.T, data []byte) {
	t.Helper()
	var want any
	valid := json.Valid(data)
	hasValue := json.Unmarshal(data, &want) == nil && utf8.Valid(data)
	for size := 1; size < 80; size += 1 + size/4 {
		s := tiny(data, size)
		raw := bytes.Clone(s.Raw())
		if err := s.End(); (err == nil) != valid || (hasValue && !bytes.Equal(raw, bytes.TrimSpace(data))) {
			t.Fatalf("Raw of %q, buffer %d: %q, %v", data, size, raw, err)
		}
		for _, whole := range []bool{false, true} {
			s = tiny(data, size)
			got := decode(s, whole)
			if err := s.End(); (err == nil) != valid || (hasValue && !reflect.DeepEqual(got, want)) {
				t.Fatalf("%q, buffer %d, whole %v: got %v, %v; want %v", data, size, whole, got, err, want)
			}
		}
	}
}

var documents = []string{
	`{"a":1,"b":"x","c":[1,2.5,-3e2,null,true,false,{}],"d":{"e":[[],[{"f":null}]]},"g":-0.25}`,
	"{ \"a\\u0062\" : \"\\n\\\"\\ud83d\\ude00\\ud83d é😀\" ,\r\n\t\"\":[ 0 , 12345678901234567890 ] }",
	`[0.1,301.83000100000004,1E+2,"a string that is longer than one word",123456789.123456789]`,
	`123`, `null`,
}

func TestDamagedDocumentsAgreeWithEncodingJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	const alphabet = "{}[]\",:\\ 0-.eunt\x00\xff"
	for _, document := range documents {
		agreesWithEncodingJSON(t, []byte(document))
		for range 1500 {
			data := []byte(document)
			at := random.IntN(len(data))
			if random.IntN(3) == 0 {
				data = append(data[:at], data[at+1:]...)
			} else {
				data[at] = alphabet[random.IntN(len(alphabet))]
			}
			agreesWithEncodingJSON(t, data)
		}
	}
}

func FuzzScanner(f *testing.F) {
	for _, document := range documents {
		f.Add([]byte(document))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) < 2000 { // encoding/json has a lower limit on nesting
			agreesWithEncodingJSON(t, data)
		}
	})
}

func TestEveryPrefixIsCutOffAtItsEnd(t *testing.T) {
	for _, document := range documents[:3] {
		for n := range len(document) {
			skipped, decoded := tiny([]byte(document[:n]), 16), tiny([]byte(document[:n]), 16)
			skipped.Skip()
			decode(decoded, false)
			for _, s := range []*Scanner{skipped, decoded} {
				if err := fault.From(s.End(), fault.Internal); err.Code != fault.Truncated || err.Offset != int64(n) {
					t.Fatalf("%q: %s: %v", document[:n], err.Code, err)
				}
			}
		}
	}
}

func TestNumbersRoundCorrectly(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	texts := []string{"9007199254740993", "9007199254740992.5", "4503599627370496.5", "0.30000000000000004", "1e400", "-0"}
	for range 200000 {
		digits := strconv.FormatUint(random.Uint64()>>random.IntN(16), 10)
		point := 1 + random.IntN(len(digits)-1)
		texts = append(texts, digits[:point]+"."+digits[point:], fmt.Sprint(-random.Float64()*1e3))
	}
	s := New(strings.NewReader("[" + strings.Join(texts, ",") + "]"))
	values := s.Floats(nil)
	if err := s.End(); err != nil || len(values) != len(texts) {
		t.Fatal(len(values), err)
	}
	for i, text := range texts {
		if want, _ := strconv.ParseFloat(text, 64); math.Float64bits(want) != math.Float64bits(values[i]) {
			t.Fatalf("%s was read as %v", text, values[i])
		}
	}
}

func TestNestingIsLimited(t *testing.T) {
	s := New(strings.NewReader(strings.Repeat("[", 2*MaxDepth)))
	if s.Skip(); fault.From(s.Err(), fault.Internal).Code != fault.Limit {
		t.Fatal(s.Err())
	}
}

func TestBytesThatAreNotUTF8AreReplaced(t *testing.T) {
	if got := string(FromBytes([]byte("[\"a\xe9b\"]")).Raw()); got != `["a?b"]` {
		t.Fatal(got)
	}
}
