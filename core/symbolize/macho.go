package symbolize

import (
	"bufio"
	"debug/macho"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"strings"

	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/symbolize/debuginfo"
)

// machOFile is one architecture of a Mach-O binary, or of the file in a dSYM.
type machOFile struct {
	*macho.File
	content *io.SectionReader
	base    uint64
}

// Numbers from <mach-o/loader.h> and <mach-o/nlist.h> that debug/macho lacks.
const (
	loadUUID           = 0x1b
	loadFunctionStarts = 0x26
	hasInstructions    = 0x80000400
	symbolKindMask     = 0xee // N_STAB and N_TYPE
	symbolInSection    = 0x0e
	subtypeMask        = 0x00ffffff
	subtypeARM64E      = 2
	subtypeHaswell     = 8
)

func openMachO(file input.File) (sources []source, err error) {
	fat, err := macho.NewFatFile(file.At)
	if errors.Is(err, macho.ErrNotFat) {
		thin, err := macho.NewFile(file.At)
		if err != nil {
			return nil, err
		}
		return []source{machOSource(thin, io.NewSectionReader(file.At, 0, file.Size))}, nil
	}
	if err != nil {
		return nil, err
	}
	for _, arch := range fat.Arches {
		if !fits(uint64(arch.Offset), uint64(arch.Size), file.Size) {
			return nil, errCutOff
		}
		sources = append(sources, machOSource(arch.File, io.NewSectionReader(file.At, int64(arch.Offset), int64(arch.Size))))
	}
	return sources, nil
}

func machOSource(parsed *macho.File, content *io.SectionReader) source {
	f := &machOFile{File: parsed, content: content}
	s := source{resolver: f, arch: f.arch()}
	if text := f.Segment("__TEXT"); text != nil {
		// __TEXT begins with the header, so offsets are relative addresses.
		f.base, s.layout = text.Addr, layout{{0, text.Memsz, 0}}
	}
	if uuid := f.command(loadUUID); len(uuid) >= 16 {
		id := hex.EncodeToString(uuid[:16])
		s.identity = newIdentity(id, id)
	}
	return s
}

func (f *machOFile) arch() string {
	switch subtype := f.SubCpu & subtypeMask; {
	case f.Cpu == macho.CpuAmd64 && subtype == subtypeHaswell:
		return "x86_64h"
	case f.Cpu == macho.CpuAmd64:
		return "x86_64"
	case f.Cpu == macho.CpuArm64 && subtype == subtypeARM64E:
		return "arm64e"
	case f.Cpu == macho.CpuArm64:
		return "arm64"
	}
	return ""
}

// command returns the body of a load command, or nil.
func (f *machOFile) command(kind uint32) []byte {
	for _, load := range f.Loads {
		if raw := load.Raw(); len(raw) >= 8 && f.ByteOrder.Uint32(raw) == kind {
			return raw[8:]
		}
	}
	return nil
}

func (f *machOFile) resolve(addresses []uint64) (symbols []*Symbol, err error) {
	defer explainDamage(&err)
	functions, err := f.functionStarts()
	if err != nil {
		return nil, err
	}
	debug, err := f.debugInfo()
	if err != nil {
		return nil, err
	}
	return image{table: newSymbolTable(append(functions, f.functions()...)), debug: debug, base: f.base}.resolve(addresses)
}

// functionStarts returns every function, without names. Symbols have no sizes, so
// each would otherwise take in the stripped functions that follow it.
func (f *machOFile) functionStarts() (functions []function, err error) {
	command := f.command(loadFunctionStarts)
	if len(command) < 8 {
		return nil, nil
	}
	offset, size := f.ByteOrder.Uint32(command), f.ByteOrder.Uint32(command[4:])
	if !fits(uint64(offset), uint64(size), f.content.Size()) {
		return nil, errCutOff
	}
	steps := bufio.NewReaderSize(io.NewSectionReader(f.content, int64(offset), int64(size)), input.HeadSize)
	for address := f.base; ; {
		step, err := binary.ReadUvarint(steps)
		if errors.Is(err, io.EOF) || (err == nil && step == 0) {
			return functions, nil
		} else if err != nil {
			return nil, err
		}
		address += step
		functions = append(functions, function{start: address})
	}
}

func (f *machOFile) functions() (functions []function) {
	if f.Symtab == nil {
		return nil
	}
	for _, s := range f.Symtab.Syms {
		if s.Type&symbolKindMask != symbolInSection || s.Sect == 0 || int(s.Sect) > len(f.Sections) {
			continue
		}
		// The symbol of the header claims the first section but lies before it.
		if section := f.Sections[s.Sect-1]; section.Flags&hasInstructions != 0 && s.Value >= section.Addr {
			name := s.Name
			if !strings.Contains(name, ".") { // or else debug/macho has taken it off
				name = strings.TrimPrefix(name, "_")
			}
			functions = append(functions, function{name: name, start: s.Value, limit: section.Addr + section.Size})
		}
	}
	return functions
}

func (f *machOFile) debugInfo() (data *debuginfo.Data, err error) {
	section := func(name string) *macho.Section { return f.Section(name[:min(len(name), 16)]) }
	var inflated inflation
	data = debuginfo.New(func(name string) debuginfo.Section {
		s := section("__debug_" + name)
		if s == nil {
			s = section("__zdebug_" + name) // as Go's linker writes them
		}
		switch {
		case s == nil:
			return debuginfo.Section{}
		case !fits(uint64(s.Offset), s.Size, f.content.Size()):
			err = errCutOff
			return debuginfo.Section{}
		case s.Name[2] != 'z':
			return debuginfo.Section{Size: s.Size, At: s.ReaderAt}
		}
		content := s.Open()
		var header [len("ZLIB") + 8]byte
		if _, failure := io.ReadFull(content, header[:]); failure != nil {
			err = failure
		}
		return inflated.section(binary.BigEndian.Uint64(header[4:]), func() (io.Reader, error) { return inflate(content) })
	}, f.ByteOrder == binary.BigEndian, f.base+1)
	if err == nil {
		err = inflated.check()
	}
	return data, err
}
