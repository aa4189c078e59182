package symbolize

import (
	"bufio"
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/klauspost/compress/zlib"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/symbolize/debuginfo"
)

// elfFile is an ELF binary or a separate debug file.
type elfFile struct {
	*elf.File
	content      io.ReaderAt
	base         uint64
	supplementID identity
	supplement   *elfFile
}

const (
	// maxInflated bounds the compressed sections of one file, which stay in memory.
	maxInflated = 2 << 30
	// maxTable bounds a symbol table or its strings.
	maxTable = 1 << 30
	// maxNote is how much is read of a section that holds an id or a file name.
	maxNote = 64 << 10
)

func openELF(file input.File) ([]source, error) {
	parsed, err := elf.NewFile(file.At)
	if err != nil {
		return nil, err
	}
	for _, s := range parsed.Sections {
		if s.Type != elf.SHT_NOBITS && s.Type != elf.SHT_NULL && !fits(s.Offset, s.FileSize, file.Size) {
			return nil, errCutOff
		}
	}
	f := &elfFile{File: parsed, content: file.At}
	if i := slices.IndexFunc(f.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_LOAD }); i >= 0 {
		f.base = f.Progs[i].Vaddr
	}
	s := source{resolver: f}
	s.layout, s.layoutImplied = f.layout()
	if s.identity, err = f.identity(); err != nil {
		return nil, err
	}
	link, err := f.head(".gnu_debuglink", maxNote)
	if err != nil {
		return nil, err
	}
	if name, rest, _ := bytes.Cut(link, []byte{0}); len(rest) >= 4 {
		s.link = debugLink{string(name), f.ByteOrder.Uint32(rest[len(rest)-4:])}
	}
	link, err = f.head(".gnu_debugaltlink", maxNote)
	_, id, _ := bytes.Cut(link, []byte{0})
	f.supplementID = identityOfBuildID(id)
	return []source{s}, err
}

// head returns the first bytes of a section, or nil if the file lacks them.
func (f *elfFile) head(name string, limit int64) ([]byte, error) {
	s := f.Section(name)
	if s == nil || s.Type == elf.SHT_NOBITS {
		return nil, nil
	}
	return io.ReadAll(io.LimitReader(s.Open(), limit))
}

func (f *elfFile) identity() (identity, error) {
	var notes []io.Reader
	for _, s := range f.Sections {
		if s.Type == elf.SHT_NOTE {
			notes = append(notes, s.Open())
		}
	}
	for _, p := range f.Progs {
		if p.Type == elf.PT_NOTE && len(f.Sections) == 0 {
			notes = append(notes, p.Open())
		}
	}
	for _, from := range notes {
		data, err := io.ReadAll(io.LimitReader(from, maxNote))
		if id := f.buildID(data); id != nil || err != nil {
			return identityOfBuildID(id), err
		}
	}
	// Breakpad and samply identify a binary that has no build id by its first code.
	code, err := f.head(".text", 4096)
	var hash [16]byte
	for i, b := range code {
		hash[i%len(hash)] ^= b
	}
	return identity{breakpad: identityOfBuildID(hash[:]).breakpad}, err
}

func (f *elfFile) buildID(notes []byte) []byte {
	const header, buildIDType = 12, 3
	padded := func(n uint64) uint64 { return (n + 3) &^ 3 }
	for len(notes) >= header {
		nameSize, size := uint64(f.ByteOrder.Uint32(notes)), uint64(f.ByteOrder.Uint32(notes[4:]))
		start := header + padded(nameSize)
		if start+size > uint64(len(notes)) {
			break
		}
		if f.ByteOrder.Uint32(notes[8:]) == buildIDType && string(notes[header:header+nameSize]) == "GNU\x00" {
			return notes[start : start+size]
		}
		notes = notes[min(start+padded(size), uint64(len(notes))):]
	}
	return nil
}

// layout returns the executable segments. A separate debug file keeps their
// addresses but not their offsets. These follow from how linkers place segments:
// each at the first offset after the last that agrees with its address.
func (f *elfFile) layout() (l layout, implied bool) {
	implied = slices.ContainsFunc(f.Progs, func(p *elf.Prog) bool {
		return p.Type == elf.PT_LOAD && p.Flags&elf.PF_W == 0 && p.Filesz < p.Memsz
	})
	end := uint64(0)
	for _, p := range f.Progs {
		if p.Type != elf.PT_LOAD {
			continue
		}
		offset := p.Off
		if implied {
			offset = end + (p.Vaddr-end)%max(p.Align, 1)
		}
		if end = offset + p.Memsz; p.Flags&elf.PF_X != 0 && len(l) < maxSegments {
			l = append(l, segment{offset, p.Memsz, p.Vaddr - f.base})
		}
	}
	return l, implied
}

func (f *elfFile) isSeparate() bool {
	text := f.Section(".text")
	return text != nil && text.Type == elf.SHT_NOBITS
}

