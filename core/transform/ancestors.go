package transform

// Ancestors finds a row's ancestors in logarithmic time, by one skew-binary
// jump pointer for each row.
type Ancestors struct {
	prefix, depth, jump []int32
}

// NewAncestors indexes a forest in which parents precede their children.
func NewAncestors(prefix []int32) *Ancestors {
	depth, jump := make([]int32, len(prefix)), make([]int32, len(prefix))
	for row, parent := range prefix {
		if parent == none {
			jump[row] = int32(row)
			continue
		}
		depth[row], jump[row] = depth[parent]+1, parent
		if far := jump[parent]; depth[parent]-depth[far] == depth[far]-depth[jump[far]] {
			jump[row] = jump[far]
		}
	}
	return &Ancestors{prefix, depth, jump}
}

// Depth is 0 for a root.
func (a *Ancestors) Depth(row int32) int32 { return a.depth[row] }

// At returns the ancestor at a depth, or the row itself if it is no deeper.
func (a *Ancestors) At(row, depth int32) int32 {
	for a.depth[row] > depth {
		if far := a.jump[row]; a.depth[far] >= depth {
			row = far
		} else {
			row = a.prefix[row]
		}
	}
	return row
}
