package symbolize

import (
	"bytes"
	"debug/elf"
	"errors"
)

// stubs names the entries of an x86-64 procedure linkage table "name@plt". No
// symbol covers them, but each jumps through a slot that a relocation names.
func (f *elfFile) stubs() (functions []function, err error) {
	if f.Machine != elf.EM_X86_64 || f.Class != elf.ELFCLASS64 {
		return nil, nil
	}
	slots := map[uint64]uint32{} // the address of a slot to its function
	for _, section := range []string{".plt", ".plt.sec", ".plt.got"} {
		code, err := f.head(section, maxStubBytes)
		if err != nil {
			return nil, err
		}
		if len(code) == 0 {
			continue
		}
		s, size := f.Section(section), uint64(16)
		if s.Entsize == 8 {
			size = 8
		}
		for start := s.Addr; uint64(len(code)) >= size; start, code = start+size, code[size:] {
			const endbr64, bnd, jump = "\xf3\x0f\x1e\xfa", "\xf2", "\xff\x25"
			rest := bytes.TrimPrefix(bytes.TrimPrefix(code[:size], []byte(endbr64)), []byte(bnd))
			if rest, ok := bytes.CutPrefix(rest, []byte(jump)); ok && len(rest) >= 4 {
				next := start + size - uint64(len(rest)) + 4
				slots[next+uint64(int32(f.ByteOrder.Uint32(rest)))] = uint32(len(functions))
				functions = append(functions, function{start: start, size: size})
			}
		}
	}
	if functions == nil {
		return nil, nil
	}
	return functions, f.nameStubs(functions, slots)
}

const maxStubBytes = 64 << 20

func (f *elfFile) nameStubs(stubs []function, slots map[uint64]uint32) error {
	symbols, err := f.DynamicSymbols()
	if errors.Is(err, elf.ErrNoSymbols) {
		return nil
	} else if err != nil {
		return err
	}
	for _, section := range []string{".rela.plt", ".rela.dyn"} {
		const size = 24
		relocations, err := f.head(section, maxStubBytes)
		if err != nil {
			return err
		}
		for ; len(relocations) >= size; relocations = relocations[size:] {
			// debug/elf leaves out symbol 0, which most relocations have.
			if symbol := int(elf.R_SYM64(f.ByteOrder.Uint64(relocations[8:]))) - 1; symbol >= 0 && symbol < len(symbols) {
				if stub, ok := slots[f.ByteOrder.Uint64(relocations)]; ok {
					stubs[stub].name = symbols[symbol].Name + "@plt"
				}
			}
		}
	}
	return nil
}
