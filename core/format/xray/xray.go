// Package xray reads the logs of LLVM XRay's basic and flight data recorder
// (FDR) modes.
package xray

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// Format is the entry for the table of formats.
var Format = input.Format{Name: "xray", Binary: true, Detect: detect, Read: read}

const (
	headerSize = 32
	chunkSize  = 256 << 10

	modeBasic, modeFDR     = 0, 1
	newestBasic, newestFDR = 3, 5
)

type header struct {
	order         binary.ByteOrder
	version, mode uint16
	frequency     uint64
	// bufferSize is used by FDR version 1 only.
	bufferSize uint64
}

func parseHeader(data []byte) header {
	h := header{order: binary.LittleEndian}
	if data[0] == 0 {
		h.order = binary.BigEndian
	}
	h.version, h.mode = h.order.Uint16(data), h.order.Uint16(data[2:])
	h.frequency, h.bufferSize = h.order.Uint64(data[8:]), h.order.Uint64(data[16:])
	return h
}

func isProfilingMode(head []byte) bool {
	return bytes.HasPrefix(head, []byte("forpyarx")) || bytes.HasPrefix(head, []byte("xrayprof"))
}

// detect has no magic to go by, so it wants a sensible header and first record.
func detect(head []byte) bool {
	if len(head) < headerSize || isProfilingMode(head) {
		return isProfilingMode(head)
	}
	h, first := parseHeader(head), head[headerSize:]
	switch {
	case h.version == 0 || h.version > 15 || h.mode > modeFDR || h.frequency > 1e11 || h.frequency > 0 && h.frequency < 1e4:
		return false
	case len(first) < 8:
		return h.frequency > 0
	case h.mode == modeBasic:
		return h.order.Uint16(first) == basicCall && first[3] <= byte(entryWithArguments) && h.order.Uint32(first[4:]) != 0
	}
	return h.order == binary.BigEndian || first[0] == fdrExtents<<1|1 || first[0] == fdrBuffer<<1|1
}

func read(file input.File, options input.Options) (*profile.Profile, error) {
	in := bufio.NewReaderSize(file.Open(), chunkSize)
	head, err := in.Peek(headerSize)
	switch {
	case isProfilingMode(head):
		return nil, fault.At(fault.Unsupported, 0,
			"this file is from XRay's profiling mode, which keeps no entries and exits; record with xray_mode=xray-basic or xray-fdr")
	case errors.Is(err, io.EOF):
		return nil, fault.At(fault.Truncated, int64(len(head)), "the XRay log ends within its header")
	case err != nil:
		return nil, err
	}
	l := &log{header: parseHeader(head), name: file.Name, keep: options.Keep, offset: headerSize, byID: map[threadID]*thread{}}
	_, _ = in.Discard(headerSize) // cannot fail, since these bytes are in the buffer
	switch {
	case l.mode == modeBasic && l.version <= newestBasic:
		err = l.readBasic(in)
	case l.mode == modeFDR && l.order == binary.BigEndian:
		err = fault.At(fault.Unsupported, 0, "Tracefold does not read big-endian XRay FDR logs; record with xray_mode=xray-basic")
	case l.mode == modeFDR && l.version <= newestFDR:
		err = l.readFDR(in)
	default:
		err = fault.At(fault.Unsupported, 0, "the XRay log has version %d, and Tracefold reads basic logs up to %d and FDR logs up to %d",
			l.version, newestBasic, newestFDR)
	}
	if err != nil {
		return nil, err
	}
	if l.records == 0 && l.damage != nil {
		return nil, l.damage
	} else if l.records == 0 {
		return nil, fault.At(fault.Empty, headerSize, "the XRay log has no records; check that the program was patched (patch_premain=true), "+
			"that it flushed the log, and that func_duration_threshold_us did not discard every call")
	}
	return l.build(options.Symbols)
}

// damaged remembers the first place at which records were unreadable.
func (l *log) damaged(code fault.Code, offset int64, problem string) {
	if l.damage == nil {
		l.damage = fault.At(code, offset, "the XRay log %s", problem)
	}
}
