package xray

import (
	"bufio"
	"errors"
	"io"

	"github.com/tracefold/tracefold/core/fault"
)

const (
	basicRecordSize          = 32
	basicCall, basicArgument = 0, 1
)

func (l *log) readBasic(in *bufio.Reader) error {
	for {
		data, err := in.Peek(chunkSize)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		l.readBasicRecords(data)
		l.offset += int64(len(data))
		if len(data)%basicRecordSize != 0 {
			l.damaged(fault.Truncated, l.offset, "is cut off")
		}
		if limit := l.checkLimit(); limit != nil || err != nil {
			return limit
		}
		_, _ = in.Discard(len(data)) // cannot fail, since these bytes are in the buffer
	}
}

func (l *log) readBasicRecords(data []byte) {
	var t *thread
	var current threadID
	for at := 0; at+basicRecordSize <= len(data); at += basicRecordSize {
		record := data[at : at+basicRecordSize]
		recordType, kind, function := l.order.Uint16(record), eventKind(record[3]), l.order.Uint32(record[4:])
		value, ids := record[8:], record[16:]
		if recordType == basicArgument {
			value, ids = ids, value
		} else if recordType != basicCall || kind > entryWithArguments || function == 0 {
			l.damaged(fault.Malformed, l.offset+int64(at), "has a damaged record")
			continue
		}
		id := threadID{tid: l.order.Uint32(ids)}
		if l.version >= 3 {
			id.pid = l.order.Uint32(ids[4:])
		}
		if t == nil || id != current {
			t, current = l.thread(id), id
		}
		if recordType == basicArgument {
			l.add(t, event{ticks: int64(l.order.Uint64(value)), kind: argument})
		} else {
			l.addCall(t, kind, function, int64(l.order.Uint64(value)))
		}
	}
}
