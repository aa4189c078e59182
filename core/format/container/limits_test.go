package container

import (
	"archive/tar"
	"bytes"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/formattest"
	"github.com/tracefold/tracefold/core/input"
)

// failureOf walks one file with a walker that is close to a limit already.
func failureOf(w Walker, data []byte) (err error) {
	w.Folder = func(string, []input.File) bool { return false }
	w.File = func(leaf Leaf) {
		if leaf.Err != nil {
			err = leaf.Err
		}
	}
	w.Walk([]input.File{input.FromBytes("x", data)})
	return err
}

func TestLimitOfMembers(t *testing.T) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	_, _, _ = w.WriteHeader(&tar.Header{Name: "a"}), w.WriteHeader(&tar.Header{Name: "b"}), w.Close()
	if err := failureOf(Walker{members: maxMembers - 2}, archive.Bytes()); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	formattest.WantFault(t, failureOf(Walker{members: maxMembers - 1}, archive.Bytes()), fault.Limit, "500000 files")
}

func TestLimitOfHeldBytes(t *testing.T) {
	w := Walker{held: maxHeld - spoolBlock}
	err := w.hold(new(spool), strings.NewReader(strings.Repeat("x", 3*spoolBlock)), 1<<40)
	formattest.WantFault(t, err, fault.Limit, "stay in memory")
}

func TestLimitOfZstdWindow(t *testing.T) {
	const twoGB = (31 - 10) << 3
	frame := []byte{0x28, 0xb5, 0x2f, 0xfd, 0, twoGB, 1<<3 | 1, 0, 0, 'x'}
	formattest.WantFault(t, failureOf(Walker{}, frame), fault.Limit, "window")
}