func (f *elfFile) resolve(addresses []uint64) (symbols []*Symbol, err error) {
	defer explainDamage(&err)
	if f.Type == elf.ET_REL {
		return nil, fault.New(fault.Unsupported, "this is an object file or a kernel module; only linked programs and libraries can be read")
	}
	table, err := f.symbolTable()
	if err != nil {
		return nil, err
	}
	debug, err := f.debugInfo()
	if err == nil && f.supplement != nil {
		debug.Supplement, err = f.supplement.debugInfo()
	}
	if err != nil {
		return nil, err
	}
	return image{table, debug, f.base, f.isSeparate()}.resolve(addresses)
}

func (f *elfFile) symbolTable() (symbolTable, error) {
	for _, s := range f.Sections {
		if (s.Type == elf.SHT_SYMTAB || s.Type == elf.SHT_DYNSYM || s.Type == elf.SHT_STRTAB) && s.Size > maxTable {
			return nil, fault.New(fault.Limit, "the section %s has %d MB, and the limit is %d MB", s.Name, s.Size>>20, maxTable>>20)
		}
	}
	symbols, err := f.Symbols()
	if errors.Is(err, elf.ErrNoSymbols) {
		symbols, err = f.DynamicSymbols()
	}
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return nil, err
	}
	functions, err := f.stubs()
	if err != nil {
		return nil, err
	}
	functions = slices.Grow(functions, len(symbols))
	file := "" // of the local symbols that follow
	for i := range symbols {
		s := &symbols[i]
		kind := elf.ST_TYPE(s.Info)
		if kind == elf.STT_FILE {
			file = s.Name
		}
		if int(s.Section) >= len(f.Sections) || f.Sections[s.Section].Flags&elf.SHF_EXECINSTR == 0 || s.Name == "" {
			continue
		}
		// Assembly often has no type. ARM and RISC-V mark code and data with $x and $d.
		if kind != elf.STT_FUNC && kind != elf.STT_GNU_IFUNC && (kind != elf.STT_NOTYPE || s.Name[0] == '$' || strings.HasPrefix(s.Name, ".L")) {
			continue
		}
		section := f.Sections[s.Section]
		fn := function{name: s.Name, start: s.Value, size: s.Size, limit: section.Addr + section.Size}
		if f.Machine == elf.EM_ARM {
			fn.start &^= 1 // the bit that selects Thumb
		}
		if elf.ST_BIND(s.Info) == elf.STB_LOCAL {
			fn.file = file
		}
		functions = append(functions, fn)
	}
	return newSymbolTable(functions), nil
}

func (f *elfFile) debugInfo() (*debuginfo.Data, error) {
	codeStart := uint64(math.MaxUint64)
	for _, s := range f.Sections {
		if s.Flags&elf.SHF_EXECINSTR != 0 {
			codeStart = min(codeStart, s.Addr)
		}
	}
	var inflated inflation
	data := debuginfo.New(func(name string) debuginfo.Section {
		s := f.Section(".debug_" + name)
		if s == nil {
			s = f.Section(".zdebug_" + name)
		}
		switch {
		case s == nil || s.Type == elf.SHT_NOBITS:
			return debuginfo.Section{}
		case s.Flags&elf.SHF_COMPRESSED == 0 && s.Name[1] != 'z':
			return debuginfo.Section{Size: s.Size, At: s.ReaderAt}
		}
		content := s.Open() // which also sets the size of a .zdebug section
		return inflated.section(s.Size, func() (io.Reader, error) {
			if raw := f.zlibStream(s); raw != nil {
				return inflate(raw)
			}
			return content, nil
		})
	}, f.Data == elf.ELFDATA2MSB, codeStart)
	return data, inflated.check()
}

// zlibStream returns what follows the header of the usual kind of compressed
// section, or nil for another kind. debug/elf would read it 4 KiB at a time.
func (f *elfFile) zlibStream(s *elf.Section) io.Reader {
	raw := io.NewSectionReader(f.content, int64(s.Offset), int64(s.FileSize))
	var header elf.Chdr64
	if f.Class != elf.ELFCLASS64 || s.Flags&elf.SHF_COMPRESSED == 0 ||
		binary.Read(raw, f.ByteOrder, &header) != nil || header.Type != uint32(elf.COMPRESS_ZLIB) {
		return nil
	}
	return raw
}

func inflate(compressed io.Reader) (io.Reader, error) {
	return zlib.NewReader(bufio.NewReaderSize(compressed, 256<<10))
}

// inflation sums the sizes that compressed sections claim.
type inflation uint64

func (total *inflation) section(size uint64, inflate func() (io.Reader, error)) debuginfo.Section {
	*total += inflation(min(size, maxInflated+1))
	return debuginfo.Section{Size: size, Inflate: inflate}
}

func (total *inflation) check() error {
	if *total > maxInflated {
		return fault.New(fault.Limit, "its compressed debug sections unpack to more than %d MB; unpack them with objcopy --decompress-debug-sections", maxInflated>>20)
	}
	return nil
}
