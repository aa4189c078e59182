package xray

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/tracefold/tracefold/core/fault"
)

// The kinds of metadata record.
const (
	fdrBuffer = iota
	fdrEnd
	fdrCPU
	fdrWrap
	fdrWallTime
	fdrCustom
	fdrArgument
	fdrExtents
	fdrTyped
	fdrProcess
)

const fdrCallSize, fdrMetadataSize = 8, 16

func (l *log) readFDR(in *bufio.Reader) error {
	var content bytes.Buffer
	for {
		head, err := in.Peek(fdrMetadataSize)
		if errors.Is(err, io.EOF) {
			if len(head) > 0 {
				l.damaged(fault.Truncated, l.offset+int64(len(head)), "is cut off")
			}
			return nil
		} else if err != nil {
			return err
		}
		size := l.bufferSize
		if l.version > 1 {
			size = fdrMetadataSize + binary.LittleEndian.Uint64(head[1:])
		}
		if l.version > 1 && head[0] != fdrExtents<<1|1 || size < fdrMetadataSize || size > math.MaxInt64 {
			l.damaged(fault.Malformed, l.offset, "has no buffer where one should start")
			return nil
		}
		// The content grows as it arrives, whatever size is claimed.
		content.Reset()
		if _, err = io.CopyN(&content, in, int64(size)); errors.Is(err, io.EOF) {
			l.damaged(fault.Truncated, l.offset+int64(content.Len()), "is cut off")
		} else if err != nil {
			return err
		}
		b := buffer{log: l, data: content.Bytes()}
		for b.readSome() {
			if err := l.checkLimit(); err != nil {
				return err
			}
		}
		l.offset += int64(content.Len())
	}
}

// A buffer holds records of one thread, each timed from the one before.
type buffer struct {
	*log
	data  []byte
	at    int
	id    threadID
	wall  [2]uint64
	ticks int64
	// owner is set at the first event, when the ids are known.
	owner *thread
}

// readSome reads a batch of records, and reports whether to go on.
func (b *buffer) readSome() bool {
	for range runLength {
		rest := b.data[b.at:]
		switch {
		case len(rest) == 0:
			return false
		case len(rest) >= fdrCallSize && rest[0]&1 == 0 && rest[0]>>1&7 <= byte(entryWithArguments) && binary.LittleEndian.Uint32(rest)>>4 != 0:
			word := binary.LittleEndian.Uint64(rest)
			b.ticks += int64(word >> 32)
			b.addCall(b.currentThread(), eventKind(word>>1&7), uint32(word)>>4, b.ticks)
			b.at += fdrCallSize
		case len(rest) < fdrMetadataSize || rest[0]&1 == 0 || !b.readMetadata(rest):
			b.damaged(fault.Malformed, b.offset+int64(b.at), "has a damaged buffer")
			return false
		}
	}
	return true
}

func (b *buffer) currentThread() *thread {
	if b.owner == nil {
		b.owner = b.thread(b.id)
		b.owner.runs = append(b.owner.runs, run{buffer: [3]uint64{b.wall[0], b.wall[1], uint64(b.ticks)}})
	}
	return b.owner
}

func (b *buffer) readMetadata(record []byte) (ok bool) {
	le, body := binary.LittleEndian, record[1:]
	size := fdrMetadataSize
	switch kind := record[0] >> 1; kind {
	case fdrBuffer:
		b.id.tid, b.owner = le.Uint32(body), nil
		if b.version == 1 {
			b.id.tid &= 0xffff
		}
	case fdrProcess:
		b.id.pid = le.Uint32(body)
	case fdrWallTime:
		b.wall = [2]uint64{le.Uint64(body), uint64(le.Uint32(body[8:]))}
	case fdrCPU:
		b.ticks = int64(le.Uint64(body[2:]))
	case fdrWrap:
		b.ticks = int64(le.Uint64(body))
	case fdrEnd:
		size = len(record)
	case fdrArgument:
		b.add(b.currentThread(), event{ticks: int64(le.Uint64(body)), kind: argument})
	case fdrCustom, fdrTyped:
		if size += int(le.Uint32(body)); size > len(record) {
			return false
		}
		e := event{ticks: int64(le.Uint64(body[4:])), kind: customEvent, index: b.payloads.Add(record[fdrMetadataSize:size])}
		if b.version >= 5 {
			b.ticks += int64(int32(le.Uint32(body[4:])))
			e.ticks = b.ticks
		}
		if kind == fdrTyped {
			e.kind, e.eventType = typedEvent, le.Uint16(body[8:])
		}
		b.add(b.currentThread(), e)
	case fdrExtents:
	default:
		return false
	}
	b.at += size
	return true
}
