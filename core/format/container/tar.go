package container

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"

	"github.com/tracefold/tracefold/core/input"
)

const tarBlock = 512

// isTar checks the first header's checksum, since old archives have no magic.
func isTar(head []byte) bool {
	const sumStart, sumEnd = 148, 156
	if len(head) < tarBlock {
		return false
	}
	stated, err := strconv.ParseUint(string(bytes.Trim(head[sumStart:sumEnd], " \x00")), 8, 32)
	if err != nil {
		return false
	}
	sum := uint64(' ' * (sumEnd - sumStart))
	for _, c := range slices.Concat(head[:sumStart], head[sumEnd:tarBlock]) {
		sum += uint64(c)
	}
	return sum == stated
}

// tarList is the one pass over a tar file that finds its members.
type tarList struct {
	*Walker
	file    input.File
	source  *cursor
	archive *tar.Reader
	kept    spool
	idle    []*cursor // for the members that are too large to keep
}

func (w *Walker) listTar(file input.File, room *allowance) ([]input.File, error) {
	l := &tarList{Walker: w, file: file, source: &cursor{Reader: file.Open()}}
	if file.At != nil {
		section := io.NewSectionReader(file.At, 0, file.Size)
		l.source.Reader = section
		l.archive = tar.NewReader(seekingCursor{l.source, section})
	} else {
		l.archive = tar.NewReader(l.source)
	}
	var members []input.File
	places := map[string]int{}
	for name, end := "", int64(0); ; {
		header, err := l.archive.Next()
		if errors.Is(err, io.EOF) && l.source.offset >= end+tarBlock {
			break
		} else if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF // no block of zeros has marked the end
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return nil, l.failure(name, err)
		}
		if name, err = w.memberName(file, header.Name); err != nil {
			return nil, err
		}
		end = l.source.offset
		var member input.File
		switch header.Typeflag {
		case tar.TypeReg, tar.TypeGNUSparse, tar.TypeCont:
			if member, end, err = l.member(name, header, room); err != nil {
				return nil, l.failure(name, err)
			}
		case tar.TypeLink:
			place, known := places[file.Name+path.Clean("/"+header.Linkname)]
			if !known {
				continue
			}
			member = members[place]
			member.Name = name
		default:
			continue
		}
		// As when it is unpacked, a file that was added again replaces the old one.
		if place, known := places[name]; known {
			members[place] = member
		} else {
			places[name], members = len(members), append(members, member)
		}
	}
	if file.At == nil { // a checksum may follow
		if _, err := io.Copy(io.Discard, l.source); err != nil {
			return nil, err
		}
	}
	return members, nil
}

func (l *tarList) failure(member string, err error) error {
	offset := l.source.offset
	if l.file.At != nil {
		offset = min(offset, l.file.Size) // a seek may have passed the end
	}
	err = damaged("tar", offset, err)
	if member == "" {
		return err
	}
	return fmt.Errorf("in or after %s: %w", member[len(l.file.Name)+1:], err)
}

// member returns the file whose header was just read, and where its data ends.
// Members of a compressed archive stay in memory as far as they fit, so that it
// is decompressed once.
func (l *tarList) member(name string, header *tar.Header, room *allowance) (input.File, int64, error) {
	start, size := l.source.offset, header.Size
	// The data of a sparse file does not lie in the archive as it reads.
	sparse := header.Typeflag == tar.TypeGNUSparse || header.PAXRecords["GNU.sparse.major"] != "" || header.PAXRecords["GNU.sparse.size"] != ""
	if l.file.At != nil && !sparse {
		return input.FromReaderAt(name, io.NewSectionReader(l.file.At, start, size), size), start + size, nil
	}
	if err := room.check(uint64(size)); err != nil {
		return input.File{}, 0, err
	}
	keep := size
	if !sparse && l.held+size > holdFreely {
		keep = min(size, input.HeadSize)
	}
	keptAt := l.kept.size
	if err := l.hold(&l.kept, l.archive, keep); err != nil {
		return input.File{}, 0, err
	}
	kept := input.FromReaderAt(name, io.NewSectionReader(&l.kept, keptAt, keep), keep)
	if keep == size {
		return kept, l.source.offset, nil
	}
	return input.File{Name: name, Size: size, Open: func() io.Reader {
		return io.MultiReader(kept.Open(), &tarRest{list: l, start: start + keep, end: start + size})
	}}, start + size, nil
}

// cursor is a reader that knows its offset.
type cursor struct {
	io.Reader
	offset int64
}

func (c *cursor) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.offset += int64(n)
	return n, err
}

// seekingCursor lets the tar reader step over data without reading it.
type seekingCursor struct {
	*cursor
	seeker io.Seeker
}

func (c seekingCursor) Seek(offset int64, whence int) (int64, error) {
	offset, err := c.seeker.Seek(offset, whence)
	c.offset = offset
	return offset, err
}

// maxIdle bounds the decoders that wait inside one archive.
const maxIdle = 8

// tarRest reads what was not kept of a member. It goes on from the nearest
// place before it where another member's reader has ended.
type tarRest struct {
	list       *tarList
	start, end int64
	source     *cursor
}

func (r *tarRest) Read(p []byte) (int, error) {
	l := r.list
	if r.start == r.end {
		return 0, io.EOF
	}
	if r.source == nil {
		r.source = l.cursorBefore(r.start)
		if _, err := io.CopyN(io.Discard, r.source, r.start-r.source.offset); err != nil {
			return 0, err
		}
	}
	n, err := r.source.Read(p[:min(int64(len(p)), r.end-r.start)])
	if r.start += int64(n); r.start == r.end && len(l.idle) < maxIdle {
		l.idle = append(l.idle, r.source)
	}
	return n, err
}

func (l *tarList) cursorBefore(offset int64) *cursor {
	nearest := &cursor{Reader: l.file.Open()}
	for _, c := range l.idle {
		if c.offset <= offset && c.offset > nearest.offset {
			nearest = c
		}
	}
	l.idle = slices.DeleteFunc(l.idle, func(c *cursor) bool { return c == nearest })
	return nearest
}
