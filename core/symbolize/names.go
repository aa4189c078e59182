package symbolize

import (
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/symbolize/demangle"
)

// FunctionNames returns the demangled name of the function at each virtual
// address of an ELF file, or "" where its symbol table has none.
func FunctionNames(file input.File, addresses []uint64) (names []string, err error) {
	defer func() { err = fault.InFile(err, file.Name) }()
	defer explainDamage(&err)
	sources, err := openBinary(file, openELF)
	if err != nil {
		return nil, err
	}
	table, err := sources[0].resolver.(*elfFile).symbolTable()
	if err != nil {
		return nil, err
	}
	names = make([]string, len(addresses))
	for i, address := range addresses {
		if f := table.find(address); f != nil {
			names[i] = demangle.Name(f.name)
		}
	}
	return names, nil
}
