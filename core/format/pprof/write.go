package pprof

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/protobuf"
	"github.com/tracefold/tracefold/core/format/sampled"
	"github.com/tracefold/tracefold/core/profile"
)

// column is one sample type of the output.
type column struct {
	name, unit string
	scale      float64
}

type writer struct {
	*profile.Profile
	out     *bufio.Writer
	field   []byte
	strings profile.Strings

	// Each stack's location, and the stack above that location's inlined frames.
	location, above []int32
	locations       profile.StackTable // a frame, and the location that it is inlined into
	written         []bool             // by location
	funcs           []bool             // that are written
	mappings        map[[2]int32]uint64
}

// Write writes one sample for each thread and stack, and one sample type for
// each unit. It does not compress: pprof reads the format either way.
func Write(w io.Writer, p *profile.Profile) error {
	tracks := sampled.Tracks(p)
	units, totals := sampled.Units(tracks), sampled.Totals(p, tracks)
	if units == nil {
		units = []string{profile.WeightSamples}
	}
	columns, err := columnsOf(p, units, tracks, totals)
	if err != nil {
		return err
	}
	e := &writer{Profile: p, out: bufio.NewWriterSize(w, 256<<10), funcs: make([]bool, p.Funcs.Len()), mappings: map[[2]int32]uint64{}}
	e.text("")
	e.findLocations()
	for _, c := range columns {
		e.numbers(profileSampleType, []uint64{valueType: e.text(c.name), valueUnit: e.text(c.unit)})
	}
	e.emit(protobuf.AppendInt(e.field, profileDefaultSampleType, e.text(columns[0].name)))
	e.emit(protobuf.AppendInt(e.field, profileTime, uint64(min(max(p.Meta.StartTime, 0)*1e6, 1<<62))))
	for i, track := range tracks {
		if err := e.samples(track.Thread, totals[i], columns, slices.Index(units, track.WeightType)); err != nil {
			return err
		}
	}
	for id, used := range e.written {
		if used {
			e.writeLocation(int32(id))
		}
	}
	for i := range int32(e.strings.Len()) {
		e.emit(protobuf.AppendBytes(e.field, profileString, e.strings.Bytes(i)))
	}
	return e.out.Flush()
}

// columnsOf chooses units in which the weights are whole numbers, and checks the limits.
func columnsOf(p *profile.Profile, units []string, tracks []sampled.Track, totals [][]sampled.Total) ([]column, error) {
	columns := make([]column, len(units))
	for i, unit := range units {
		switch unit {
		case profile.WeightTime:
			if columns[i] = (column{"time", "nanoseconds", 1e6}); p.Meta.InTicks() {
				columns[i] = column{"time", profile.Ticks, 1}
			}
		case profile.WeightBytes:
			columns[i] = column{"space", "bytes", 1}
		default:
			columns[i] = column{"samples", "count", 1}
		}
	}
	depths, frames, largest := sampled.Depths(&p.Stacks), int64(0), make([]float64, len(units))
	for i, track := range tracks {
		kind := slices.Index(units, track.WeightType)
		for _, total := range totals[i] {
			frames, largest[kind] = frames+int64(depths[total.Stack]), max(largest[kind], math.Abs(total.Weight))
			if c := &columns[kind]; c.unit == "count" && total.Weight != math.Trunc(total.Weight) {
				c.unit, c.scale = sampled.Millionths, 1e6
			}
		}
	}
	for i, c := range columns {
		if !(largest[i]*c.scale < math.MaxInt64) {
			return nil, fault.New(fault.Limit, "a weight of %g %s is too large for the 64-bit numbers of pprof", largest[i]*c.scale, c.unit)
		}
	}
	return columns, sampled.CheckSpelledOut(frames)
}

func (e *writer) text(s string) uint64 { return uint64(e.strings.Intern(s)) }

// emit writes a field that was appended to e.field. An error comes again later.
func (e *writer) emit(field []byte) {
	_, _ = e.out.Write(field)
	e.field = field[:0]
}

func (e *writer) numbers(field int, values []uint64) {
	e.emit(protobuf.AppendNumbers(e.field, field, values))
}

