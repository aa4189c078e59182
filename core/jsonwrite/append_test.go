package jsonwrite

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestNumbersReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []float64{0, 1, 0.1, 99999999, 99999999.999999, 1e8, 1e21, 1e-7, 0.000001, 1 << 53, 0.9999999}
	for range 100000 {
		values = append(values, float64(random.Int64N(1<<random.IntN(56)+1))/math.Pow10(random.IntN(9)))
	}
	for _, v := range values {
		for _, v := range []float64{v, -v} {
			text := AppendFloat(nil, v)
			var back float64
			if err := json.Unmarshal(text, &back); err != nil || back != v {
				t.Fatalf("%v was written as %s (%v)", v, text, err)
			}
			if n := int64(v); string(AppendInt(nil, n)) != strconv.FormatInt(n, 10) {
				t.Fatalf("%d was written as %s", n, AppendInt(nil, n))
			}
		}
	}
	if got := string(AppendFloat(AppendFloat(nil, math.NaN()), 12.5)); got != "null12.5" {
		t.Errorf("got %s", got)
	}
}

func TestStringsReadBack(t *testing.T) {
	for text, want := range map[string]string{"": "", "a\"\\\n\x00é😀\x7f": "a\"\\\n\x00é😀\x7f", "a\xffb\xc3": "a\ufffdb\ufffd"} {
		var back string
		if err := json.Unmarshal(AppendString(nil, text), &back); err != nil || back != want {
			t.Errorf("%q came back as %q (%v)", text, back, err)
		}
	}
}

func TestCommasSurviveSpills(t *testing.T) {
	var out bytes.Buffer
	w := NewWriter(&out).Raw("[")
	const rows = 100000
	for i := range rows {
		w.Element().Raw("{").Key("a").Int(int64(i)).Key("b").String("x").Raw("}")
	}
	if err := w.Raw("]").Flush(); err != nil {
		t.Fatal(err)
	}
	var back []struct{ A int }
	if err := json.Unmarshal(out.Bytes(), &back); err != nil || len(back) != rows || back[rows-1].A != rows-1 {
		t.Fatalf("%d rows, %v", len(back), err)
	}
}
