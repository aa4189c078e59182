package symbolize

import (
	"debug/elf"
	"errors"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/symbolize/demangle"
)

// FunctionNames returns the demangled name of the function at each virtual
// address of an ELF file, or "" where it has none.
func FunctionNames(file input.File, addresses []uint64) ([]string, error) {
	file, err := file.Seekable()
	if err != nil {
		return nil, fault.InFile(err, file.Name)
	}
	binary, err := elf.NewFile(file.At)
	if err != nil {
		return nil, fault.InFile(err, file.Name)
	}
	symbols, err := binary.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return nil, fault.InFile(err, file.Name)
	}
	names := make([]string, len(addresses))
	for i, address := range addresses {
		for _, s := range symbols {
			if elf.ST_TYPE(s.Info) == elf.STT_FUNC && address-s.Value < s.Size {
				names[i] = demangle.Name(s.Name)
			}
		}
	}
	return names, nil
}
