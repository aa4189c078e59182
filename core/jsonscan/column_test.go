package jsonscan

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// checkCells compares Cells, with Float for what it leaves, against Float alone.
func checkCells(t *testing.T, text string) (fast int) {
	plain := FromBytes([]byte(text))
	want := plain.Floats(nil)
	var floats []float64
	s := FromBytes([]byte(text))
	for s.Array(); s.More(); {
		var block [7]float64
		var ints [5]int32
		for _, cell := range ints[:Cells(s, ints[:], -1)] {
			if floats = append(floats, float64(cell)); cell < 0 {
				floats[len(floats)-1] = math.NaN()
			}
		}
		n := Cells(s, block[:], math.NaN())
		fast += n
		floats = append(append(floats, block[:n]...), s.Float())
	}
	if (s.End() == nil) != (plain.End() == nil) {
		t.Fatalf("%s: got %v, want %v", text, s.Err(), plain.Err())
	}
	for i := 0; s.Err() == nil && i < max(len(want), len(floats)); i++ {
		if floats[i] != want[i] && (!math.IsNaN(floats[i]) || !math.IsNaN(want[i])) {
			t.Fatalf("%s: cell %d is %v, want %v", text, i, floats[i], want[i])
		}
	}
	return fast
}

// checkFlatObjects compares FlatObjects, with Raw for what it leaves, against encoding/json.
func checkFlatObjects(t *testing.T, text string) (fast int) {
	var want []json.RawMessage
	valid := json.Unmarshal([]byte(text), &want) == nil && want != nil
	s, row := FromBytes([]byte(text)), 0
	for s.Array(); s.More(); row++ {
		var flats [3]Flat
		run, n := s.FlatObjects(flats[:])
		for _, flat := range flats[:n] {
			if got := string(run[flat.Start:flat.End]); valid && got != strings.TrimPrefix(string(want[row]), "null") {
				t.Fatalf("%s: element %d is %s", text, row, got)
			}
			if kind := string(run[flat.TypeStart:flat.TypeEnd]); valid && kind != "" && !strings.Contains(string(want[row]), `"type":"`+kind+`"`) {
				t.Fatalf("%s: element %d has type %s", text, row, kind)
			}
			row, fast = row+1, fast+1
		}
		s.Raw()
	}
	if (s.End() == nil) != valid && len(text) < 10000 {
		t.Fatalf("%s: got %v", text, s.Err())
	}
	return fast
}

func randomList(random *rand.Rand, element func() string) string {
	elements := make([]string, 1+random.IntN(40))
	for i := range elements {
		elements[i] = element()
	}
	text := []byte("[" + strings.Join(elements, ",") + "]")
	if random.IntN(2) == 0 {
		const damage = `0:.,"{}\ -e;?`
		text[random.IntN(len(text))] = damage[random.IntN(len(damage))]
	}
	return string(text)
}

func TestColumnsAgreeWithTheGeneralReaders(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	number := func() string {
		whole := strconv.Itoa(random.IntN(int(math.Pow10(1 + random.IntN(2)*random.IntN(10)))))
		return [...]string{"null", whole, whole, whole, "-" + whole, whole + "." + strconv.Itoa(random.Int())[:1+random.IntN(9)]}[random.IntN(6)]
	}
	object := func() string {
		return [...]string{"null", "{}", `{"type":"T","n":` + number() + `}`, `{"a":"text of some length","b":true}`, `{"a":{"type":"U"}}`}[random.IntN(5)]
	}
	cells, objects := 0, 0
	for range 3000 {
		cells += checkCells(t, randomList(random, number))
		objects += checkFlatObjects(t, randomList(random, object))
	}
	if cells < 5000 || objects < 5000 {
		t.Errorf("only %d cells and %d objects took the fast way", cells, objects)
	}
}

func FuzzColumns(f *testing.F) {
	f.Add(`[1,2,3,4,null,12345678.1234567,0.5,1]`)
	f.Add(`[{"type":"T","a":1,"b":"c"},null,{"d":-1.5},null]`)
	f.Fuzz(func(t *testing.T, text string) {
		checkCells(t, text)
		checkFlatObjects(t, text)
	})
}
