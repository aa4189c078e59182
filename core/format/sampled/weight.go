// Package sampled holds what the formats of other profilers have in common:
// lines of text, stacks of frames, native code, and kinds and units of weight.
package sampled

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/profile"
)

// Unit is a unit of a file, in the terms of a profile.
type Unit struct {
	// Type is a Samples.WeightType.
	Type string
	// One of the file's units is times/per of the profile's. The two stay apart
	// so that 1,500,000 ns become exactly 1.5 ms.
	times, per float64
}

// Convert returns a value of the file as a weight.
func (u Unit) Convert(value float64) float64 { return value * u.times / u.per }

// Millionths is the unit in which formats of whole numbers hold fractional counts.
const Millionths = "millionths"

// UnitNamed returns a unit by any of its usual names. What is neither time nor
// memory is a count.
func UnitNamed(name string) Unit {
	switch strings.ToLower(name) {
	case "nanoseconds", "nanosecond", "ns":
		return Unit{profile.WeightTime, 1, 1e6}
	case "microseconds", "microsecond", "us", "µs":
		return Unit{profile.WeightTime, 1, 1e3}
	case "milliseconds", "millisecond", "ms":
		return Unit{profile.WeightTime, 1, 1}
	case "seconds", "second", "sec", "s":
		return Unit{profile.WeightTime, 1e3, 1}
	case "bytes", "byte", "b":
		return Unit{profile.WeightBytes, 1, 1}
	case "kilobytes", "kilobyte", "kbyte", "kb":
		return Unit{profile.WeightBytes, 1 << 10, 1}
	case "megabytes", "megabyte", "mbyte", "mb":
		return Unit{profile.WeightBytes, 1 << 20, 1}
	case Millionths:
		return Unit{profile.WeightSamples, 1, 1e6}
	}
	return Unit{profile.WeightSamples, 1, 1}
}

// AdoptUnit is UnitNamed for the unit of a profile's weights, which may be ticks.
func AdoptUnit(p *profile.Profile, name string) Unit {
	if name != profile.Ticks {
		return UnitNamed(name)
	}
	p.Meta.SetTicks()
	return UnitNamed("ms")
}

// ChooseWeight returns the index of the wanted kind of weight, or of the usual
// one if none is wanted, and lists the kinds in p.Weights.
func ChooseWeight(p *profile.Profile, kinds []string, usual int, wanted string) (int, error) {
	chosen := usual
	if wanted != "" {
		if chosen = slices.Index(kinds, wanted); chosen < 0 {
			return 0, fmt.Errorf("%w (the file has %s)",
				fault.Unknown(fault.NotFound, "weight", wanted, slices.Values(kinds)), strings.Join(kinds, ", "))
		}
	}
	p.Weights = slices.Concat(kinds[chosen:chosen+1], kinds[:chosen], kinds[chosen+1:])
	return chosen, nil
}

// Untimed returns the samples of a format that has no clock, and converts the
// values in place. The samples follow each other from time 0: each lasts its
// weight if that is a time, or else 1 ms.
func Untimed(stacks []int32, values []float64, unit Unit) profile.Samples {
	times, now := make([]float64, len(stacks)), 0.0
	for i, value := range values {
		values[i], times[i] = unit.Convert(value), profile.RoundTime(now)
		if unit.Type == profile.WeightTime {
			now += math.Abs(values[i])
		} else {
			now++
		}
	}
	return profile.Samples{Time: times, Stack: stacks, Weight: values, WeightType: unit.Type}
}

// NewBuilder returns a builder of an empty profile that names its origin.
func NewBuilder(tool string) *profile.Builder {
	b := profile.NewBuilder(profile.New())
	b.Meta.Product = tool
	b.Meta.Extra.SetText("importedFrom", tool)
	return b
}
