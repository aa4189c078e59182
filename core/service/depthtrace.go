package service

import (
	"encoding/binary"
	"math"

	"github.com/tracefold/tracefold/core/format/depthtrace"
)

// wholes decodes a column. A cell beyond T becomes one that is out of every range.
func wholes[T int32 | int64](data []byte) []T {
	cells := make([]T, len(data)/8)
	for i := range cells {
		whole := int64(binary.LittleEndian.Uint64(data[8*i:]))
		if cells[i] = T(whole); int64(cells[i]) != whole {
			cells[i] = math.MinInt32
		}
	}
	return cells
}

func (t *DepthTrace) columns() depthtrace.Columns {
	c := depthtrace.Columns{
		ThreadName: t.ThreadName, Strings: t.Strings,
		Depth: wholes[int32](t.Depth), Name: wholes[int32](t.Name), Annotation: wholes[int32](t.Annotation),
		StartTick: wholes[int64](t.StartTick), EndTick: wholes[int64](t.EndTick),
	}
	for _, f := range t.Frames {
		ticks := append(wholes[int64](f.Ticks), 0, 0)
		c.Frames = append(c.Frames, depthtrace.Frame{
			FirstRow: f.FirstRow, StartTick: ticks[0], EndTick: ticks[1], StartTime: float64(f.StartTime), EndTime: float64(f.EndTime),
		})
	}
	return c
}
