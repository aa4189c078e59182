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

// metricOf compares bytes itself, since comparing strings is a call in WebAssembly.
func metricOf(key []byte) int {
	for i := range metrics {
		if name := metrics[i].key; len(key) == len(name) && key[0] == name[0] && key[1] == name[1] && key[len(key)-1] == name[len(key)-1] {
			return i
		}
	}
	return profile.None
}

// reader gives the frames the indexes that they have in the file.
type reader struct {
	*sampled.Native
	s      *jsonscan.Scanner
	stacks []int32
	values [len(metrics)]profile.Growing[float64]
	has    [len(metrics)]bool
	frames []int32
}

// Read returns one thread with one sample for each program point.
func Read(file input.File, options input.Options) (*profile.Profile, error) {
	s := jsonscan.New(file.Open())
	r := &reader{Native: sampled.NewNative(sampled.NewBuilder("DHAT"), false), s: s}
	command, pid, bytesUnit := "", "", "bytes"
	for s.Object(); s.NextKey(); {
		switch string(s.Key) {
		case "dhatFileVersion":
			if v := s.Int(); v != version {
				s.Stop(fault.At(fault.Unsupported, s.Offset(), "this is version %d of DHAT's format, and Tracefold reads version %d; record with Valgrind 3.17 or later", v, version))
			}
		case "cmd":
			command = s.Text()
		case "pid":
			pid = s.Text()
		case "bsu": // an ad hoc profile counts something else in their place
			bytesUnit = s.Text()
		case "pps":
			for s.Array(); s.More(); {
				r.readPoint()
			}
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
	thread := profile.NewThread(cmp.Or(command, "main"), cmp.Or(pid, "0"), cmp.Or(pid, "0"))
	r.Threads = append(r.Threads, thread)
	return r.Profile, r.addSamples(thread, bytesUnit, options.Weight)
}

func (r *reader) readPoint() {
	var values [len(metrics)]float64
	s := r.s
	r.frames = r.frames[:0]
	for s.Object(); s.NextKey(); {
		if i := metricOf(s.Key); i != profile.None {
			values[i], r.has[i] = s.Float(), true
		} else if len(s.Key) == 2 && s.Key[0] == 'f' && s.Key[1] == 's' {
			r.frames = s.Indexes(r.frames)
		} else {
			s.Skip()
		}
	}
	slices.Reverse(r.frames)
	r.stacks = profile.Push(r.stacks, sampled.Stack(r.Builder, r.frames))
	for i, value := range values {
		r.values[i].Add(value)
	}
}

func (r *reader) addSamples(thread *profile.Thread, bytesUnit, wanted string) error {
	var kinds []string
	var offered []int
	for i, m := range metrics {
		if r.has[i] || i == 0 {
			kinds, offered = append(kinds, m.name), append(offered, i)
		}
	}
	chosen, err := sampled.ChooseWeight(r.Profile, kinds, 0, wanted)
	if err != nil {
		return err
	}
	if chosen = offered[chosen]; metrics[chosen].blocks {
		bytesUnit = "blocks"
	}
	all := r.values[chosen].Take()
	stacks, values := r.stacks[:0], all[:0]
	for i, stack := range r.stacks {
		if stack == profile.None && all[i] != 0 {
			stack = sampled.UnknownStack(r.Builder)
		}
		if all[i] != 0 {
			stacks, values = append(stacks, stack), append(values, all[i])
		}
	}
	thread.Samples = sampled.Untimed(stacks, values, sampled.UnitNamed(bytesUnit))
	return nil
}

// frame parses "0xADDRESS: NAME (FILE:LINE:COLUMN)" or "0xADDRESS: NAME (in BINARY)".
// The address is absolute and the file has no mappings, so it can only be a name.
func (r *reader) frame(text string) profile.Frame {
	digits, name, found := strings.Cut(text, ": ")
	address, err := strconv.ParseUint(digits, 0, 64)
	if !found || err != nil {
		return sampled.Label(r.Builder, text)
	}
	var binary, source string
	if open := strings.LastIndex(name, " (in /"); open >= 0 && strings.HasSuffix(name, ")") {
		name, binary = name[:open], name[open+len(" (in "):len(name)-1]
	} else if open := strings.LastIndex(name, " ("); open >= 0 && strings.HasSuffix(name, ")") {
		if inner := name[open+2 : len(name)-1]; strings.HasPrefix(inner, "in ") {
			name, binary = name[:open], inner[len("in "):]
		} else if _, number := cutNumber(inner); number != profile.None {
			name, source = name[:open], inner
		}
	}
	m := r.Module(binary, nil)
	m.Lib = profile.None
	if name == "???" {
		return r.At(m, profile.None, address)
	}
	source, line := cutNumber(source)
	column := int32(0)
	if file, number := cutNumber(source); number != profile.None {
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

// cutNumber takes ":NUMBER" off the end, or returns None.
func cutNumber(text string) (string, int32) {
	colon := strings.LastIndexByte(text, ':')
	if number, err := strconv.ParseUint(text[colon+1:], 10, 31); colon >= 0 && err == nil {
		return text[:colon], int32(number)
	}
	return text, profile.None
}