// findLocations joins each frame with those that it is inlined into.
func (e *writer) findLocations() {
	var index profile.PairIndex
	e.location, e.above = make([]int32, e.Stacks.Len()), slices.Clone(e.Stacks.Prefix)
	for stack, frame := range e.Stacks.Frame {
		outer := int32(profile.None)
		if prefix, depth := e.Stacks.Prefix[stack], e.Frames.InlineDepth[frame]; depth > 0 && prefix != profile.None {
			if caller := e.Stacks.Frame[prefix]; e.Frames.InlineDepth[caller] == depth-1 && e.Frames.Address[caller] == e.Frames.Address[frame] {
				outer, e.above[stack] = e.location[prefix], e.above[prefix]
			}
		}
		fresh := int32(e.locations.Len())
		if e.location[stack] = index.Intern(outer, frame, fresh); e.location[stack] == fresh {
			e.locations.Add(outer, frame)
		}
	}
	e.written = make([]bool, e.locations.Len())
}

func (e *writer) samples(t *profile.Thread, totals []sampled.Total, columns []column, kind int) error {
	var labels, message, packed []byte
	for _, pair := range [][2]string{{threadLabel, t.Name}, {pidLabel, t.PID}, {tidLabel, t.TID}} {
		if pair[1] != "" {
			labels = protobuf.AppendNumbers(labels, sampleLabel, []uint64{labelKey: e.text(pair[0]), labelText: e.text(pair[1])})
		}
	}
	for _, total := range totals {
		packed = packed[:0]
		for stack := total.Stack; stack != profile.None; stack = e.above[stack] {
			e.written[e.location[stack]] = true
			packed = binary.AppendUvarint(packed, uint64(e.location[stack])+1)
		}
		message, packed = protobuf.AppendBytes(message[:0], sampleLocation, packed), packed[:0]
		for i, c := range columns {
			packed = binary.AppendUvarint(packed, uint64(int64(math.Round(total.Weight*c.scale)))*uint64(profile.Flag(i == kind)))
		}
		message = append(protobuf.AppendBytes(message, sampleValue, packed), labels...)
		e.field = protobuf.AppendBytes(e.field[:0], profileSample, message)
		if _, err := e.out.Write(e.field); err != nil {
			return err
		}
	}
	e.field = e.field[:0]
	return nil
}

func (e *writer) writeLocation(id int32) {
	frame := e.locations.Frame[id]
	message := protobuf.AppendInt(nil, locationID, uint64(id)+1)
	// Pprof's addresses stand for offsets into files, which relative ones are not.
	lib := e.Frames.Lib[frame]
	if lib != profile.None && e.Libs[lib].HasFileOffsets() && e.Frames.Address[frame] >= 0 {
		message = protobuf.AppendInt(message, locationAddress, uint64(e.Frames.Address[frame]))
	} else {
		lib = profile.None
	}
	message = protobuf.AppendInt(message, locationMapping, e.mapping(lib, e.Funcs.Resource[e.Frames.Func[frame]]))
	for ; id != profile.None; id = e.locations.Prefix[id] {
		frame = e.locations.Frame[id]
		message = protobuf.AppendNumbers(message, locationLine, []uint64{
			lineFunction: e.function(e.Frames.Func[frame]), lineNumber: number(e.Frames.Line[frame]), lineColumn: number(e.Frames.Column[frame]),
		})
	}
	e.emit(protobuf.AppendBytes(e.field, profileLocation, message))
}

func number(cell int32) uint64 { return uint64(max(cell, 0)) }

// mapping returns the id for a binary with addresses, for a library that is only a name, or 0.
func (e *writer) mapping(lib, resource int32) uint64 {
	if lib == profile.None && (resource == profile.None || e.Resources.Type[resource] != profile.ResourceLibrary) {
		return 0
	}
	key := [2]int32{lib, resource}
	if e.mappings[key] == 0 {
		e.mappings[key] = uint64(len(e.mappings) + 1)
		// Having functions keeps pprof from looking for the binaries.
		row := mapping{mappingID: e.mappings[key], mappingHasFunctions: 1}
		if lib != profile.None {
			l := &e.Libs[lib]
			row[mappingLimit], row[mappingFile], row[mappingBuildID] = 1<<53, e.text(cmp.Or(l.Path, l.Name)), e.text(l.CodeID)
		} else {
			row[mappingFile] = e.text(e.Strings.Get(e.Resources.Name[resource]))
		}
		e.numbers(profileMapping, row[:])
	}
	return e.mappings[key]
}

// function gives no system name, which pprof would shorten in its own way.
func (e *writer) function(fn int32) uint64 {
	if !e.funcs[fn] {
		e.funcs[fn] = true
		e.numbers(profileFunction, []uint64{
			functionID: uint64(fn) + 1, functionName: e.text(cmp.Or(e.FuncName(fn), sampled.Unknown)),
			functionFile: e.text(e.FileName(fn)), functionStartLine: number(e.Funcs.Line[fn]),
		})
	}
	return uint64(fn) + 1
}
