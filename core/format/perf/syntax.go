package perf

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/format/sampled"
)

// absent is the value of a field that the line does not have. An id may be -1.
const absent = -2

// header is the line that starts a sample or holds another record:
//
//	COMMAND PID/TID [CPU] MODE SECONDS.FRACTION: PERIOD EVENT: REST
//
// Any field may be missing, and a command may hold spaces, digits and colons.
type header struct {
	command, event, rest   []byte
	pid, tid, time, period int64
}

// firstField returns the bounds of the first field from an offset on.
func firstField(line []byte, from int) (start, end int) {
	for start = from; start < len(line) && sampled.IsBlank(line[start]); {
		start++
	}
	for end = start; end < len(line) && line[end] > ' '; {
		end++
	}
	return start, max(end, min(start+1, len(line)))
}

// parseTimed parses a header by finding its time, the one field that a command
// cannot be mistaken for.
func (h *header) parseTimed(line []byte) bool {
	// Beyond this a "time" would be part of a function's name or of a trace.
	const reach = 128
	front := line[:min(len(line), reach)]
	for colon := sampled.Index(front, ':'); colon < len(front); colon += 1 + sampled.Index(front[colon+1:], ':') {
		before, field := sampled.CutLastField(front[:colon])
		dot := sampled.Index(field, '.')
		if dot == len(field) || (colon+1 < len(line) && !sampled.IsBlank(line[colon+1])) {
			continue
		}
		seconds, fraction, digits := sampled.Decimal(field[:dot]), sampled.Decimal(field[dot+1:]), len(field)-dot-1
		if seconds < 0 || seconds > 9e9 || fraction < 0 || digits > 9 {
			continue
		}
		// Simpleperf's report_sample.py wrote microseconds without leading zeros.
		if h.parseTask(before); digits < 6 && h.tid == absent {
			continue
		}
		for digits = max(digits, 6); digits < 9; digits++ {
			fraction *= 10
		}
		h.time = seconds*1e9 + fraction
		h.parseEvent(line[colon+1:])
		return true
	}
	return false
}

// parseUntimed parses a header without a time, which must have a thread or a period.
func (h *header) parseUntimed(line []byte) bool {
	h.time, h.period, h.event, h.rest = absent, absent, nil, nil
	task := line
	for start, end := firstField(line, 0); start < end; start, end = firstField(line, end) {
		if line[end-1] != ':' {
			continue
		}
		before, last := sampled.CutLastField(line[:start])
		if h.parseTask(line[:start]); h.tid == absent {
			continue
		}
		// Only its width tells a period from a thread.
		const periodWidth = 10
		task, h.event, h.rest = line[:start], line[start:end-1], line[end:]
		if padding := len(before) - len(bytes.TrimRight(before, " ")); padding+len(last) >= periodWidth && sampled.Decimal(last) >= 0 {
			task, h.period = before, sampled.Decimal(last)
		}
		break
	}
	h.parseTask(task)
	return h.tid != absent || h.period != absent
}

// parseTask reads the fields before the time from the right.
func (h *header) parseTask(text []byte) {
	h.pid, h.tid = absent, absent
	rest := text
	before, field := sampled.CutLastField(rest)
	if len(field) > 0 && field[0] >= 'A' && field[0] != '[' && len(bytes.Trim(field, "KUHGgMESp")) == 0 { // the mode
		rest = before
		before, field = sampled.CutLastField(rest)
	}
	if n := len(field); n > 2 && field[0] == '[' && field[n-1] == ']' && parseID(field[1:n-1]) != absent { // the CPU
		rest, text = before, before
		before, field = sampled.CutLastField(rest)
	}
	if h.pid, h.tid = parseIDs(field); h.tid != absent {
		text = before
	}
	h.command = sampled.Trim(text)
}

// parseIDs parses "PID/TID" or "TID".
func parseIDs(field []byte) (pid, tid int64) {
	slash := sampled.Index(field, '/')
	if slash == len(field) {
		return absent, parseID(field)
	}
	if pid, tid = parseID(field[:slash]), parseID(field[slash+1:]); pid == absent || tid == absent {
		return absent, absent
	}
	return pid, tid
}

func parseID(field []byte) int64 {
	if id := sampled.Decimal(field); id >= 0 && id < 1<<32 {
		return id
	} else if string(field) == "-1" {
		return -1
	}
	return absent
}

