package pprof

import (
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/protobuf"
	"github.com/tracefold/tracefold/core/format/sampled"
	"github.com/tracefold/tracefold/core/profile"
)

// Detect checks the fields of the head, since the format has no magic number.
func Detect(head []byte) bool {
	if sampled.IsText(head) {
		return false
	}
	var seen [profileDocURL + 1]bool
	m := protobuf.Parse(head)
	for m.Next() {
		if m.Field >= len(seen) {
			continue
		}
		isMessage := m.Field <= profileString || m.Field == profilePeriodType
		if isMessage != (m.Type == protobuf.Delimited) && m.Field != profileComment {
			return false
		}
		// A Perfetto trace is a series of field 1 too, but not of pairs of numbers.
		for inner := protobuf.Parse(m.Bytes); m.Field == profileSampleType && len(inner.Rest()) > 0; {
			if !inner.Next() || inner.Field > valueUnit || inner.Type != protobuf.Varint {
				return false
			}
		}
		if m.Field == profileString && !seen[profileString] && len(m.Bytes) > 0 {
			return false
		}
		seen[m.Field] = true
	}
	if m.Short && m.Field < len(seen) && m.Type == protobuf.Delimited {
		seen[m.Field] = true
	} else if m.Err != nil && !m.Short {
		return false
	}
	// A writer may put the sample types last, beyond the head.
	const enough = 4096
	hasTables := seen[profileSample] || seen[profileString] || seen[profileLocation] || seen[profileFunction]
	return hasTables && (seen[profileSampleType] || len(head)-len(m.Rest()) > enough)
}

type location struct {
	mapping, address uint64
	lines            []line // innermost first
	defined          bool
}

// decoded is a file with its references still open: any table may come last.
type decoded struct {
	numbers   [profileDocURL + 1]uint64
	types     []value
	period    value
	comments  []uint64
	strings   profile.Texts
	mappings  map[uint64]mapping
	functions map[uint64]function

	locations []location
	ids       []uint64 // of locations
	places    profile.PairIndex

	// The samples. Their stacks are those of paths, whose frames index locations.
	paths          *profile.Builder
	stacks, labels profile.Growing[int32]
	values         profile.Growing[uint64]
	width          int // the number of values of each sample
	// labelSets holds the label fields of samples as they were written.
	labelSets profile.Strings

	ints, sampleValues []uint64
	frames             []int32
	labelText          []byte
}

func decode(w *sampled.Window) (*decoded, error) {
	d := &decoded{mappings: map[uint64]mapping{}, functions: map[uint64]function{}, paths: profile.NewBuilder(profile.New())}
	for w.More() {
		m := protobuf.Parse(w.Data)
		for m.Next() {
			if err := d.field(&m); err != nil {
				return nil, fault.At(fault.Malformed, w.Offset(), "%w", err)
			}
			w.Data = m.Rest()
		}
		if m.Err != nil && !m.Short {
			return nil, fault.At(fault.Malformed, w.Offset(), "%w", m.Err)
		}
	}
	if len(w.Data) > 0 {
		return nil, w.CutOff("a field")
	}
	return d, w.Err()
}

func (d *decoded) field(m *protobuf.Message) error {
	switch m.Field {
	case profileSampleType:
		d.types = append(d.types, value{})
		m.Numbers(d.types[len(d.types)-1][:])
	case profileSample:
		return d.sample(m.Bytes)
	case profileMapping:
		var row mapping
		m.Numbers(row[:])
		d.mappings[row[mappingID]] = row
	case profileLocation:
		return d.location(m.Bytes)
	case profileFunction:
		var row function
		m.Numbers(row[:])
		d.functions[row[functionID]] = row
	case profileString:
		d.strings.Add(m.Bytes)
	case profilePeriodType:
		m.Numbers(d.period[:])
	case profileComment:
		d.comments = m.Ints(d.comments)
	default:
		if m.Field < len(d.numbers) {
			d.numbers[m.Field] = m.Int
		}
	}
	return m.Err
}

// place returns the index of a location, whether it is defined yet or not.
func (d *decoded) place(id uint64) int32 {
	index := d.places.Intern(int32(id), int32(id>>32), int32(len(d.locations)))
	if int(index) == len(d.locations) {
		d.locations, d.ids = profile.Push(d.locations, location{}), profile.Push(d.ids, id)
	}
	return index
}

func (d *decoded) sample(data []byte) error {
	d.ints, d.sampleValues, d.frames, d.labelText = d.ints[:0], d.sampleValues[:0], d.frames[:0], d.labelText[:0]
	m := protobuf.Parse(data)
	for m.Next() {
		switch m.Field {
		case sampleLocation:
			d.ints = m.Ints(d.ints)
		case sampleValue:
			d.sampleValues = m.Ints(d.sampleValues)
		case sampleLabel:
			d.labelText = protobuf.AppendBytes(d.labelText, sampleLabel, m.Bytes)
		}
	}
	if d.stacks.Len() == 0 {
		d.width = len(d.sampleValues)
	} else if m.Err == nil && len(d.sampleValues) != d.width {
		return fault.New(fault.Malformed, "a sample has %d values, but the first has %d", len(d.sampleValues), d.width)
	}
	for i := len(d.ints) - 1; i >= 0; i-- {
		d.frames = append(d.frames, d.place(d.ints[i]))
	}
	for _, v := range d.sampleValues {
		d.values.Add(v)
	}
	d.stacks.Add(sampled.Stack(d.paths, d.frames))
	d.labels.Add(d.labelSets.InternBytes(d.labelText))
	return m.Err
}

func (d *decoded) location(data []byte) error {
	l, id := location{defined: true}, uint64(0)
	m := protobuf.Parse(data)
	for m.Next() {
		switch m.Field {
		case locationID:
			id = m.Int
		case locationMapping:
			l.mapping = m.Int
		case locationAddress:
			l.address = m.Int
		case locationLine:
			l.lines = append(l.lines, line{})
			m.Numbers(l.lines[len(l.lines)-1][:])
		}
	}
	index := d.place(id)
	d.locations[index] = l
	return m.Err
}
