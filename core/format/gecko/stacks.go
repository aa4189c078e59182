package gecko

import (
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/profile"
)

// The roles of a stack's last frame.
const (
	// executing is the leaf of a sample: its address is that of an instruction.
	executing uint8 = 1 << iota
	// calling is any other frame: its address is the one after the call.
	calling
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

// addStacks appends a thread's stacks to the profile's, where its frames start
// at firstFrame. It moves the address of each calling frame back into its call
// instruction, and splits a frame that is also executing.
func addStacks(p *profile.Profile, t *thread, firstFrame int32) {
	calls := [][]int32{t.stacks.Prefix, t.Markers.Cause, t.JSAllocations.Stack, t.NativeAllocations.Stack}
	roles := make([]uint8, t.stacks.Len())
	mark(roles, t.Samples.Stack, executing)
	for _, column := range calls {
		mark(roles, column, calling)
	}
	frameRoles := make([]uint8, len(t.frames.Location))
	for stack, role := range roles {
		frameRoles[t.stacks.Frame[stack]] |= role
	}
	executingFrames := make([]int32, len(frameRoles))
	for i, role := range frameRoles {
		frame := firstFrame + int32(i)
		executingFrames[i] = frame
		if role&calling != 0 && p.Frames.Address[frame] != profile.None {
			if role&executing != 0 {
				executingFrames[i] = p.Frames.Add(p.Frames.Row(frame))
				p.Frames.InnerWindowID[executingFrames[i]] = p.Frames.InnerWindowID[frame]
			}
			p.Frames.Address[frame]--
		}
	}

	first := int32(p.Stacks.Len())
	for _, column := range calls {
		offset(column, first)
	}
	for stack, frame := range t.stacks.Frame {
		p.Stacks.Add(t.stacks.Prefix[stack], firstFrame+frame)
	}
	sampled := make([]int32, len(roles))
	for stack, role := range roles {
		row, frame := first+int32(stack), executingFrames[t.stacks.Frame[stack]]
		if role == executing {
			p.Stacks.Frame[row] = frame
		} else if role&executing != 0 && frame != p.Stacks.Frame[row] {
			row = p.Stacks.Add(p.Stacks.Prefix[row], frame)
		}
		sampled[stack] = row
	}
	for i, stack := range t.Samples.Stack {
		if stack != profile.None {
			t.Samples.Stack[i] = sampled[stack]
		}
	}
}

func mark(roles []uint8, stacks []int32, role uint8) {
	for _, stack := range stacks {
		if stack != profile.None {
			roles[stack] |= role
		}
	}
}

func offset(stacks []int32, by int32) {
	for i, stack := range stacks {
		if stack != profile.None {
			stacks[i] = stack + by
		}
	}
}
