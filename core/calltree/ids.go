package calltree

import (
	"slices"

	"github.com/tracefold/tracefold/core/profile"
)

// IDs numbers the paths of functions that a user has been shown, so that a
// path has one id in all trees. The empty path is 0. The zero value is ready.
type IDs struct {
	index      profile.PairIndex
	parent, fn []int32 // by id less 1
}

func (x *IDs) child(parent, fn int32) int32 {
	fresh := int32(len(x.fn)) + 1
	id := x.index.Intern(parent, fn, fresh)
	if id == fresh {
		x.parent, x.fn = profile.Push(x.parent, parent), profile.Push(x.fn, fn)
	}
	return id
}

func (x *IDs) has(id int32) bool { return id > 0 && int(id) <= len(x.fn) }

// Path returns the functions that lead to an id, from the top of its tree.
func (x *IDs) Path(id int32) []int32 {
	var path []int32
	for ; x.has(id); id = x.parent[id-1] {
		path = append(path, x.fn[id-1])
	}
	slices.Reverse(path)
	return path
}
