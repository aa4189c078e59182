package profile

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestSortedOrderIsAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		keys, want := make([]float64, random.IntN(40)), []int32(nil)
		disorder := 1 + random.IntN(30)
		for i := range keys {
			keys[i], want = float64((i+random.IntN(disorder))/3), append(want, int32(i))
		}
		slices.SortStableFunc(want, func(a, b int32) int { return cmp.Compare(keys[a], keys[b]) })
		if slices.IsSorted(keys) {
			want = nil
		}
		if got := SortedOrder(keys); !slices.Equal(got, want) {
			t.Fatalf("%v: got %v, want %v", keys, got, want)
		}
	}
}

func TestStringsAreInternedAsAMapWould(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var table Strings
	want := map[string]int32{}
	for range 20_000 {
		text := strings.Repeat("ab", random.IntN(12)) + string(rune(random.IntN(300))) + strings.Repeat("c", random.IntN(9))
		if _, known := want[text]; !known {
			want[text] = int32(len(want))
		}
		if got := table.Intern(text); got != want[text] || table.Get(got) != text {
			t.Fatalf("%q is %d, want %d", text, got, want[text])
		}
	}
}

func TestTruncateKeepsEarlierTexts(t *testing.T) {
	var texts Texts
	for _, size := range []int{3, firstChunk, 5, 4 * firstChunk} {
		texts.Add([]byte(strings.Repeat("x", size)))
	}
	texts.Truncate(2)
	if added := texts.Add([]byte("new")); added != 2 || texts.Get(2) != "new" || texts.Get(1) != strings.Repeat("x", firstChunk) {
		t.Errorf("text %d is %q", added, texts.Get(added))
	}
}
