package gecko

import (
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/profile"
)

// check validates the indexes that refer to the thread's own tables.
func (t *thread) check() error {
	var sizes [profile.RefCount]int
	sizes[profile.StackRef], sizes[profile.FrameRef] = t.stacks.Len(), len(t.frames.Location)
	sizes[profile.StringRef] = len(t.strings.shared)
	one := func(table, name string, cells *[]int32, ref profile.Ref, traits profile.Traits) profile.Table {
		return profile.Table{Name: table, Columns: []profile.Column{{Name: name, Ints: cells, Ref: ref, Traits: traits}}}
	}
	for _, table := range []profile.Table{
		t.stacks.Table(),
		one("frameTable", "location", &t.frames.Location, profile.StringRef, 0),
		one("markers", "name", &t.Markers.Name, profile.StringRef, 0),
		one("markers", "stack", &t.Markers.Cause, profile.StackRef, profile.Nullable),
		one("samples", "stack", &t.Samples.Stack, profile.StackRef, profile.Nullable),
		one("jsAllocations", "stack", &t.JSAllocations.Stack, profile.StackRef, profile.Nullable),
		one("nativeAllocations", "stack", &t.NativeAllocations.Stack, profile.StackRef, profile.Nullable),
	} {
		if err := table.Validate(&sizes); err != nil {
			return fault.New(fault.Malformed, "thread %q: %w", t.members.Text("name"), err)
		}
	}
	return t.stacks.ValidateOrder()
}
