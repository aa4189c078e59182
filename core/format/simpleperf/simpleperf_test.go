package simpleperf

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/formattest"
	"github.com/tracefold/tracefold/core/format/protobuf"
	"github.com/tracefold/tracefold/core/profile"
)

var format = formattest.Format{Name: "simpleperf", Detect: Detect, Read: Read}

func record(kind int, message []byte) string {
	body := protobuf.AppendBytes(nil, kind, message)
	return string(binary.LittleEndian.AppendUint32(nil, uint32(len(body)))) + string(body)
}

func texts(message []byte, field int, all ...string) []byte {
	for _, text := range all {
		message = protobuf.AppendBytes(message, field, []byte(text))
	}
	return message
}

// sample has a frame in file 0 for each symbol, leaf first.
func sample(time, event, count uint64, symbols ...uint64) string {
	var message []byte
	for field, value := range []uint64{sampleTime: time, sampleThread: 8, sampleCount: count, sampleEvent: event} {
		message = protobuf.AppendInt(message, field, value)
	}
	for _, symbol := range symbols {
		message = protobuf.AppendNumbers(message, sampleChain, []uint64{entryAddress: 0x40, entrySymbol: symbol})
	}
	return record(recordSample, message)
}

func recording(samples ...string) string {
	data := magic + "\x01\x00" + record(recordMeta, texts(nil, metaEvent, "cpu-clock:u", "sched:sched_switch"))
	for _, sample := range samples {
		data += sample
	}
	return data + record(recordLost, protobuf.AppendInt(nil, lostCount, 2)) +
		record(recordFile, texts(texts(nil, filePath, "/lib/libapp.so"), fileSymbol, "main", "draw")) +
		record(recordThread, texts(protobuf.AppendInt(protobuf.AppendInt(nil, threadID, 8), threadProcess, 7), threadName, "Render")) + "\x00\x00\x00\x00"
}

func TestRead(t *testing.T) {
	data := recording(sample(1e9, 1, 1, 0), sample(1e9+2e6, 0, 250_000, 1, 0), sample(1e9+1e6, 0, 500_000, math.MaxUint64, 0), sample(1e9+3e6, 0, 1e6))
	p := format.Open(t, data, "")
	formattest.WantThreads(t, p, "Render 7/8")
	formattest.WantNotices(t, p, "lost 2", "sched:sched_switch")
	formattest.WantStacks(t, p, profile.WeightTime, "[unknown] 1", "main;0x40 0.5", "main;draw 0.25")
	if times := p.Threads[0].Samples.Time; !slices.Equal(times, []float64{1, 2, 3}) || p.Libs[0].HasFileOffsets() {
		t.Errorf("the times are %v, and the libraries %+v", times, p.Libs)
	}
	formattest.WantStacks(t, format.Open(t, data, "sched:sched_switch"), profile.WeightSamples, "main 1")
}

func TestRefusals(t *testing.T) {
	whole := recording(sample(1, 0, 1, 0))
	format.Refuses(t, whole[:len(whole)-4], "", fault.Truncated, "records")
	format.Refuses(t, magic+"\x01\x00\xff\xff\xff\xff", "", fault.Truncated, "records")
	format.Refuses(t, magic+"\x02\x00", "", fault.Unsupported, "version 2")
	format.Refuses(t, recording(), "", fault.Empty, "no samples")
	format.Refuses(t, recording(sample(1, 0, 1, 2)), "", fault.Malformed, "symbol 2")
	format.Refuses(t, recording(sample(1, 2, 1, 0)), "", fault.Malformed, "event 2")
}

func FuzzRead(f *testing.F) { format.Fuzz(f) }
