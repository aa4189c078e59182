package processed

import (
	"math"

	"github.com/tracefold/tracefold/core/profile"
)

// From these versions on, a column of flags says which cells of a row count.
const (
	frameFlagsVersion = 71
	funcFlagsVersion  = 75
)

// The flags of a frame. The last three are those of a function too.
const (
	isInlined = 1 << iota
	hasAddress
	hasCategory
	hasSymbol
	hasLine
	hasColumn
	hasLocation
)

// The other flags of a function.
const (
	isJS = 1 << iota
	isRelevantForJS
	hasResource
	hasSource
)

// unpackFlags brings versions that are newer than the model back to it.
func (sc *scope) unpackFlags() {
	frames, funcs := &sc.Frames, &sc.Funcs
	noneUnless(sc.frameFlags, hasAddress, frames.Address)
	noneUnless(sc.frameFlags, hasAddress, frames.Lib)
	noneUnless(sc.frameFlags, hasCategory, frames.Category, frames.Subcategory)
	noneUnless(sc.frameFlags, hasSymbol, frames.Symbol)
	noneUnless(sc.frameFlags, hasLine, frames.Line)
	noneUnless(sc.frameFlags, hasColumn, frames.Column)
	noneUnless(sc.frameFlags, hasLocation, frames.Location)
	if len(sc.frameFlags) > 0 {
		sc.countInlineDepths()
	}

	for i, flags := range sc.funcFlags {
		funcs.IsJS[i], funcs.RelevantForJS[i] = profile.Flag(flags&isJS != 0), profile.Flag(flags&isRelevantForJS != 0)
	}
	noneUnless(sc.funcFlags, hasResource, funcs.Resource)
	noneUnless(sc.funcFlags, hasSource, funcs.Source)
	noneUnless(sc.funcFlags, hasLine, funcs.Line)
	noneUnless(sc.funcFlags, hasColumn, funcs.Column)
	noneUnless(sc.funcFlags, hasLocation, funcs.Location)
}

func noneUnless[T int32 | float64](flags []uint8, flag uint8, columns ...[]T) {
	for _, column := range columns {
		for i, set := range flags {
			if set&flag == 0 {
				column[i] = profile.None
			}
		}
	}
}

// countInlineDepths puts each inlined frame one level below its caller. It runs
// before indexes are checked, and passes over those that are out of range.
func (sc *scope) countInlineDepths() {
	depths, stacks := sc.Frames.InlineDepth, &sc.Stacks
	for i, flags := range sc.frameFlags {
		depths[i] = flags & isInlined
	}
	isFrame := func(frame int32) bool { return frame >= 0 && int(frame) < len(depths) }
	for i, frame := range stacks.Frame {
		prefix := stacks.Prefix[i]
		if prefix < 0 || int(prefix) >= i || !isFrame(frame) || depths[frame] == 0 {
			continue
		}
		if caller := stacks.Frame[prefix]; isFrame(caller) && caller != frame {
			depths[frame] = max(depths[frame], min(depths[caller], math.MaxUint8-1)+1)
		}
	}
}
