package processed

import (
	"slices"

	"github.com/tracefold/tracefold/core/marker/upgrade"
	"github.com/tracefold/tracefold/core/profile"
)

// nudgedVersion moved return addresses back into their call instructions.
const nudgedVersion = 38

// shareLibs lists the libraries that threads use, once each.
func shareLibs(d *document) {
	d.Libs = nil
	shared := profile.NewBuilder(d.Profile)
	for _, sc := range d.own {
		indexes := slices.Repeat([]int32{profile.None}, len(sc.libs))
		for _, column := range [][]int32{sc.resourceLib, sc.Symbols.Lib, sc.Frames.Lib} {
			for _, lib := range column {
				if lib != profile.None && indexes[lib] == profile.None {
					indexes[lib] = shared.Lib(upgrade.SharedLib(sc.libs[lib]))
				}
			}
			lookUp(column, indexes)
		}
	}
}

// sharer joins the tables of threads. Equal resources, functions and symbols
// become one; frames and stacks are only put end to end.
type sharer struct {
	*scope
	resources map[[4]int32]int32
	funcs     map[profile.Func]int32
	symbols   map[symbolKey]int32
}

// symbolKey has a name only if the address is unknown.
type symbolKey struct {
	lib, name int32
	address   float64
}

func shareTables(d *document) {
	s := sharer{d.shared, map[[4]int32]int32{}, map[profile.Func]int32{}, map[symbolKey]int32{}}
	for _, sc := range d.own {
		lookUp(sc.Funcs.Resource, renumbered(sc.Resources.Len(), sc, s.addResource))
		lookUp(sc.Frames.Func, renumbered(sc.Funcs.Len(), sc, s.addFunc))
		lookUp(sc.Frames.Symbol, renumbered(sc.Symbols.Len(), sc, s.addSymbol))
		firstFrame, frames := int32(d.Frames.Len()), sc.Frames.Len()
		moveRows(d.Frames.Table(), sc.Frames.Table())
		if d.version < nudgedVersion {
			d.AppendNudgedStacks(sc.Threads[0], &sc.Stacks, firstFrame, frames)
		} else {
			d.AppendStacks(sc.Threads[0], &sc.Stacks, firstFrame)
		}
		sc.Stacks = profile.StackTable{}
	}
}

func renumbered(rows int, sc *scope, add func(*scope, int32) int32) []int32 {
	indexes := make([]int32, rows)
	for row := range indexes {
		indexes[row] = add(sc, int32(row))
	}
	return indexes
}

func (s *sharer) addResource(sc *scope, row int32) int32 {
	name, host, kind, lib := sc.Resources.Name[row], sc.Resources.Host[row], sc.Resources.Type[row], sc.resourceLib[row]
	return profile.Remember(s.resources, [4]int32{name, host, int32(kind), lib}, func() int32 {
		s.resourceLib = append(s.resourceLib, lib)
		return s.Resources.Add(name, host, kind)
	})
}

func (s *sharer) addFunc(sc *scope, row int32) int32 {
	fn := sc.Funcs.Row(row)
	return profile.Remember(s.funcs, fn, func() int32 { return s.Funcs.Add(fn) })
}

func (s *sharer) addSymbol(sc *scope, row int32) int32 {
	from := &sc.Symbols
	key := symbolKey{from.Lib[row], profile.None, from.Address[row]}
	if key.address == 0 {
		key.name = from.Name[row]
	}
	return profile.Remember(s.symbols, key, func() int32 { return s.Symbols.Add(key.lib, from.Name[row], key.address, from.Size[row]) })
}

func moveRows(to, from profile.Table) {
	for i, c := range to.Columns {
		moveCells(c.Ints, from.Columns[i].Ints)
		moveCells(c.Floats, from.Columns[i].Floats)
		moveCells(c.Bytes, from.Columns[i].Bytes)
	}
}

func moveCells[T any](to, from *[]T) {
	if to != nil {
		*to, *from = append(profile.Grow(*to, len(*from)), *from...), nil
	}
}
