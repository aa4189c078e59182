package jsbridge

import (
	"io"
	"runtime"
	"syscall/js"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
)

// hostFile is a file that the host reads straight into our memory.
type hostFile struct {
	host js.Value
	id   int
	name string
	size int64
}

func filesOf(host, list js.Value) []input.File {
	files := make([]input.File, list.Length())
	for i := range files {
		ref := list.Index(i)
		f := &hostFile{host, ref.Get("id").Int(), ref.Get("name").String(), int64(ref.Get("size").Float())}
		files[i] = input.FromReaderAt(f.name, f, f.size)
		files[i].Gunzip = f.gunzip
	}
	return files
}

func (f *hostFile) ReadAt(p []byte, offset int64) (filled int, err error) {
	defer runtime.KeepAlive(p)
	for filled < len(p) {
		at := offset + int64(filled)
		if at >= f.size {
			return filled, io.EOF
		}
		rest := p[filled:min(int64(len(p)), f.size-offset)]
		n, err := count(f.host, "read", f.id, at, addressOf(rest), len(rest))
		if err != nil {
			return filled, fault.InFile(fault.At(fault.IO, at, "cannot read: %w", err), f.name)
		}
		if n == 0 {
			return filled, fault.InFile(fault.At(fault.IO, at, "the file has shrunk while it was being read"), f.name)
		}
		filled += n
	}
	return filled, nil
}

// hostGunzip reads what the host inflates on another thread.
type hostGunzip struct {
	*hostFile
	stream int
}

var lastStream int

func (f *hostFile) gunzip() io.Reader {
	lastStream++
	return hostGunzip{f, lastStream}
}

func (g hostGunzip) Read(p []byte) (int, error) {
	defer runtime.KeepAlive(p)
	n, err := count(g.host, "inflate", g.id, g.stream, addressOf(p), len(p))
	if n == 0 && err == nil && len(p) > 0 {
		return 0, io.EOF
	}
	return n, err
}
