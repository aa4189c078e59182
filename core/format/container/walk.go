// Package container finds the files inside gzip, zstd, zip and tar, which it
// tells by content and at any layer.
package container

import (
	"bytes"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
)

// Leaf is a file that is no container, or one that could not be read.
type Leaf struct {
	input.File
	// Head is the first input.HeadSize bytes, or all if there are fewer.
	Head []byte
	// Named is set unless the file came out of a folder or an archive.
	Named bool
	// Compressed is set if the file is the content of a gzip or zstd file, whose
	// name it has.
	Compressed bool
	// Err says why the file could not be read.
	Err error
}

// Walker visits what is inside the files of one request.
type Walker struct {
	// Folder, if set, is offered the files of each directory, and may claim them.
	Folder func(name string, files []input.File) bool
	// File is given each leaf that no folder has claimed.
	File func(Leaf)

	members int
	held    int64     // bytes kept in memory
	touched []*stream // read since the last Verify
}

// Walk visits the files. Those with "/" in their names count as files of a
// folder, unless there is just one.
func (w *Walker) Walk(files []input.File) {
	w.directories(files, func(file input.File) {
		named := len(files) == 1 || !strings.Contains(file.Name, "/")
		w.peel(Leaf{File: file, Named: named}, 0, newAllowance(file.Size))
	})
}

// directories offers each directory to Folder, and gives the files of the
// unclaimed ones to visit, in their order.
func (w *Walker) directories(files []input.File, visit func(input.File)) {
	byDirectory := map[string][]input.File{}
	for _, file := range files {
		// macOS stores each file's attributes in a twin, which only looks like
		// a member of the folder.
		if directory, base := path.Split(file.Name); !strings.HasPrefix(base, "._") {
			byDirectory[directory] = append(byDirectory[directory], file)
		}
	}
	claimed := map[string]bool{}
	for _, file := range files {
		directory, _ := path.Split(file.Name)
		if siblings := byDirectory[directory]; siblings != nil && w.Folder != nil {
			claimed[directory] = w.Folder(path.Clean(directory), siblings)
			delete(byDirectory, directory)
		}
		if !claimed[directory] {
			visit(file)
		}
	}
}

// peel takes the layers off one file. Depth counts those that are off already.
func (w *Walker) peel(leaf Leaf, depth int, room *allowance) {
	leaf.Head, leaf.Err = readHead(leaf.File)
	w.forget()
	if leaf.Err == nil && leaf.At == nil && len(leaf.Head) < input.HeadSize {
		leaf.File = input.FromBytes(leaf.Name, bytes.Clone(leaf.Head))
	}
	codec, list := codecOf(leaf.Head), w.archiveOf(leaf.Head)
	switch {
	case leaf.Err != nil || (codec == nil && list == nil):
	case depth == maxDepth:
		leaf.Err = fault.At(fault.Limit, 0, "containers are nested more than %d deep; unpack the file first", maxDepth)
	case list != nil:
		var members []input.File
		members, leaf.Err = list(leaf.File, room)
		if w.forget(); leaf.Err == nil {
			w.directories(members, func(member input.File) { w.peel(Leaf{File: member}, depth+1, room) })
			return
		}
	default:
		packed := leaf.File
		leaf.File = w.decoded(packed.Name, codec.name, room, func() (io.Reader, error) { return codec.openFile(packed) })
		leaf.Compressed = true
		w.peel(leaf, depth+1, room)
		return
	}
	leaf.Err = fault.InFile(leaf.Err, leaf.Name)
	w.File(leaf)
	w.forget()
}

func (w *Walker) archiveOf(head []byte) func(input.File, *allowance) ([]input.File, error) {
	switch {
	case isTar(head):
		return w.listTar
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("PK\x05\x06")):
		return w.listZip
	}
	return nil
}

func readHead(file input.File) ([]byte, error) {
	size := int64(input.HeadSize)
	if file.Size >= 0 {
		// One byte more reaches the end, where a checksum is compared.
		size = min(size, file.Size+1)
	}
	head := make([]byte, size)
	n, err := io.ReadFull(file.Open(), head)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return head[:n], err
}

// memberName returns the path of an archive's member, and counts the member.
func (w *Walker) memberName(archive input.File, name string) (string, error) {
	if w.members++; w.members > maxMembers {
		return "", fault.New(fault.Limit, "the archives hold more than %d files; unpack the one that you need", maxMembers)
	}
	return archive.Name + path.Clean("/"+name), nil
}

// PlainName returns the name that the leaf had before it was compressed.
func (l Leaf) PlainName() string {
	if ext := path.Ext(l.Name); l.Compressed && (ext == ".gz" || ext == ".zst" || ext == ".zstd") {
		return strings.TrimSuffix(l.Name, ext)
	}
	return l.Name
}
