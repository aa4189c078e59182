package profile

import (
	"encoding/hex"
	"testing"
)

func TestSetBuildID(t *testing.T) {
	for _, c := range []struct{ buildID, breakpadID, codeID string }{
		{"00112233445566778899aabbccddeeff01020304", "33221100554477668899AABBCCDDEEFF0", "00112233445566778899aabbccddeeff01020304"},
		{"0011223344556677", "332211005544776600000000000000000", "0011223344556677"},
		{"00000000", "", ""},
		{"", "", ""},
	} {
		id, _ := hex.DecodeString(c.buildID)
		var lib Lib
		if lib.SetBuildID(id); lib.BreakpadID != c.breakpadID || lib.CodeID != c.codeID {
			t.Errorf("%s gives %q and %q, want %q and %q", c.buildID, lib.BreakpadID, lib.CodeID, c.breakpadID, c.codeID)
		}
	}
}

func TestFileOffsetsSurviveExport(t *testing.T) {
	for _, set := range []bool{true, false} {
		var lib Lib
		lib.SetFileOffsets(true)
		lib.SetFileOffsets(set)
		if again := ParseLib(ParseObject(lib.JSON())); again.HasFileOffsets() != set {
			t.Errorf("%s: want %v", lib.JSON(), set)
		}
	}
}
