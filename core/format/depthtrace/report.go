package depthtrace

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// Report is the format of the text that Native Client's XRay saves. It has the
// length of each call in ticks, but no start times and no tick rate.
var Report = input.Format{Name: "nacl-xray", Detect: detectReport, Read: readReport}

func detectReport(head []byte) bool {
	start := head[:min(len(head), 1024)]
	return bytes.Contains(start, []byte("Frame#        Total Ticks      Capture size")) ||
		bytes.Contains(start, []byte("Address          Ticks   Percent      Function"))
}

// report holds the rows of a report.
type report struct {
	rows []reportRow
	// labels numbers the texts that end the rows: a name, a space and an annotation.
	labels profile.Strings
	// names has the shortest label of each address that ends in that space.
	names map[uint32]string
	// startsFrame is set between a frame's heading and its first row.
	startsFrame bool
	ticks       int64
}

type reportRow struct {
	address      uint32
	depth, label int32
	startsFrame  bool
	ticks        int64
}

const maxLine = 1 << 20

func readReport(file input.File, _ input.Options) (*profile.Profile, error) {
	r, lines := report{names: map[uint32]string{}}, bufio.NewScanner(file.Open())
	lines.Buffer(make([]byte, maxLine), maxLine)
	var offset, next int64
	whole := true
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		n, line, err := bufio.ScanLines(data, atEOF)
		if n > 0 {
			offset, next, whole = next, next+int64(n), data[n-1] == '\n'
		}
		return n, line, err
	})
	for lines.Scan() {
		line := lines.Bytes()
		if bytes.HasPrefix(line, []byte("====")) {
			r.startsFrame = true
		} else if bytes.HasPrefix(line, []byte("0x")) && !r.addRow(line) {
			if !whole {
				return nil, fault.At(fault.Truncated, offset, "the report is cut off in a row")
			}
			return nil, fault.At(fault.Malformed, offset, "expected a row of address, ticks, percent and function, found %.60q", line)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, fault.At(fault.Limit, next, "a line is longer than the limit of %d MiB", maxLine>>20)
	} else if lines.Err() != nil {
		return nil, lines.Err()
	}
	if len(r.rows) == 0 {
		return nil, fault.New(fault.Empty, "the XRay report lists no calls; XRaySaveReport writes them, and its cutoffs may have left none")
	}
	return r.profile(), nil
}

// percentGap is the number of spaces after the percent, before those of the depth.
const percentGap = 5

func (r *report) addRow(line []byte) bool {
	var fields [3][]byte
	for i := range fields {
		var found bool
		if fields[i], line, found = bytes.Cut(bytes.TrimLeft(line, " "), []byte(" ")); !found {
			return false
		}
	}
	address, addressErr := strconv.ParseUint(string(fields[0][len("0x"):]), 16, 32)
	ticks, ticksErr := strconv.ParseUint(string(fields[1]), 10, 60)
	label := bytes.TrimLeft(line, " ")
	if r.ticks += int64(ticks); addressErr != nil || ticksErr != nil || len(label) == 0 || r.ticks > maxTime {
		return false
	}
	row := reportRow{uint32(address), int32(len(line) - len(label) + 1 - percentGap), r.labels.InternBytes(label), r.startsFrame, int64(ticks)}
	if name, bare := bytes.TrimRight(label, " "), bytes.HasSuffix(label, []byte(" ")); bare && (r.names[row.address] == "" || len(name) < len(r.names[row.address])) {
		r.names[row.address] = string(name)
	}
	r.rows, r.startsFrame = profile.Push(r.rows, row), false
	return true
}

// profile lays the callees of each call end to end from its start.
func (r *report) profile() *profile.Profile {
	r.coverCallees()
	var texts []string
	var labels profile.PairIndex // an address and a label to a name; its annotation follows
	names := make([]int32, len(r.rows))
	for i, row := range r.rows {
		if names[i] = labels.Intern(int32(row.address), row.label, int32(len(texts))); int(names[i]) == len(texts) {
			name, annotation := splitLabel(r.labels.Get(row.label), r.names[row.address])
			if name == "(null)" {
				name = fmt.Sprintf("%#x", row.address)
			}
			texts = append(texts, name, annotation)
		}
	}
	t := newTree("Main", texts)
	t.b.Meta.Product = "Native Client XRay"
	t.out.Reserve(len(r.rows))
	for i, row := range r.rows {
		if row.startsFrame {
			t.endFrame()
		}
		t.endCalls(int64(row.depth))
		start := max(t.out.Now(), 0)
		t.add(call{row.depth, names[i], names[i] + 1, start, start + row.ticks})
	}
	return t.finish(true)
}

// coverCallees makes each call as long as its callees together. The report has
// 0 for a call whose ticks ran backwards.
func (r *report) coverCallees() {
	var later []reportRow // the calls that have not met their caller yet
	for i := range slices.Backward(r.rows) {
		row, callees := &r.rows[i], int64(0)
		for ; len(later) > 0 && later[len(later)-1].depth > row.depth; later = later[:len(later)-1] {
			callees += later[len(later)-1].ticks
		}
		row.ticks = max(row.ticks, callees)
		if later = append(later, *row); row.startsFrame {
			later = later[:0]
		}
	}
}
