package xray

import (
	"bytes"
	"debug/elf"
	"errors"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/symbolize"
	"github.com/tracefold/tracefold/core/symbolize/demangle"
)

// An instrumentationMap lists the places, or sleds, at which a program can log.
type instrumentationMap struct {
	file string
	// program is "" for YAML, which does not say.
	program      string
	sharedObject bool
	functions    map[uint32]mappedFunction
}

type mappedFunction struct {
	address uint64
	name    string
	// sleds has a bit for each kind of sled. They are numbered as eventKind is.
	sleds uint8
}

func (m *instrumentationMap) add(id uint32, address uint64, name string, sled int) {
	f := mappedFunction{address, name, m.functions[id].sleds}
	if sled >= 0 && sled <= int(entryWithArguments) {
		f.sleds |= 1 << sled
	}
	m.functions[id] = f
}

// readMap returns nil for a symbol file of another kind.
func readMap(file input.File) (*instrumentationMap, error) {
	head, err := io.ReadAll(io.LimitReader(file.Open(), 2048))
	text, textHead := file.AsText(head)
	m := &instrumentationMap{file: file.Name, functions: map[uint32]mappedFunction{}}
	switch {
	case err != nil:
		return nil, err
	case bytes.HasPrefix(head, []byte(elf.ELFMAG)):
		return m, m.readELF(file)
	case bytes.Contains(textHead, []byte("always-instrument:")):
		yaml, err := text.ReadAll()
		if err != nil {
			return nil, err
		}
		return m, m.readYAML(string(yaml))
	}
	return nil, nil
}

func (m *instrumentationMap) readELF(file input.File) error {
	file, err := file.Seekable()
	if err != nil {
		return err
	}
	binary, err := elf.NewFile(file.At)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fault.At(fault.Truncated, file.Size, "the binary is cut off")
	} else if err != nil {
		return err
	}
	section := binary.Section("xray_instr_map")
	if section == nil || section.Type == elf.SHT_NOBITS {
		return fault.New(fault.Mismatch, "this binary has no xray_instr_map, so it did not write the XRay log; give the program that was built with -fxray-instrument")
	}
	data, err := section.Data()
	if err != nil {
		return err
	}
	if err := relocate(binary, section, data); err != nil {
		return err
	}
	m.program = path.Base(file.Name)
	m.sharedObject = binary.Type == elf.ET_DYN && binary.Section(".interp") == nil
	word, read := 8, binary.ByteOrder.Uint64
	if binary.Class == elf.ELFCLASS32 {
		word, read = 4, func(data []byte) uint64 { return uint64(binary.ByteOrder.Uint32(data)) }
	}
	// An id counts the changes of function from one entry to the next.
	var addresses []uint64
	for at := 0; at+4*word <= len(data); at += 4 * word {
		address, kind, version := read(data[at+word:]), data[at+2*word], data[at+2*word+2]
		if version >= 2 {
			address = (address + section.Addr + uint64(at+word)) & (1<<(8*word) - 1)
		}
		if len(addresses) == 0 || addresses[len(addresses)-1] != address {
			addresses = append(addresses, address)
		}
		m.add(uint32(len(addresses)), address, "", int(kind))
	}
	names, err := symbolize.FunctionNames(file, addresses)
	for i, name := range names {
		m.add(uint32(i+1), addresses[i], name, -1)
	}
	return err
}

// relocate fills in the absolute addresses that old compilers left to the loader.
func relocate(binary *elf.File, section *elf.Section, data []byte) error {
	const entrySize = 24
	relocations := binary.Section(".rela.dyn")
	if relocations == nil || binary.Class != elf.ELFCLASS64 || len(data) < 32 || data[18] >= 2 {
		return nil
	}
	table, err := relocations.Data()
	for ; len(table) >= entrySize; table = table[entrySize:] {
		if at := binary.ByteOrder.Uint64(table) - section.Addr; at <= uint64(len(data)-8) && elf.R_SYM64(binary.ByteOrder.Uint64(table[8:])) == 0 {
			copy(data[at:], table[16:entrySize])
		}
	}
	return err
}

// readYAML reads the list of flow mappings that `llvm-xray extract` writes.
func (m *instrumentationMap) readYAML(text string) error {
	sleds := []string{"function-enter", "function-exit", "tail-exit", "log-args-enter"}
	rest := text
	for start := strings.IndexByte(rest, '{'); start >= 0; start = strings.IndexByte(rest, '{') {
		offset := int64(len(text) - len(rest) + start)
		fields := map[string]string{}
		for rest = rest[start:]; rest != "" && rest[0] != '}'; {
			key, value, _ := strings.Cut(rest[1:], ":")
			fields[strings.TrimSpace(key)], rest = cutScalar(value)
		}
		if rest == "" {
			return fault.At(fault.Truncated, offset, "the XRay map ends within an entry")
		}
		id, idErr := strconv.ParseUint(fields["id"], 10, 32)
		address, addressErr := strconv.ParseUint(fields["function"], 0, 64)
		if idErr != nil || addressErr != nil {
			return fault.At(fault.Malformed, offset, "an entry of the XRay map has no id or function")
		}
		m.add(uint32(id), address, demangle.Name(fields["function-name"]), slices.Index(sleds, fields["kind"]))
	}
	return nil
}

// cutScalar returns a value, and the text from the comma or brace after it.
func cutScalar(text string) (value, rest string) {
	text = strings.TrimSpace(text)
	end := 0
	if quoted, err := strconv.QuotedPrefix(text); err == nil && text[0] == '"' {
		value, _ = strconv.Unquote(quoted)
		end = len(quoted)
	}
	// Within single quotes, a quote is doubled.
	for strings.HasPrefix(text[end:], "'") {
		length := strings.IndexByte(text[end+1:], '\'')
		if length < 0 {
			return "", ""
		}
		end += length + 2
	}
	after := strings.IndexAny(text[end:], ",}")
	switch {
	case after < 0:
		return "", ""
	case end == 0:
		value = strings.TrimSpace(text[:after])
	case text[0] == '\'':
		value = strings.ReplaceAll(text[1:end-1], "''", "'")
	}
	return value, text[end+after:]
}
