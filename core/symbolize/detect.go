package symbolize

import (
	"bytes"
	"encoding/binary"

	"github.com/tracefold/tracefold/core/jsonscan"
)

// IsSymbolFile reports whether a file that begins with head is an ELF or Mach-O
// binary, a Breakpad symbol file, a .syms.json or a perf map.
func IsSymbolFile(head []byte) bool {
	return isELF(head) || isMachO(head) || isBreakpad(head) || isSymsJSON(head) || isPerfMap(head)
}

// IsXRayMap recognizes the YAML of `llvm-xray extract`. It names the ids of a log
// and no addresses, so it serves that reader, and Attach passes over it.
func IsXRayMap(head []byte) bool {
	start := head[:min(len(head), 1024)]
	return bytes.HasPrefix(start, []byte("---")) && bytes.Contains(start, []byte(" always-instrument:"))
}

func isELF(head []byte) bool { return bytes.HasPrefix(head, []byte("\x7fELF")) }

func isMachO(head []byte) bool {
	if len(head) < 8 {
		return false
	}
	switch binary.BigEndian.Uint32(head) {
	case 0xfeedface, 0xfeedfacf, 0xcefaedfe, 0xcffaedfe:
		return true
	case 0xcafebabe, 0xcafebabf:
		// A Java class has the same magic, and a version of 45 or more here.
		return binary.BigEndian.Uint32(head[4:]) < 45
	}
	return false
}

func isBreakpad(head []byte) bool {
	line, _, _ := bytes.Cut(head, []byte("\n"))
	fields := bytes.SplitN(line, []byte(" "), 5)
	return len(fields) == 5 && string(fields[0]) == "MODULE" && len(fields[3]) >= 32 && isHex(fields[3])
}

func isSymsJSON(head []byte) bool {
	s := jsonscan.FromBytes(head)
	for s.Object(); s.NextKey(); s.Skip() {
		switch string(s.Key) {
		case "string_table":
			return true
		case "data":
			return bytes.Contains(head, []byte(`"debug_id"`)) || bytes.Contains(head, []byte(`"known_addresses"`)) ||
				bytes.Contains(head, []byte(`"rva"`))
		}
	}
	return false
}

// isPerfMap wants "START SIZE name" on every whole line that is not blank.
func isPerfMap(head []byte) bool {
	if end := bytes.LastIndexByte(head, '\n'); end >= 0 {
		head = head[:end]
	}
	entries := 0
	for line := range bytes.Lines(head) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		fields := bytes.SplitN(bytes.TrimPrefix(line, []byte("0x")), []byte(" "), 3)
		if len(fields) < 3 || len(fields[0]) < 5 || !isHex(fields[0]) || !isHex(bytes.TrimPrefix(fields[1], []byte("0x"))) {
			// The name of a regular expression can hold line ends.
			return entries >= 8
		}
		entries++
	}
	return entries > 0
}

func isHex(text []byte) bool {
	return len(text) > 0 && len(bytes.Trim(text, "0123456789abcdefABCDEF")) == 0
}
