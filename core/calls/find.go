package calls

// frameIndex knows the depth of each open frame. Only Find brings it up to
// date, so a trace whose exits all match costs nothing, and one with many that
// do not is still read in linear time.
type frameIndex struct {
	innermost map[int32]int // a frame to its depth plus 1
	entries   []indexedFrame
}

type indexedFrame struct {
	frame, stack int32
	hidden       int // what innermost held before
}

// Find returns the depth of the innermost open call of a frame, or None.
func (t *Thread) Find(frame int32) int {
	if depth := len(t.open) - 1; depth < 0 || t.open[depth].frame == frame {
		return depth
	}
	t.index.update(t.open)
	return t.index.innermost[frame] - 1
}

func (x *frameIndex) update(open []openFrame) {
	if x.innermost == nil {
		x.innermost = map[int32]int{}
	}
	// Where the stacks agree, so do all the frames below.
	for last := len(x.entries) - 1; last >= 0 && (last >= len(open) || x.entries[last].stack != open[last].stack); last-- {
		x.innermost[x.entries[last].frame] = x.entries[last].hidden
		x.entries = x.entries[:last]
	}
	for _, f := range open[len(x.entries):] {
		x.entries = append(x.entries, indexedFrame{f.frame, f.stack, x.innermost[f.frame]})
		x.innermost[f.frame] = len(x.entries)
	}
}
