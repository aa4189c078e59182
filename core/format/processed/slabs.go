package processed

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// A .jslb file is a header, a table of slabs and their bytes. A slab is a typed
// array or JSON, in which {"$s":N} stands for slab N. All is little-endian.
const (
	slabMagic      = "\xdc\xdfJSLB\x01\x00"
	slabVersion    = 1
	slabHeaderSize = 20
	slabEntrySize  = 12
	slabKey        = "$s"

	// Slabs can refer to each other, so a small file could stand for endless JSON.
	maxSlabDepth = 32
	maxSlabReads = 16
)

// The kinds of slab.
const (
	slabInt8 = iota
	slabUint8
	slabInt16
	slabUint16
	slabInt32
	slabUint32
	slabFloat32
	slabFloat64
	slabInt64
	slabUint64
	slabJSON
)

var slabCellSizes = [...]int64{1, 1, 2, 2, 4, 4, 4, 8, 8, 8, 1}

// slab is one entry of the table. The zero value is an empty array.
type slab struct {
	kind        uint32
	start, size int64
}

// slabFile reads slabs on demand. Its methods report errors through the scanner
// that led to the slab.
type slabFile struct {
	at    io.ReaderAt
	table []slab
	depth int
	// budget is the number of bytes that may still be read.
	budget int64
}

// DetectSlabs recognizes a .jslb file. A later version has other last bytes in its magic.
func DetectSlabs(head []byte) bool { return bytes.HasPrefix(head, []byte(slabMagic[:6])) }

// ReadSlabs reads a processed profile of any version from a .jslb file.
func ReadSlabs(file input.File, options input.Options) (*profile.Profile, error) {
	file, err := file.Seekable()
	if err != nil {
		return nil, err
	}
	slabs, root, err := openSlabs(file)
	if err != nil {
		return nil, err
	}
	r := newReader(options)
	r.slabs = slabs
	return r.read(slabs.scan(root))
}

func openSlabs(file input.File) (f *slabFile, root slab, err error) {
	cutOff := func(what string) error {
		return fault.At(fault.Truncated, file.Size, "the .jslb file is cut off within %s", what)
	}
	f = &slabFile{at: file.At, budget: maxSlabReads * file.Size}
	if file.Size < slabHeaderSize {
		return nil, root, cutOff("its header")
	}
	header := make([]byte, slabHeaderSize)
	if err := f.readAt(header, 0); err != nil {
		return nil, root, err
	}
	word := func(data []byte, at int) int64 { return int64(binary.LittleEndian.Uint32(data[at:])) }
	version, count, rootIndex := word(header, 8), word(header, 12), word(header, 16)
	if version != slabVersion {
		return nil, root, fault.At(fault.Unsupported, 8, "the .jslb container is of version %d, and Tracefold reads version %d", version, slabVersion)
	}
	if slabHeaderSize+count*slabEntrySize > file.Size {
		return nil, root, cutOff("its table of slabs")
	}
	entries := make([]byte, count*slabEntrySize)
	if err := f.readAt(entries, slabHeaderSize); err != nil {
		return nil, root, err
	}
	for at := 0; at < len(entries); at += slabEntrySize {
		entry := slab{uint32(word(entries, at)), word(entries, at+4), word(entries, at+8)}
		if entry.kind > slabJSON || entry.size%slabCellSizes[entry.kind] != 0 {
			return nil, root, fault.At(fault.Malformed, int64(slabHeaderSize+at), "there is no slab of type %d and %d bytes", entry.kind, entry.size)
		}
		if entry.start+entry.size > file.Size {
			return nil, root, cutOff("a slab")
		}
		f.table = append(f.table, entry)
	}
	if rootIndex >= count || f.table[rootIndex].kind != slabJSON {
		return nil, root, fault.At(fault.Malformed, 16, "the root, slab %d, is not a JSON slab", rootIndex)
	}
	return f, f.table[rootIndex], nil
}

func (f *slabFile) readAt(dst []byte, offset int64) error {
	n, err := f.at.ReadAt(dst, offset)
	if n == len(dst) {
		return nil
	}
	if errors.Is(err, io.EOF) {
		return fault.At(fault.Truncated, offset+int64(n), "the .jslb file is cut off")
	}
	return err
}

func (f *slabFile) scan(json slab) *jsonscan.Scanner {
	return jsonscan.NewAt(io.NewSectionReader(f.at, json.start, json.size), json.start, json.size)
}

// placeholder reads a placeholder and returns its slab.
func (f *slabFile) placeholder(s *jsonscan.Scanner) slab {
	if s.Object(); !s.NextKey() || string(s.Key) != slabKey {
		s.Fail("expected an array or a slab, found an object")
	}
	return f.rest(s)
}

