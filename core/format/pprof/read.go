package pprof

import (
	"cmp"
	"encoding/hex"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/sampled"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// maxNodes keeps a small file from filling memory. docs/formats.md states it.
const maxNodes = 100_000_000

type reader struct {
	*decoded
	*sampled.Native
	// err is the first reference to something that the file lacks.
	err   error
	funcs map[[2]uint64]int32 // by the ids of a function and a mapping
}

// Read returns the samples of one sample type, with a thread for each set of labels.
func Read(file input.File, options input.Options) (*profile.Profile, error) {
	d, err := decode(sampled.NewWindow(file.Open()))
	if err != nil {
		return nil, err
	}
	r := &reader{decoded: d, Native: sampled.NewNative(sampled.NewBuilder("pprof"), true), funcs: map[[2]uint64]int32{}}
	if len(d.types) == 0 || (d.stacks.Len() > 0 && d.width != len(d.types)) {
		return nil, fault.New(fault.Malformed, "the profile has %d sample types, and its samples have %d values", len(d.types), d.width)
	}
	kinds, usual := make([]string, len(d.types)), len(d.types)-1
	for i, t := range d.types {
		kinds[i] = r.text(t[valueType])
	}
	if name := r.text(d.numbers[profileDefaultSampleType]); name != "" && slices.Contains(kinds, name) {
		usual = slices.Index(kinds, name)
	}
	if r.err != nil {
		return nil, r.err
	}
	chosen, err := sampled.ChooseWeight(r.Profile, kinds, usual, options.Weight)
	if err != nil {
		return nil, err
	}
	r.describe()
	expanded, err := r.expandStacks()
	if err != nil {
		return nil, err
	}
	r.addSamples(chosen, expanded)
	return r.Profile, r.err
}

func (r *reader) lacks(what string, id uint64) {
	if r.err == nil {
		r.err = fault.New(fault.Malformed, "the profile refers to %s %d, which it does not have; the file may be cut off", what, id)
	}
}

func (r *reader) text(index uint64) string {
	if index >= uint64(r.strings.Len()) {
		r.lacks("string", index)
		return ""
	}
	return r.strings.Get(int32(index))
}

func (r *reader) describe() {
	r.Meta.StartTime = float64(int64(r.numbers[profileTime])) / 1e6
	if unit := sampled.UnitNamed(r.text(r.period[valueUnit])); unit.Type == profile.WeightTime && int64(r.numbers[profilePeriod]) > 0 {
		r.Meta.Interval = unit.Convert(float64(r.numbers[profilePeriod]))
	}
}

func (r *reader) addSamples(kind int, expanded []int32) {
	stacks, labels, values := r.stacks.Take(), r.labels.Take(), r.values.Take()
	threadOf, threads := r.threadsOfLabels()
	type table struct {
		stacks []int32
		values []float64
	}
	tables := make([]table, len(threads))
	for i, stack := range stacks {
		weight := int64(values[i*r.width+kind])
		if weight == 0 {
			continue
		}
		if stack != profile.None {
			stack = expanded[stack]
		} else {
			stack = sampled.UnknownStack(r.Builder)
		}
		t := &tables[threadOf[labels[i]]]
		t.stacks, t.values = profile.Push(t.stacks, stack), profile.Push(t.values, float64(weight))
	}
	unit := sampled.AdoptUnit(r.Profile, r.text(r.types[kind][valueUnit]))
	for i, t := range tables {
		if t.stacks != nil {
			threads[i].Samples = sampled.Untimed(t.stacks, t.values, unit)
			r.Threads = append(r.Threads, threads[i])
		}
	}
	if r.Threads == nil {
		r.Threads = append(r.Threads, profile.NewThread(unlabelled, "0", "0"))
		r.Threads[0].Samples.WeightType = unit.Type
	}
}

// expandStacks returns the stack of frames for each stack of locations. As in
// pprof, a stack ends before a function that the profile asks to drop, unless
// there are only such functions above it.
func (r *reader) expandStacks() ([]int32, error) {
	frames := make([][]int32, len(r.locations))
	for i := range frames {
		frames[i] = r.framesOf(i)
	}
	paths, nodes := &r.paths.Stacks, 0
	for _, location := range paths.Frame {
		nodes += len(frames[location])
	}
	if nodes > maxNodes {
		return nil, fault.New(fault.Limit, "with its inlined frames the call tree would have %d nodes, and the limit is %d", nodes, maxNodes)
	}
	dropped := r.droppedFuncs()
	const leading, kept, cut = 0, 1, 2
	expanded, states := make([]int32, paths.Len()), make([]uint8, paths.Len())
	for i, prefix := range paths.Prefix {
		stack, state := int32(profile.None), uint8(leading)
		if prefix != profile.None {
			stack, state = expanded[prefix], states[prefix]
		}
		for _, frame := range frames[paths.Frame[i]] {
			if drop := dropped != nil && dropped[r.Frames.Func[frame]]; state == cut || (drop && state == kept) {
				state = cut
				break
			} else if !drop {
				state = kept
			}
			stack = sampled.Child(r.Builder, stack, frame)
		}
		expanded[i], states[i] = stack, state
	}
	return expanded, nil
}

func (r *reader) droppedFuncs() []bool {
	if r.text(r.numbers[profileDropFrames]) == "" {
		return nil
	}
	drop, dropErr := regexp.Compile("^(" + r.text(r.numbers[profileDropFrames]) + ")$")
	keep, keepErr := regexp.Compile("^(" + r.text(r.numbers[profileKeepFrames]) + ")$")
	if err := cmp.Or(dropErr, keepErr); err != nil {
		r.Notices = append(r.Notices, "No frames were dropped, since the profile's pattern for them is wrong: "+err.Error())
		return nil
	}
	// The patterns are for names without parameters.
	hide := strings.NewReplacer("(anonymous namespace)", strings.Repeat("_", len("(anonymous namespace)")), "operator()", "operator__")
	dropped := make([]bool, r.Funcs.Len())
	for fn := range dropped {
		name := r.FuncName(int32(fn))
		before, _, _ := strings.Cut(hide.Replace(name), "(")
		name = name[:len(before)]
		dropped[fn] = drop.MatchString(name) && !keep.MatchString(name)
	}
	return dropped
}

// framesOf returns the frames of a location, outermost first.
func (r *reader) framesOf(index int) (frames []int32) {
	l := &r.locations[index]
	if !l.defined {
		r.lacks("location", r.ids[index])
	}
	in := r.mappings[l.mapping] // pprof too lets a location name a mapping that is not there
	buildID, err := hex.DecodeString(r.text(in[mappingBuildID]))
	if err != nil { // one of Go's own, which no ELF note matches
		buildID = nil
	}
	m, address := r.Module(r.text(in[mappingFile]), buildID), l.address
	if m.Lib != profile.None && address >= in[mappingStart] && address < in[mappingLimit] {
		address += in[mappingOffset] - in[mappingStart]
	} else {
		m.Lib = profile.None
	}
	if len(l.lines) == 0 {
		return []int32{r.Frame(r.At(m, profile.None, address))}
	}
	for _, at := range slices.Backward(l.lines) {
		frame := r.At(m, r.function(at[lineFunction], l, m), address)
		frame.Line, frame.Column = lineOf(at[lineNumber]), lineOf(at[lineColumn])
		frame.InlineDepth = uint8(min(len(frames), math.MaxUint8))
		frames = append(frames, r.Frame(frame))
	}
	return frames
}

func lineOf(number uint64) int32 {
	if number == 0 || number > math.MaxInt32 {
		return profile.None
	}
	return int32(number)
}

// function returns None for a function that has no name but an address.
func (r *reader) function(id uint64, l *location, m sampled.Module) int32 {
	key := [2]uint64{id, l.mapping}
	index, known := r.funcs[key]
	if known {
		return index
	}
	row, known := r.functions[id]
	if !known && id != 0 {
		r.lacks("function", id)
	}
	index = profile.None
	if name := cmp.Or(r.text(row[functionName]), r.text(row[functionSystemName])); name != "" && (m.Lib == profile.None || !profile.IsAddressName(name)) {
		fn := r.Function(m, name)
		fn.Source, fn.Line = r.File(r.text(row[functionFile])), lineOf(row[functionStartLine])
		index = r.Func(fn)
	}
	r.funcs[key] = index
	return index
}
