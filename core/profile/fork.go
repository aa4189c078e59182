package profile

import "slices"

// Fork returns a table with the same strings at the same indexes. Adding to
// either table leaves the other as it is. The texts themselves are not copied.
func (s *Strings) Fork() *Strings {
	fork := &Strings{Texts{slices.Clone(s.chunks), slices.Clone(s.spans)}, slices.Clone(s.slots), s.used}
	if last := len(fork.chunks) - 1; last >= 0 {
		fork.chunks[last] = slices.Clip(fork.chunks[last])
	}
	return fork
}
