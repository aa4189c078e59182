// Package art reads the method traces of Android's runtime, in the regular and
// the streaming form.
package art

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/sampled"
	"github.com/tracefold/tracefold/core/profile"
)

const (
	textMagic, textEnd = "*version\n", "\n*end\n"
	binaryMagic        = "SLOW"
	// A streaming trace has these bits set in its version.
	streamingBits = 0xf0
	lastVersion   = 3
	// The low bits of a method's id say what happened: 0 is an entry, 1 a return
	// and 2 an exit by an exception.
	actionBits = 3
)

// What follows a thread id of 0 in a streaming trace.
const newMethod, newThread, summary = 1, 2, 3

// Detect knows the two magic numbers.
func Detect(head []byte) bool {
	return bytes.HasPrefix(head, []byte(textMagic)) || (bytes.HasPrefix(head, []byte(binaryMagic)) && !sampled.IsText(head))
}

// record is an entry or exit. With two clocks, the thread's CPU time is the first.
type record struct {
	method uint32
	times  [2]uint32 // in microseconds
}

type method struct{ name, file string }

// trace is a file as it was written. Its names may come after its records.
type trace struct {
	*sampled.Window
	settings map[string]string
	names    map[int]string // of threads
	methods  map[uint32]method
	records  map[int]*profile.Growing[record] // by thread

	version, recordSize int
	streaming, cutOff   bool
}

var le = binary.LittleEndian

func decode(w *sampled.Window) (*trace, error) {
	t := &trace{Window: w, settings: map[string]string{}, names: map[int]string{}, methods: map[uint32]method{}, records: map[int]*profile.Growing[record]{}}
	if w.Need(len(textMagic)) && bytes.HasPrefix(w.Data, []byte(textMagic)) {
		for !bytes.Contains(w.Data, []byte(textEnd)) {
			if !w.More() {
				return nil, w.CutOff("its list of methods")
			}
		}
		text, _ := w.Take(bytes.Index(w.Data, []byte(textEnd)) + len(textEnd))
		t.readText(string(text))
	}
	if err := t.readHeader(); err != nil {
		return nil, err
	}
	for w.Need(1) && !t.cutOff {
		if !t.streaming || !w.Need(3) || le.Uint16(w.Data) != 0 {
			t.readRecord()
		} else if err := t.readDeclaration(); err != nil {
			return nil, err
		}
	}
	return t, w.Err()
}

func (t *trace) readHeader() error {
	const fixedSize = 16
	offset := t.Offset()
	if !t.Need(fixedSize) {
		return t.CutOff("its header")
	} else if !bytes.HasPrefix(t.Data, []byte(binaryMagic)) {
		return fault.At(fault.Malformed, offset, "the records do not start with %q", binaryMagic)
	}
	version := int(le.Uint16(t.Data[4:]))
	if t.version, t.streaming = version&^streamingBits, version&streamingBits == streamingBits; t.version < 1 || t.version > lastVersion {
		return fault.At(fault.Unsupported, offset+4, "this is version %d of ART's format, and Tracefold reads versions 1 to %d; record with `am profile start --profiler-output-version 1`", t.version, lastVersion)
	}
	header, ok := t.Take(int(le.Uint16(t.Data[6:])))
	if !ok {
		return t.CutOff("its header")
	}
	if t.recordSize = 8 + min(t.version, 2); t.version == 3 && len(header) >= fixedSize+2 {
		t.recordSize = int(le.Uint16(header[fixedSize:]))
	}
	if len(header) < fixedSize || t.recordSize < 8+min(t.version, 2) {
		return fault.At(fault.Malformed, offset, "a header of %d bytes and records of %d are too short", len(header), t.recordSize)
	}
	return nil
}

const dualRecordSize = 14

func (t *trace) readRecord() {
	data, ok := t.Take(t.recordSize)
	if t.cutOff = !ok; !ok {
		return
	}
	tid, rest := int(le.Uint16(data)), data[2:]
	if t.version == 1 {
		tid, rest = int(data[0]), data[1:]
	}
	r := record{method: le.Uint32(rest)}
	if r.times[0] = le.Uint32(rest[4:]); t.recordSize >= dualRecordSize {
		r.times[1] = le.Uint32(rest[8:])
	}
	records := t.records[tid]
	if records == nil {
		records = new(profile.Growing[record])
		t.records[tid] = records
	}
	records.Add(r)
}

func (t *trace) readDeclaration() error {
	offset := t.Offset()
	start, _ := t.Take(3)
	// number reads a field of 2 or 4 bytes, and text one of that length.
	number := func(size int) int {
		var field [4]byte
		data, ok := t.Take(size)
		t.cutOff = t.cutOff || !ok
		copy(field[:], data)
		return int(le.Uint32(field[:]))
	}
	text := func(size int) string {
		data, ok := t.Take(number(size))
		t.cutOff = t.cutOff || !ok
		return string(data)
	}
	switch kind := start[2]; kind {
	case newMethod:
		t.readMethod(strings.TrimSuffix(text(2), "\n"))
	case newThread:
		tid := number(2)
		t.names[tid] = text(2)
	case summary:
		t.readText(text(4))
	default:
		return fault.At(fault.Malformed, offset, "a declaration has the unknown kind %d", kind)
	}
	return nil
}

// readText reads the sections *version, *threads and *methods.
func (t *trace) readText(text string) {
	section := ""
	for line := range strings.SplitSeq(text, "\n") {
		switch {
		case strings.HasPrefix(line, "*"):
			section = line
		case section == "*version":
			key, value, _ := strings.Cut(line, "=")
			t.settings[key] = value
		case section == "*threads":
			id, name, _ := strings.Cut(line, "\t")
			if tid, err := strconv.Atoi(id); err == nil {
				t.names[tid] = name
			}
		case section == "*methods":
			t.readMethod(line)
		}
	}
}

// readMethod reads an id, a class, a name, a signature and a file.
func (t *trace) readMethod(line string) {
	fields := append(strings.Split(line, "\t"), "", "", "", "")
	if id, err := strconv.ParseUint(fields[0], 0, 32); err == nil {
		t.methods[uint32(id)] = method{strings.ReplaceAll(fields[1], "/", ".") + "." + fields[2], fields[4]}
	}
}
