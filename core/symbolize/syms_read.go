package symbolize

import (
	"cmp"
	"math"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// knownAddresses is one module of a .syms.json, which has only exact addresses.
type knownAddresses map[uint64]*Symbol

func (k knownAddresses) resolve(addresses []uint64) ([]*Symbol, error) {
	symbols := make([]*Symbol, len(addresses))
	for i, address := range addresses {
		symbols[i] = k[address]
	}
	return symbols, nil
}

type symsReader struct {
	*jsonscan.Scanner
	sources []source
	strings []string
	// uses lists where each string goes, since the table may come last.
	uses []stringUse
}

type stringUse struct {
	index int32
	into  *string
}

func readSyms(file input.File) ([]source, error) {
	r := symsReader{Scanner: jsonscan.New(file.Open())}
	for r.Object(); r.NextKey(); {
		switch key := string(r.Key); key {
		case "string_table":
			for r.Array(); r.More(); {
				r.strings = append(r.strings, r.Text())
			}
		case "data", "jit_data":
			for r.Array(); r.More(); {
				r.sources = append(r.sources, r.module(key == "jit_data"))
			}
		default:
			r.Skip()
		}
	}
	if err := r.End(); err != nil {
		return nil, err
	}
	for _, use := range r.uses {
		if use.index < 0 || int(use.index) >= len(r.strings) {
			return nil, fault.New(fault.Malformed, "a symbol names string %d, but string_table has %d", use.index, len(r.strings))
		}
		*use.into = r.strings[use.index]
	}
	return r.sources, nil
}

func (r *symsReader) module(jit bool) source {
	known := knownAddresses{}
	s := source{resolver: known, jit: jit}
	var debugID, codeID string
	var table []*Symbol
	var pairs [][]uint64
	for r.Object(); r.NextKey(); {
		switch key := string(r.Key); {
		case r.Null():
		case key == "debug_name":
			s.name = r.Text()
		case key == "path":
			s.path = r.Text()
		case key == "debug_id":
			debugID = r.Text()
		case key == "code_id":
			codeID = r.Text()
		case key == "file_offsets":
			s.fileOffsets = r.Bool()
		case key == "segments":
			for _, row := range r.rows(3) {
				if len(s.layout) < maxSegments {
					s.layout = append(s.layout, segment{row[0], row[1], row[2]})
				}
			}
		case key == "symbol_table":
			for r.Array(); r.More(); {
				table = append(table, r.symbol())
			}
		case key == "known_addresses":
			pairs = r.rows(2)
		default:
			r.Skip()
		}
	}
	for _, pair := range pairs {
		if pair[1] >= uint64(len(table)) {
			r.Fail("known_addresses names symbol %d, but symbol_table has %d", pair[1], len(table))
			break
		}
		known[pair[0]] = table[pair[1]]
	}
	s.identity, s.path = newIdentity(debugID, codeID), cmp.Or(s.path, s.name)
	return s
}

func (r *symsReader) address() uint64 {
	value := r.Float()
	if !(value >= 0 && value < math.MaxUint64) || value != math.Floor(value) {
		r.Fail("expected a whole number that is not negative")
		return 0
	}
	return uint64(value)
}

func (r *symsReader) rows(width int) (rows [][]uint64) {
	for r.Array(); r.More(); {
		row := make([]uint64, 0, width)
		for r.Array(); r.More(); {
			row = append(row, r.address())
		}
		if len(row) != width {
			r.Fail("expected a list of %d numbers", width)
			return nil
		}
		rows = append(rows, row)
	}
	return rows
}

type symsFrame struct{ function, file, line int32 }

func (r *symsReader) symbol() *Symbol {
	s, name, startUnknown := new(Symbol), int32(profile.None), false
	var frames []symsFrame
	for r.Object(); r.NextKey(); {
		switch key := string(r.Key); {
		case r.Null():
		case key == "rva":
			s.Start = new(r.address())
		case key == "rva_unknown":
			startUnknown = r.Bool()
		case key == "size":
			s.Size = r.address()
		case key == "symbol":
			name = r.Int()
		case key == "frames":
			for r.Array(); r.More(); {
				frames = append(frames, r.frame())
			}
		default:
			r.Skip()
		}
	}
	if startUnknown {
		s.Start = nil
	}
	if frames == nil {
		frames = []symsFrame{{profile.None, profile.None, 0}}
	}
	if outer := &frames[len(frames)-1]; outer.function == profile.None {
		outer.function = name
	}
	s.Frames = make([]Frame, len(frames))
	for i, f := range frames {
		s.Frames[i].Line = f.line
		r.use(f.function, &s.Frames[i].Function)
		r.use(f.file, &s.Frames[i].File)
	}
	return s
}

func (r *symsReader) use(index int32, into *string) {
	if index != profile.None {
		r.uses = append(r.uses, stringUse{index, into})
	}
}

func (r *symsReader) frame() symsFrame {
	f := symsFrame{profile.None, profile.None, 0}
	for r.Object(); r.NextKey(); {
		switch key := string(r.Key); {
		case r.Null():
		case key == "function":
			f.function = r.Int()
		case key == "file":
			f.file = r.Int()
		case key == "line":
			f.line = int32(min(r.address(), math.MaxInt32))
		default:
			r.Skip()
		}
	}
	return f
}