// rest is placeholder for a scanner that has read the key.
func (f *slabFile) rest(s *jsonscan.Scanner) slab {
	index := s.Int()
	if s.NextKey() {
		s.Fail("a placeholder has a member beside %q", slabKey)
	}
	return f.claim(s, index)
}

func (f *slabFile) claim(s *jsonscan.Scanner, index int32) slab {
	if index < 0 || int(index) >= len(f.table) {
		s.Fail("a placeholder names slab %d, but there are %d", index, len(f.table))
	} else if f.budget -= f.table[index].size + 1; f.budget < 0 || f.depth >= maxSlabDepth {
		s.Stop(fault.At(fault.Limit, s.Offset(), "slabs refer to each other beyond the limits of %d levels and %d times the file's size", maxSlabDepth, maxSlabReads))
	}
	if s.Err() != nil {
		return slab{}
	}
	return f.table[index]
}

// inJSON calls read with a scanner of a JSON slab.
func (f *slabFile) inJSON(s *jsonscan.Scanner, json slab, read func(*jsonscan.Scanner)) {
	if !isJSON(s, json) {
		return
	}
	inner := f.scan(json)
	f.depth++
	read(inner)
	f.depth--
	s.Stop(inner.End())
}

func isJSON(s *jsonscan.Scanner, found slab) bool {
	if found.kind != slabJSON {
		s.Fail("expected a JSON slab, found a typed array")
	}
	return s.Err() == nil
}

// text returns a whole JSON slab, ready for jsonscan.InPlace.
func (f *slabFile) text(s *jsonscan.Scanner, json slab) []byte {
	text := make([]byte, json.size, json.size+jsonscan.Padding)
	if isJSON(s, json) {
		s.Stop(f.readAt(text, json.start))
	}
	return text
}

// readInPlace reads a slab that has the type of the column, and reports whether it has.
func (f *slabFile) readInPlace(s *jsonscan.Scanner, from slab, c *profile.Column) bool {
	var dst []byte
	switch rows := from.size / slabCellSizes[from.kind]; {
	case from.kind == slabInt32 && c.Ints != nil:
		*c.Ints = make([]int32, rows)
		dst = profile.MemoryOf(*c.Ints)
	case from.kind == slabFloat64 && c.Floats != nil:
		*c.Floats = make([]float64, rows)
		dst = profile.MemoryOf(*c.Floats)
	case from.kind == slabUint8 && c.Bytes != nil:
		*c.Bytes = make([]uint8, rows)
		dst = *c.Bytes
	default:
		return false
	}
	s.Stop(f.readAt(dst, from.start))
	return true
}

// numbers returns the cells of a typed array.
func (f *slabFile) numbers(s *jsonscan.Scanner, from slab) []float64 {
	return [...]func(*slabFile, *jsonscan.Scanner, slab) []float64{
		cellsOf[int8], cellsOf[uint8], cellsOf[int16], cellsOf[uint16], cellsOf[int32],
		cellsOf[uint32], cellsOf[float32], cellsOf[float64], cellsOf[int64], cellsOf[uint64],
	}[from.kind](f, s, from)
}

func cellsOf[T int8 | uint8 | int16 | uint16 | int32 | uint32 | float32 | float64 | int64 | uint64](f *slabFile, s *jsonscan.Scanner, from slab) []float64 {
	cells := make([]T, from.size/slabCellSizes[from.kind])
	s.Stop(f.readAt(profile.MemoryOf(cells), from.start))
	numbers := make([]float64, len(cells))
	for i, cell := range cells {
		numbers[i] = float64(cell)
	}
	return numbers
}

// expand returns compact JSON with each placeholder replaced by its slab as text.
func (f *slabFile) expand(s *jsonscan.Scanner, text []byte) []byte {
	// Within a string the quotes would be escaped, so this can only open an object.
	opening := []byte(`{"` + slabKey + `":`)
	if !bytes.Contains(text, opening) {
		return text
	}
	var out []byte
	for s.Err() == nil {
		before, after, found := bytes.Cut(text, opening)
		if out, text = append(out, before...), after; !found {
			break
		}
		index, digits := 0, 0
		for ; digits < len(text) && text[digits]-'0' < 10; digits++ {
			index = min(10*index+int(text[digits]-'0'), math.MaxInt32)
		}
		if digits == 0 || !bytes.HasPrefix(text[digits:], []byte("}")) {
			out = append(out, opening...)
			continue
		}
		out, text = f.appendSlab(s, out, f.claim(s, int32(index))), text[digits+1:]
	}
	return out
}

func (f *slabFile) appendSlab(s *jsonscan.Scanner, dst []byte, from slab) []byte {
	if from.kind == slabJSON {
		f.inJSON(s, from, func(s *jsonscan.Scanner) { dst = append(dst, f.expand(s, appendCompact(nil, s.Raw()))...) })
		return dst
	}
	return append(dst, profile.NumbersJSON(f.numbers(s, from))...)
}
