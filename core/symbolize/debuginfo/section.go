package debuginfo

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"unsafe"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/profile"
)

const (
	// A read may cross into the host, so pages are large.
	pageBits = 18
	pageSize = 1 << pageBits
	// maxResident is how many pages of a section stay in memory, if they can be read again.
	maxResident = 1024
	keptFresh   = 8
	maxString   = 1 << 20
)

// Section is one DWARF section. The zero value is a section that is missing.
type Section struct {
	// Size must have been checked against the file, or else against a limit.
	Size uint64
	// At reads a plain section. A compressed one has Inflate instead.
	At      io.ReaderAt
	Inflate func() (io.Reader, error)
}

// pages reads a section piece by piece, as cursors reach the pieces.
type pages struct {
	Section
	name      string
	bigEndian bool
	loaded    [][]byte
	resident  int
	inflated  io.Reader

	// fresh lists the pages that have been read for the first time, oldest first.
	fresh []int
	seen  []bool
	spare [][]byte
}

// recycle gives the memory of pages that have been read only once to later ones,
// since units mostly move on through each section. A page that is needed again
// then stays. No cursor of the section may be in use.
func (p *pages) recycle() {
	for ; len(p.fresh) > keptFresh; p.fresh = p.fresh[1:] {
		if page := p.loaded[p.fresh[0]]; page != nil {
			p.spare, p.loaded[p.fresh[0]] = append(p.spare, page), nil
			p.resident--
		}
	}
}

// failure is what a reader panics with, and Resolve returns as an error. Checking
// each of many million reads would cost more than the reads.
type failure struct{ error }

func (p *pages) fail(offset uint64, problem string) {
	panic(failure{fault.New(fault.Malformed, "damaged debug information: %s at offset %#x of .debug_%s", problem, offset, p.name)})
}

func (p *pages) page(index int) []byte {
	if p.loaded == nil {
		p.loaded, p.seen = make([][]byte, p.Size>>pageBits+1), make([]bool, p.Size>>pageBits+1)
	}
	for p.loaded[index] == nil {
		if p.At == nil {
			p.load(p.resident, p.stream())
			continue
		}
		if p.resident == maxResident {
			clear(p.loaded)
			p.resident, p.fresh = 0, nil
		}
		if !p.seen[index] {
			p.seen[index], p.fresh = true, append(p.fresh, index)
		}
		p.load(index, io.NewSectionReader(p.At, int64(index)<<pageBits, pageSize))
	}
	return p.loaded[index]
}

func (p *pages) stream() io.Reader {
	if p.inflated == nil {
		var err error
		p.inflated, err = p.Inflate()
		p.check(err)
	}
	return p.inflated
}

func (p *pages) load(index int, from io.Reader) {
	start := uint64(index) << pageBits
	size := min(pageSize, p.Size-start)
	var page []byte
	if last := len(p.spare) - 1; last >= 0 {
		page, p.spare = p.spare[last], p.spare[:last]
	}
	page = slices.Grow(page[:0], int(size))[:size]
	_, err := io.ReadFull(from, page)
	p.check(err)
	if p.At == nil && start+pageSize >= p.Size {
		// Only reading past the end makes the stream compare its checksum.
		if _, err := from.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
			p.check(err)
		}
	}
	p.loaded[index] = page
	p.resident++
}

func (p *pages) check(err error) {
	if err != nil {
		panic(failure{fault.New(fault.From(err, fault.Malformed).Code, "cannot read .debug_%s: %w", p.name, err)})
	}
}

// cursor reads a section from some offset on. Its position may lie past its
// page; the next read then turns to the right one.
type cursor struct {
	from  *pages
	page  []byte
	start uint64 // the offset of page
	at    uint64 // within page
}

func (p *pages) cursor(offset uint64) cursor { return cursor{from: p, at: offset} }

func (c *cursor) offset() uint64 { return c.start + c.at }

func (c *cursor) fail(problem string) { c.from.fail(c.offset(), problem) }

func (c *cursor) turn() {
	offset := c.offset()
	if offset >= c.from.Size {
		c.fail("data past the end")
	}
	c.page, c.start, c.at = c.from.page(int(offset>>pageBits)), offset&^(pageSize-1), offset&(pageSize-1)
}

// skip moves past a length that came from the file.
func (c *cursor) skip(length uint64) {
	if length > c.from.Size {
		c.fail("a length past the end")
	}
	c.at += length
}

func (c *cursor) byte() uint8 {
	if c.at >= uint64(len(c.page)) {
		c.turn()
	}
	c.at++
	return c.page[c.at-1]
}

// fixed reads a number of up to eight bytes.
func (c *cursor) fixed(size uint8) (value uint64) {
	if n := uint64(len(c.page)); c.at < n && c.at+8 <= n && !c.from.bigEndian {
		value = profile.WordAt(unsafe.Pointer(&c.page[c.at]), 0) & (1<<(8*size) - 1)
		c.at += uint64(size)
		return value
	}
	for i := range size {
		if c.from.bigEndian {
			value = value<<8 | uint64(c.byte())
		} else {
			value |= uint64(c.byte()) << (8 * i)
		}
	}
	return value
}

// unsigned reads a LEB128 number.
func (c *cursor) unsigned() (value uint64) {
	for shift := uint(0); ; shift += 7 {
		if c.at >= uint64(len(c.page)) {
			c.turn()
		}
		b := c.page[c.at]
		c.at++
		if value |= uint64(b&0x7f) << shift; b < 0x80 {
			return value
		}
		if shift > 128 {
			c.fail("an endless number")
		}
	}
}

func (c *cursor) signed() int64 {
	start := c.offset()
	value := c.unsigned()
	spare := 64 - min(7*(c.offset()-start), 64)
	return int64(value<<spare) >> spare
}

// text reads up to a zero byte. The result may be part of a page.
func (c *cursor) text() (text []byte) {
	for len(text) < maxString {
		if c.at >= uint64(len(c.page)) {
			c.turn()
		}
		part, _, ended := bytes.Cut(c.page[c.at:], []byte{0})
		c.at += uint64(len(part))
		if ended {
			c.at++
			if text == nil {
				return part
			}
			return append(text, part...)
		}
		text = append(text, part...)
	}
	c.fail("an endless string")
	return nil
}

// length reads the length that begins a unit or a line program. It returns
// where that ends, and the size of the offsets in it.
func (c *cursor) length() (end uint64, offsetSize uint8) {
	length, offsetSize := c.fixed(4), uint8(4)
	if length == 0xffffffff {
		length, offsetSize = c.fixed(8), 8
	}
	if length > c.from.Size-c.offset() {
		c.fail("a length past the end")
	}
	return c.offset() + length, offsetSize
}
