// Package input is what the host gives the readers: files that can be read
// again and at any offset, and the options of the user.
package input

import (
	"bytes"
	"io"
)

// File is one input file, or one layer or member of a container.
type File struct {
	// Name is the path that messages show. Within a folder or archive its parts
	// are separated by "/". It never decides the format.
	Name string
	// Size is the length in bytes, or -1 if only reading it all would tell.
	Size int64
	// Open starts reading from the first byte. It may be called many times, and
	// a failure comes from Read. Each Read may cross into the host, so read in
	// large pieces.
	Open func() io.Reader
	// At reads at any offset. It is nil for compressed data.
	At io.ReaderAt
	// Gunzip, if the host offers it, starts reading the content of a gzip file.
	Gunzip func() io.Reader
}

// FromReaderAt returns a file of the first size bytes of at.
func FromReaderAt(name string, at io.ReaderAt, size int64) File {
	return File{Name: name, Size: size, At: at, Open: func() io.Reader { return io.NewSectionReader(at, 0, size) }}
}

// FromBytes returns a file that holds data.
func FromBytes(name string, data []byte) File {
	return FromReaderAt(name, bytes.NewReader(data), int64(len(data)))
}

// ReadAll returns the whole content.
func (f File) ReadAll() ([]byte, error) {
	content := bytes.NewBuffer(make([]byte, 0, max(f.Size, 0)+bytes.MinRead))
	_, err := content.ReadFrom(f.Open())
	return content.Bytes(), err
}

// Seekable returns the file with At and Size set. It holds compressed data in
// memory to do so.
func (f File) Seekable() (File, error) {
	if f.At != nil {
		return f, nil
	}
	data, err := f.ReadAll()
	return FromBytes(f.Name, data), err
}
