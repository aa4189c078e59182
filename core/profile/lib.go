package profile

import (
	"encoding/hex"
	"slices"
	"strings"
)

// SetBuildID sets both ids from the raw build id of a little-endian ELF file.
// An id that is empty or all zeros, as recorders write for none, sets nothing.
func (l *Lib) SetBuildID(id []byte) {
	if !slices.ContainsFunc(id, func(b byte) bool { return b != 0 }) {
		return
	}
	// Breakpad reads the first 16 bytes as a GUID, whose first three fields are numbers.
	var guid [16]byte
	copy(guid[:], id)
	slices.Reverse(guid[0:4])
	slices.Reverse(guid[4:6])
	slices.Reverse(guid[6:8])
	l.BreakpadID = strings.ToUpper(hex.EncodeToString(guid[:])) + "0"
	l.CodeID = hex.EncodeToString(id)
}

// fileOffsetsKey is a member of Lib.Extra, so that it survives an export.
const fileOffsetsKey = "addressesAreFileOffsets"

// HasFileOffsets reports whether the addresses of the library's frames are
// offsets into its file, which only the binary can turn into relative addresses.
func (l *Lib) HasFileOffsets() bool { return l.Extra.Bool(fileOffsetsKey) }

// SetFileOffsets sets what HasFileOffsets reports.
func (l *Lib) SetFileOffsets(set bool) {
	l.Extra = l.Extra.Without(fileOffsetsKey)
	if set {
		l.Extra.SetBool(fileOffsetsKey, true)
	}
}
