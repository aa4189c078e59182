package profile

import (
	"math"
	"testing"
)

func TestEveryCellOfALongColumnIsChecked(t *testing.T) {
	ints, floats := make([]int32, 2*blockSize+5), make([]float64, 2*blockSize+5)
	for i := range ints {
		ints[i], floats[i] = [2]int32{3, -2}[i/4%2], [2]float64{math.NaN(), math.Inf(-1)}[i/4%2]
		if outside, notFinite := firstOutside(ints, 1, 3), firstNotFinite(floats); outside != i || notFinite != i {
			t.Fatalf("found %d and %d, want %d", outside, notFinite, i)
		}
		ints[i], floats[i] = [2]int32{2, None}[i%2], float64(i/2000)*math.MaxFloat64
	}
	if firstOutside(ints, 1, 3) != None || firstNotFinite(floats) != None {
		t.Error("a valid column was refused")
	}
}
