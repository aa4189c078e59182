package xray

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// The bits of an id above objectShift number a shared object, or are 0 for the program.
const objectShift = 24

// nameFunctions makes a frame for each function of the log.
func (b *builder) nameFunctions(symbols []input.File) error {
	m, err := b.chooseMap(symbols)
	if err != nil {
		return err
	}
	unnamed := 0
	for _, f := range b.functions {
		name, resource := "#"+strconv.Itoa(int(f.id%(1<<objectShift))), int32(profile.None)
		if object := f.id >> objectShift; object != 0 {
			name += " in object " + strconv.Itoa(int(object))
		} else if m != nil {
			if name = cmp.Or(m.functions[f.id].name, name); m.program != "" {
				resource = b.out.LibraryResource(m.program)
			}
		}
		if name[0] == '#' {
			unnamed++
		}
		row := profile.FuncNamed(b.out.Strings.Intern(name))
		row.Resource = resource
		b.frames = append(b.frames, b.out.Frame(profile.FrameOf(b.out.Func(row))))
	}
	if m == nil && unnamed > 0 {
		b.notice("Functions show their XRay ids. For names, add the program, or the output of `llvm-xray extract --symbolize`, as symbols.")
	} else if unnamed > 0 {
		b.notice("%d functions show their XRay ids, since %s has no names for them.", unnamed, m.file)
	}
	return nil
}

// chooseMap returns the one map that fits the log, or nil if there is none to try.
// A log names no program, so a map can only be ruled out.
func (l *log) chooseMap(symbols []input.File) (*instrumentationMap, error) {
	var fitting []*instrumentationMap
	var misfit, other error
	for _, file := range symbols {
		m, err := readMap(file)
		switch {
		case err != nil:
			other = cmp.Or(other, fault.InFile(err, file.Name))
		case m == nil:
		case l.misfit(m) != "":
			misfit = cmp.Or(misfit, fault.InFile(fault.New(fault.Mismatch, "this XRay map cannot belong to %s: %s", l.name, l.misfit(m)), file.Name))
		default:
			fitting = append(fitting, m)
		}
	}
	if len(fitting) == 0 {
		return nil, cmp.Or(misfit, other)
	}
	// The runtime names a log xray-log.PROGRAM.RANDOM.
	fitting = prefer(fitting, func(m *instrumentationMap) bool {
		return strings.HasPrefix(path.Base(l.name), "xray-log."+m.program+".")
	})
	fitting = prefer(fitting, func(m *instrumentationMap) bool { return !m.sharedObject })
	chosen := fitting[0]
	for _, m := range fitting[1:] {
		for _, f := range l.functions {
			ours, theirs := chosen.functions[f.id], m.functions[f.id]
			if ours.address != theirs.address {
				return nil, fault.New(fault.Usage, "the XRay maps of both %s and %s could belong to this log; give only the right one", chosen.file, m.file)
			}
			ours.name = cmp.Or(ours.name, theirs.name)
			chosen.functions[f.id] = ours
		}
		chosen.program = cmp.Or(chosen.program, m.program)
	}
	return chosen, nil
}

// prefer returns the maps that are good, or all if none is.
func prefer(maps []*instrumentationMap, good func(*instrumentationMap) bool) []*instrumentationMap {
	if !slices.ContainsFunc(maps, good) {
		return maps
	}
	return slices.DeleteFunc(maps, func(m *instrumentationMap) bool { return !good(m) })
}

// misfit names a record that the code of the map cannot have written, or is "".
func (l *log) misfit(m *instrumentationMap) string {
	// Some processors log a tail call as a plain exit.
	needs := [...]struct {
		sleds uint8
		what  string
	}{
		entry: {1<<entry | 1<<entryWithArguments, "an entry"}, exit: {1<<exit | 1<<tailExit, "an exit"},
		tailExit: {1 << tailExit, "a tail call"}, entryWithArguments: {1 << entryWithArguments, "an entry with arguments"},
	}
	for _, f := range l.functions {
		if f.id>>objectShift != 0 {
			continue
		}
		mapped, known := m.functions[f.id]
		if !known {
			return fmt.Sprintf("the log has function %d, and the map has %d functions", f.id, len(m.functions))
		}
		for kind, need := range needs {
			if f.kinds&(1<<kind) != 0 && mapped.sleds&need.sleds == 0 {
				return fmt.Sprintf("the log has %s of function %d, and the map has none", need.what, f.id)
			}
		}
	}
	return ""
}
