package processed

import (
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
)

// WriteSlabs writes the profile as a .jslb file.
func WriteSlabs(w io.Writer, p *profile.Profile) error {
	// The table of slabs comes first, so all of them are made before any is written.
	out := slabWriter{p: p}
	layout := Layout{Column: out.column, Strings: out.strings}
	root := &madeSlab{kind: slabJSON}
	if err := Encode(root, p, layout); err != nil {
		return err
	}
	return out.write(w, append(out.slabs, root))
}

type slabWriter struct {
	p      *profile.Profile
	slabs  []*madeSlab
	thread int
}

// madeSlab holds the bytes of a slab, in pieces.
type madeSlab struct {
	kind   uint32
	pieces [][]byte
	size   int64
}

func (m *madeSlab) Write(piece []byte) (int, error) {
	m.pieces, m.size = append(m.pieces, slices.Clone(piece)), m.size+int64(len(piece))
	return len(piece), nil
}

func (out *slabWriter) place(w *jsonwrite.Writer, made *madeSlab) {
	w.Raw("{").Key(slabKey).Int(int64(len(out.slabs))).Raw("}")
	out.slabs = append(out.slabs, made)
}

// strings gets a slab of its own, as do the payloads of each thread, because a
// JavaScript reader cannot parse more than 512 MiB of text at once.
func (out *slabWriter) strings(w *jsonwrite.Writer) bool {
	out.placeJSON(w, func(w *jsonwrite.Writer) { writeStrings(w, out.p.Strings) })
	return true
}

func (out *slabWriter) payloads(w *jsonwrite.Writer, c *profile.Column) {
	// Threads are written in order.
	for &out.p.Threads[out.thread].Markers.Payload != c.Ints {
		out.thread++
	}
	out.placeJSON(w, func(w *jsonwrite.Writer) {
		(&encoder{Writer: w, p: out.p}).column(c, out.p.Threads[out.thread].Markers.Cause)
	})
}

func (out *slabWriter) placeJSON(w *jsonwrite.Writer, write func(*jsonwrite.Writer)) {
	made := &madeSlab{kind: slabJSON}
	text := jsonwrite.NewWriter(made)
	write(text)
	_ = text.Flush() // writing to a slab cannot fail
	out.place(w, made)
}

// column makes typed arrays of those columns in which the format allows them.
// Firefox Profiler would store 0 for null in any other.
func (out *slabWriter) column(w *jsonwrite.Writer, table string, c *profile.Column) bool {
	var kind uint32
	var data []byte
	switch name := table + "." + c.Name; {
	case c.Len() == 0:
		return false
	case c.Ref == profile.PayloadRef:
		out.payloads(w, c)
		return true
	case c.Name == "time", c.Name == "startTime", c.Name == "endTime":
		kind, data = slabFloat64, profile.MemoryOf(*c.Floats)
	case name == "calls.stack", name == "stackTable.frame", name == "stackTable.prefixOffset", name == "frameTable.func", name == "frameTable.lib":
		kind, data = slabInt32, profile.MemoryOf(*c.Ints)
	case name == "frameTable.inlineDepth":
		kind, data = slabUint8, *c.Bytes
	case name == "frameTable.address" && slices.Max(*c.Floats) <= math.MaxInt32:
		addresses := make([]int32, c.Len())
		for i, address := range *c.Floats {
			addresses[i] = int32(address)
		}
		kind, data = slabInt32, profile.MemoryOf(addresses)
	default:
		return false
	}
	out.place(w, &madeSlab{kind, [][]byte{data}, int64(len(data))})
	return true
}

func (out *slabWriter) write(w io.Writer, slabs []*madeSlab) error {
	header := []byte(slabMagic)
	put := func(words ...int64) {
		for _, word := range words {
			header = binary.LittleEndian.AppendUint32(header, uint32(word))
		}
	}
	put(slabVersion, int64(len(slabs)), int64(len(slabs)-1))
	var body [][]byte
	end := int64(slabHeaderSize + slabEntrySize*len(slabs))
	for _, made := range slabs {
		padding := -end & (slabCellSizes[made.kind] - 1)
		put(int64(made.kind), end+padding, made.size)
		body = append(append(body, make([]byte, padding)), made.pieces...)
		if end += padding + made.size; end > math.MaxUint32 {
			return fault.New(fault.Limit, "the profile is too large for a .jslb file, which ends at 4 GiB")
		}
	}
	for _, piece := range append([][]byte{header}, body...) {
		if len(piece) == 0 {
			continue
		}
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return nil
}
