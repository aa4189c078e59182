package profile

// The roles of a stack's last frame.
const (
	// executing is the leaf of a sample: its address is that of an instruction.
	executing uint8 = 1 << iota
	// calling is any other frame: its address is the one after the call.
	calling
)

// AppendStacks appends a thread's own stacks, whose frames start at firstFrame
// in p, and makes the thread refer to the new rows. It uses up own.
func (p *Profile) AppendStacks(t *Thread, own *StackTable, firstFrame int32) {
	for _, column := range append(callerColumns(t, own), t.Samples.Stack) {
		offset(column, int32(p.Stacks.Len()))
	}
	for stack, frame := range own.Frame {
		p.Stacks.Add(own.Prefix[stack], firstFrame+frame)
	}
}

// callerColumns returns the columns of stacks that end in a calling frame.
func callerColumns(t *Thread, own *StackTable) [][]int32 {
	return [][]int32{own.Prefix, t.Markers.Cause, t.JSAllocations.Stack, t.NativeAllocations.Stack}
}

// AppendNudgedStacks is AppendStacks for a thread with so many frames, whose
// addresses are as the unwinder found them. It moves the address of each calling
// frame back into its call instruction, and splits a frame that is also executing.
func (p *Profile) AppendNudgedStacks(t *Thread, own *StackTable, firstFrame int32, frames int) {
	roles := make([]uint8, own.Len())
	mark(roles, t.Samples.Stack, executing)
	for _, column := range callerColumns(t, own) {
		mark(roles, column, calling)
	}
	frameRoles := make([]uint8, frames)
	for stack, role := range roles {
		frameRoles[own.Frame[stack]] |= role
	}
	executingFrames := make([]int32, len(frameRoles))
	for i, role := range frameRoles {
		frame := firstFrame + int32(i)
		executingFrames[i] = frame
		if role&calling != 0 && p.Frames.Address[frame] != None {
			if role&executing != 0 {
				executingFrames[i] = p.Frames.Add(p.Frames.Row(frame))
				p.Frames.InnerWindowID[executingFrames[i]] = p.Frames.InnerWindowID[frame]
			}
			p.Frames.Address[frame]--
		}
	}

	first := int32(p.Stacks.Len())
	p.AppendStacks(t, own, firstFrame)
	sampled := make([]int32, len(roles))
	for stack, role := range roles {
		row, frame := first+int32(stack), executingFrames[own.Frame[stack]]
		if role == executing {
			p.Stacks.Frame[row] = frame
		} else if role&executing != 0 && frame != p.Stacks.Frame[row] {
			row = p.Stacks.Add(p.Stacks.Prefix[row], frame)
		}
		sampled[stack] = row
	}
	for i, stack := range t.Samples.Stack {
		if stack != None {
			t.Samples.Stack[i] = sampled[stack-first]
		}
	}
}

func mark(roles []uint8, stacks []int32, role uint8) {
	for _, stack := range stacks {
		if stack != None {
			roles[stack] |= role
		}
	}
}

func offset(stacks []int32, by int32) {
	for i, stack := range stacks {
		if stack != None {
			stacks[i] = stack + by
		}
	}
}
