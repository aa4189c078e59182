// Package simpleperf reads what `simpleperf report-sample --protobuf` writes,
// which is also what Android Studio saves of a call stack sample.
package simpleperf

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/protobuf"
	"github.com/tracefold/tracefold/core/format/sampled"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

const (
	magic   = "SIMPLEPERF"
	version = 1
)

// The fields of cmd_report_sample.proto, by message.
const (
	recordSample, recordLost, recordFile, recordThread, recordMeta  = 1, 2, 3, 4, 5
	sampleTime, sampleThread, sampleChain, sampleCount, sampleEvent = 1, 2, 3, 4, 5
	entryAddress, entryFile, entrySymbol, entryExecution            = 1, 2, 3, 4
	lostCount                                                       = 2
	fileID, filePath, fileSymbol                                    = 1, 2, 3
	threadID, threadProcess, threadName                             = 1, 2, 3
	metaEvent, metaPackage                                          = 1, 2
)

// The values of entryExecution for Java and Kotlin.
const interpreted, compiled = 1, 2

// Detect knows the magic number.
func Detect(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) && !sampled.IsText(head) }

type binaryFile struct {
	path    string
	symbols []string
}

// reader numbers the distinct entries of call chains as frames, and fills those
// in at the end: files and threads come after the samples.
type reader struct {
	*sampled.Native
	recording sampled.Recording
	entries   profile.Strings
	files     map[uint64]binaryFile
	threads   map[int32]int32
	lastEvent uint64
	frames    []int32
}

// Read returns one thread for each thread that has samples.
func Read(file input.File, options input.Options) (*profile.Profile, error) {
	r := &reader{Native: sampled.NewNative(sampled.NewBuilder("Simpleperf"), false), files: map[uint64]binaryFile{}, threads: map[int32]int32{}}
	w := sampled.NewWindow(file.Open())
	header, ok := w.Take(len(magic) + 2)
	if !ok {
		return nil, w.CutOff("its header")
	}
	if v := binary.LittleEndian.Uint16(header[len(magic):]); v != version {
		return nil, fault.At(fault.Unsupported, int64(len(magic)), "this is version %d of simpleperf's format, and Tracefold reads version %d", v, version)
	}
	for {
		offset := w.Offset()
		record, ok := w.Take(4)
		if ok {
			record, ok = w.Take(int(binary.LittleEndian.Uint32(record)))
		}
		if !ok {
			return nil, w.CutOff("its records")
		} else if len(record) == 0 {
			break
		}
		if err := r.readRecord(record); err != nil {
			return nil, fault.At(fault.Malformed, offset, "%w", err)
		}
	}
	if len(r.recording.Events) == 0 { // an old file does not name its one event
		r.recording.Events = []string{"events"}
	}
	if r.lastEvent >= uint64(len(r.recording.Events)) {
		return nil, fault.New(fault.Malformed, "a sample has event %d, but there are %d events", r.lastEvent, len(r.recording.Events))
	}
	if err := r.addFrames(); err != nil {
		return nil, err
	}
	r.recording.Ordered = true
	return r.Profile, r.recording.Finish(r.Profile, options.Weight)
}

func (r *reader) readRecord(data []byte) error {
	record := protobuf.Parse(data)
	for record.Next() {
		m := protobuf.Parse(record.Bytes)
		switch record.Field {
		case recordSample:
			r.readSample(&m)
		case recordFile:
			r.readFile(&m)
		case recordThread:
			r.readThread(&m)
		case recordMeta:
			r.readMeta(&m)
		case recordLost:
			var counts [lostCount + 1]uint64
			if record.Numbers(counts[:]); counts[lostCount] > 0 {
				r.Notices = append(r.Notices, fmt.Sprintf("Simpleperf lost %d samples while it recorded.", counts[lostCount]))
			}
		}
		record.Err = cmp.Or(record.Err, m.Err)
	}
	return record.Err
}

func (r *reader) readSample(m *protobuf.Message) {
	sample, tid := sampled.Sample{Period: profile.None}, int32(0)
	for r.frames = r.frames[:0]; m.Next(); {
		switch m.Field {
		case sampleTime:
			sample.Time = int64(m.Int)
		case sampleThread:
			tid = int32(m.Int)
		case sampleChain:
			r.frames = append(r.frames, r.entries.InternBytes(m.Bytes))
		case sampleCount:
			sample.Period = int64(m.Int)
		case sampleEvent:
			sample.Event, r.lastEvent = int32(m.Int), max(r.lastEvent, m.Int)
		}
	}
	if slices.Reverse(r.frames); len(r.frames) == 0 {
		r.frames = append(r.frames, r.entries.InternBytes(nil))
	}
	sample.Thread, sample.Stack = r.thread(tid), sampled.Stack(r.Builder, r.frames)
	r.recording.Samples.Add(sample)
}

func (r *reader) thread(tid int32) int32 {
	index, known := r.threads[tid]
	if !known {
		id := strconv.Itoa(int(tid))
		index, r.recording.Threads = int32(len(r.threads)), append(r.recording.Threads, profile.NewThread(id, id, id))
		r.threads[tid] = index
	}
	return index
}

func (r *reader) readThread(m *protobuf.Message) {
	var tid, pid int32
	var name string
	for m.Next() {
		switch m.Field {
		case threadID:
			tid = int32(m.Int)
		case threadProcess:
			pid = int32(m.Int)
		case threadName:
			name = string(m.Bytes)
		}
	}
	index := r.thread(tid)
	t := r.recording.Threads[index]
	t.Name, t.PID, t.IsMain = cmp.Or(name, t.Name), strconv.Itoa(int(pid)), pid == tid
}

func (r *reader) readFile(m *protobuf.Message) {
	var id uint64
	var file binaryFile
	for m.Next() {
		switch m.Field {
		case fileID:
			id = m.Int
		case filePath:
			file.path = string(m.Bytes)
		case fileSymbol:
			file.symbols = append(file.symbols, string(m.Bytes))
		}
	}
	r.files[id] = file
}

func (r *reader) readMeta(m *protobuf.Message) {
	for m.Next() {
		switch m.Field {
		case metaEvent:
			r.recording.Events = append(r.recording.Events, string(m.Bytes))
		case metaPackage:
			r.Meta.Product = string(m.Bytes)
		}
	}
}

func (r *reader) addFrames() error {
	for i := range int32(r.entries.Len()) {
		var entry [entryExecution + 1]uint64
		m := protobuf.Message{Bytes: r.entries.Bytes(i)}
		if m.Numbers(entry[:]); m.Err != nil {
			return m.Err
		} else if len(m.Bytes) == 0 {
			r.Frames.Add(r.Label(sampled.Unknown))
			continue
		}
		file, known := r.files[entry[entryFile]]
		symbol := int(int32(entry[entrySymbol]))
		if !known || symbol >= len(file.symbols) {
			return fault.New(fault.Malformed, "a sample refers to symbol %d of file %d, which the recording lacks", symbol, entry[entryFile])
		}
		if file.path == "unknown" {
			file.path = ""
		}
		module, fn := r.Module(file.path, nil), int32(profile.None)
		if entry[entryExecution] == interpreted || entry[entryExecution] == compiled {
			module.Category = r.Meta.Category("Java", "blue")
		}
		if symbol >= 0 {
			fn = r.Func(r.Function(module, file.symbols[symbol]))
		}
		r.Frames.Add(r.At(module, fn, entry[entryAddress]))
	}
	return nil
}
