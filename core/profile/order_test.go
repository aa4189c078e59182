package profile

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortStableAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 200 {
		got := make([][2]int, n)
		for i := range got {
			got[i] = [2]int{random.IntN(1 + n%9), i}
		}
		want := slices.Clone(got)
		slices.SortStableFunc(want, func(a, b [2]int) int { return a[0] - b[0] })
		if SortStable(got, func(a, b *[2]int) int { return a[0] - b[0] }); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
