// Package dhat reads the heap profiles of Valgrind's DHAT and of the dhat crate.
package dhat

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/sampled"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

const version = 2

// DetectMember knows the version and the two large tables, whichever comes first.
func DetectMember(key string, _ func() []byte) bool {
	return key == "dhatFileVersion" || key == "ftbl" || key == "pps"
}

type metric struct {
	key, name string
	blocks    bool
}

// metrics are the members of a program point. The first is the figure that
// DHAT's viewer leads with. Each point's own maximum is left out, since those do
// not add up.
var metrics = [...]metric{
	{"tb", "total-bytes", false}, {"tbk", "total-blocks", true},
	{"gb", "peak-bytes", false}, {"gbk", "peak-blocks", true},
	{"eb", "end-bytes", false}, {"ebk", "end-blocks", true},
	{"rb", "read-bytes", false}, {"wb", "written-bytes", false},
}

// reader gives the frames the indexes that they have in the file.
type reader struct {
	*sampled.Native
	s *jsonscan.Scanner
	// wanted is the key of the metric in use, and has marks those that points have.
	wanted string
	has    [len(metrics)]bool
	stacks []int32
	values []float64
	frames []int32
	// place is that of the wanted metric among the numbers of shape.
	shape   *jsonscan.Shape
	numbers []float64
	place   int
}

// Read returns one thread with one sample for each program point.
func Read(file input.File, options input.Options) (*profile.Profile, error) {
	s := jsonscan.New(file.Open())
	r := &reader{Native: sampled.NewNative(sampled.NewBuilder("DHAT"), false), s: s}
	// A name that no metric has is refused at the end, with those that the file offers.
	m := metrics[max(0, slices.IndexFunc(metrics[:], func(m metric) bool { return m.name == options.Weight }))]
	r.wanted = m.key
	command, pid, bytesUnit := "", "", "bytes"
	for s.Object(); s.NextKey(); {
		switch string(s.Key) {
		case "dhatFileVersion":
			if v := s.Float(); v != version {
				s.Stop(fault.At(fault.Unsupported, s.Offset(), "this is version %v of DHAT's format, and Tracefold reads version %d; record with Valgrind 3.17 or later", v, version))
			}
		case "cmd":
			command = s.Text()
		case "pid":
			pid = s.Text()
		case "bsu": // an ad hoc profile counts something else in their place
			bytesUnit = s.Text()
		case "pps":
			r.readPoints()
		case "ftbl":
			for s.Array(); s.More(); {
				r.Frames.Add(r.frame(s.Text()))
			}
		default:
			s.Skip()
		}
	}
	if err := s.End(); err != nil {
		return nil, err
	}
	if r.Stacks.Len() > 0 && int(slices.Max(r.Stacks.Frame)) >= r.Frames.Len() {
		return nil, fault.New(fault.Malformed, "a program point refers to frame %d, but ftbl has %d", slices.Max(r.Stacks.Frame), r.Frames.Len())
	}
	for i, stack := range r.stacks { // only now, since this frame must come after the file's
		if stack == profile.None {
			r.stacks[i] = sampled.UnknownStack(r.Builder)
		}
	}
	thread := profile.NewThread(cmp.Or(command, "main"), cmp.Or(pid, "0"), cmp.Or(pid, "0"))
	r.Threads = append(r.Threads, thread)
	if m.blocks {
		bytesUnit = "blocks"
	}
	thread.Samples = sampled.Untimed(r.stacks, r.values, sampled.UnitNamed(bytesUnit))
	var kinds []string
	for i, m := range metrics {
		if i == 0 || r.has[i] {
			kinds = append(kinds, m.name)
		}
	}
	_, err := sampled.ChooseWeight(r.Profile, kinds, 0, options.Weight)
	return r.Profile, err
}

// learnShape takes the numbers that the first point starts with for those of all.
func (r *reader) learnShape(point *jsonscan.Scanner) {
	object, members := point.Members()
	if n := slices.IndexFunc(members, func(m jsonscan.Member) bool { return object[m.ValueStart]-'0' > 9 }); n > 0 {
		shape := jsonscan.ShapeOf(object[:members[n-1].End], members[:n])
		if r.place = slices.Index(shape.Keys, r.wanted); r.place >= 0 {
			r.shape, r.numbers = shape, make([]float64, n)
		}
	}
}

func (r *reader) readPoints() {
	s := r.s
	if s.Array(); !s.More() {
		return
	}
	raw := s.Raw()
	r.learnShape(jsonscan.FromBytes(raw))
	first := new(jsonscan.Scanner).Reset(raw, s.Offset()-int64(len(raw)))
	first.Object()
	r.readPoint(first, 0)
	s.Stop(first.Err())
	for s.More() {
		if r.shape != nil && s.Match(r.shape, r.numbers) {
			r.readPoint(s, r.numbers[r.place])
		} else {
			s.Object()
			r.readPoint(s, 0)
		}
	}
}

// readPoint reads the members that are left. Value is the weight so far.
func (r *reader) readPoint(s *jsonscan.Scanner, value float64) {
	for r.frames = r.frames[:0]; s.NextKey(); {
		for i := range metrics {
			r.has[i] = r.has[i] || metrics[i].key == string(s.Key)
		}
		switch string(s.Key) {
		case r.wanted:
			value = s.Float()
		case "fs":
			r.frames = s.Indexes(r.frames)
		default:
			s.Skip()
		}
	}
	if value == 0 {
		return
	}
	slices.Reverse(r.frames)
	r.stacks, r.values = profile.Push(r.stacks, sampled.Stack(r.Builder, r.frames)), profile.Push(r.values, value)
}

// frame parses "0xADDRESS: NAME (FILE:LINE:COLUMN)" or "0xADDRESS: NAME (in BINARY)".
// The address is absolute and the file has no mappings, so it can only be a name.
func (r *reader) frame(text string) profile.Frame {
	digits, name, found := strings.Cut(text, ": ")
	address, err := strconv.ParseUint(digits, 0, 64)
	if !found || err != nil {
		return r.Label(text)
	}
	var binary, source string
	if open := strings.LastIndex(name, " (in /"); open >= 0 && strings.HasSuffix(name, ")") {
		name, binary = name[:open], name[open+len(" (in "):len(name)-1]
	} else if open := strings.LastIndex(name, " ("); open >= 0 && strings.HasSuffix(name, ")") {
		if inner := name[open+2 : len(name)-1]; strings.HasPrefix(inner, "in ") {
			name, binary = name[:open], inner[len("in "):]
		} else if _, _, hasLine := profile.CutNumber(inner, ':'); hasLine {
			name, source = name[:open], inner
		}
	}
	m := r.Module(binary, nil)
	m.Lib = profile.None
	if name == "???" {
		return r.At(m, profile.None, address)
	}
	source, line, _ := profile.CutNumber(source, ':')
	column := int32(0)
	if file, number, ok := profile.CutNumber(source, ':'); ok {
		source, line, column = file, number, line
	}
	fn := r.Function(m, name)
	if source != "???" {
		fn.Source = r.File(source)
	}
	frame := profile.FrameOf(r.Func(fn))
	if line > 0 {
		frame.Line = line
	}
	if column > 0 {
		frame.Column = column
	}
	return frame
}
