package processed

import (
	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
)

// cellsAtOnce is how many cells are written between looks at the buffer.
const cellsAtOnce = 1024

// column writes a column as a JSON array.
func (e *encoder) column(c *profile.Column, causes []int32) {
	e.Raw("[")
	for from, n := 0, c.Len(); from < n && e.Err() == nil; from += cellsAtOnce {
		to := min(from+cellsAtOnce, n)
		switch {
		case c.Floats != nil:
			e.Buf = appendFloats(e.Buf, (*c.Floats)[from:to])
		case c.Bytes != nil:
			e.Buf = appendBytes(e.Buf, (*c.Bytes)[from:to], c.Is(profile.Boolean))
		case c.Ref == profile.PayloadRef:
			e.payloads((*c.Ints)[from:to], causes[from:to])
		case c.Is(profile.Inline):
			e.texts((*c.Ints)[from:to])
		default:
			e.Buf = appendInts(e.Buf, (*c.Ints)[from:to], c.Is(profile.Nullable))
		}
		e.Spill()
	}
	// Each cell has a comma after it, and Spill keeps the last byte.
	if c.Len() > 0 && e.Err() == nil {
		e.Buf = e.Buf[:len(e.Buf)-1]
	}
	e.Raw("]")
}

func appendFloats(dst []byte, cells []float64) []byte {
	for _, cell := range cells {
		dst = append(jsonwrite.AppendFloat(dst, cell), ',')
	}
	return dst
}

func appendInts(dst []byte, cells []int32, nullable bool) []byte {
	for _, cell := range cells {
		if cell == profile.None && nullable {
			dst = append(dst, 'n', 'u', 'l', 'l', ',')
		} else {
			dst = append(jsonwrite.AppendInt(dst, int64(cell)), ',')
		}
	}
	return dst
}

func appendBytes(dst, cells []byte, boolean bool) []byte {
	for _, cell := range cells {
		switch {
		case !boolean:
			dst = append(jsonwrite.AppendInt(dst, int64(cell)), ',')
		case cell != 0:
			dst = append(dst, "true,"...)
		default:
			dst = append(dst, "false,"...)
		}
	}
	return dst
}

func (e *encoder) payloads(payloads, causes []int32) {
	for i, payload := range payloads {
		e.Buf = append(e.p.AppendPayload(e.Buf, payload, causes[i]), ',')
		e.Spill()
	}
}

func (e *encoder) texts(cells []int32) {
	for _, cell := range cells {
		if cell == profile.None {
			e.Raw("null,")
		} else {
			e.String(e.p.Strings.Get(cell)).Raw(",").Spill()
		}
	}
}