// parseEvent reads the fields after the time.
func (h *header) parseEvent(text []byte) {
	h.period, h.event, h.rest = absent, nil, text
	start, end := firstField(text, 0)
	if period := sampled.Decimal(text[start:end]); period >= 0 && end < addressWidth {
		h.period, h.rest = period, text[end:]
		start, end = firstField(text, end)
	} else if period >= 0 { // so wide that it is an address, unless an event follows
		if next, last := firstField(text, end); next < last && text[last-1] == ':' {
			h.period, start, end = period, next, last
		}
	}
	if start < end && text[end-1] == ':' && !bytes.HasPrefix(text[start:], []byte(recordPrefix)) {
		h.event, h.rest = text[start:end-1], text[end:]
	}
}

// addressWidth is that of an address on a header line, with the space before it.
const addressWidth = 17

// leafOf returns the frame with which a header ends if there is no call graph.
// A data address or the text of a tracepoint may come before it.
func leafOf(rest []byte) (frame []byte) {
	from := 0
	for start, end := firstField(rest, 0); start < end; start, end = firstField(rest, end) {
		if _, ok := parseHex(rest[start:end]); ok && (end-from >= addressWidth || (from == 0 && rest[len(rest)-1] == ')')) {
			frame = rest[start:]
		}
		from = end
	}
	return frame
}

func parseHex(field []byte) (value uint64, ok bool) {
	for _, c := range field {
		switch {
		case c-'0' <= 9:
			value = value<<4 | uint64(c-'0')
		case c-'a' < 6:
			value = value<<4 | uint64(c-'a'+10)
		default:
			return 0, false
		}
	}
	return value, len(field) > 0 && len(field) <= 16
}

// place is what the lines of one frame say:
//
//	ADDRESS SYMBOL+0xOFFSET (PATH+0xOFFSET)
//	  FILE:LINE
//
// An inlined frame has "(inlined)" for its path, at the end of either line.
type place struct {
	address            uint64
	symbol, path, file string // "" where unknown
	line               int32
	fileOffset         int64 // -1 unless the path has one
	inlined            bool
}

const inlinedMark = " (inlined)"

// parseAddress returns the address with which a frame's line starts.
func parseAddress(line []byte) (address uint64, end int, ok bool) {
	start, end := firstField(line, 0)
	address, ok = parseHex(line[start:end])
	return address, end, ok
}

// parsePlace parses what follows the address. The source line comes after "\n".
func parsePlace(address uint64, text string) place {
	p := place{address: address, fileOffset: -1}
	text, p.inlined = strings.CutSuffix(strings.TrimRight(text, " \t"), inlinedMark)
	text, source, _ := strings.Cut(text, "\n")
	if colon := strings.LastIndexByte(source, ':'); colon > 0 {
		digits, _, _ := strings.Cut(source[colon+1:], " ") // a discriminator may follow
		if line, err := strconv.ParseInt(digits, 10, 32); err == nil && line > 0 {
			p.file, p.line = strings.TrimSpace(source[:colon]), int32(line)
		}
	}
	if text = strings.TrimRight(text, " \t"); !p.inlined {
		text, p.path = cutPath(text)
		p.path, p.fileOffset = cutOffset(p.path)
		p.path = strings.TrimSuffix(p.path, " (deleted)")
	}
	p.symbol, _ = cutOffset(strings.Trim(text, " \t"))
	if p.symbol == "[unknown]" || p.symbol == "unknown" {
		p.symbol = ""
	}
	if p.path == "[unknown]" || p.path == "unknown" || p.path == "//anon" {
		p.path = ""
	}
	return p
}

// cutPath takes " (PATH)" off the end. Both symbol and path may hold parentheses.
func cutPath(text string) (symbol, path string) {
	if !strings.HasSuffix(text, ")") {
		return text, ""
	}
	for i, depth := len(text)-1, 0; i > 0; i-- {
		if text[i] == ')' {
			depth++
		} else if text[i] == '(' {
			depth--
			if sampled.IsBlank(text[i-1]) && (depth == 0 || text[i+1] == '/') {
				return text[:i-1], text[i+1 : len(text)-1]
			}
			if depth == 0 && !strings.Contains(text[:i], " (/") {
				break
			}
		}
	}
	return text, ""
}

func cutOffset(text string) (string, int64) {
	tail := max(0, len(text)-len("+0x")-16)
	if plus := tail + strings.LastIndexByte(text[tail:], '+'); plus >= tail && strings.HasPrefix(text[plus:], "+0x") {
		if offset, err := strconv.ParseUint(text[plus+3:], 16, 64); err == nil {
			return text[:plus], int64(offset)
		}
	}
	return text, -1
}
