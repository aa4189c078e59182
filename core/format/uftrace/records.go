package uftrace

import (
	"errors"
	"io"
	"unsafe"

	"github.com/tracefold/tracefold/core/profile"
)

// A record is a time and a word. From its low bit, the word has 2 bits of kind,
// 1 that says that values follow, 3 of magic, 10 of depth and 48 of address.
const (
	recordSize = 16

	kindEntry, kindExit, kindLost, kindEvent = 0, 1, 2, 3

	kindMask, moreBit    = 3, 1 << 2
	magicMask, magicBits = 7 << 3, 5 << 3
	depthShift, depthMod = 6, 1 << 10
	addressShift         = 16

	// maxValuesSize is well above the recorder's buffer for the values of a call.
	maxValuesSize = 8 << 10
	// lookahead is enough to see a record, its values and the next record.
	lookahead = maxValuesSize + 2*recordSize
)

// record is an entry, exit, loss or event, decoded.
type record struct {
	time int64
	kind int
	// address is the count of a loss and the id of an event.
	address  uint64
	depth    int
	function *function
	space    *addressSpace
	// values is the text of a call's values, or an event's payload.
	values []byte
}

func (r *recording) readRecords(t *task) {
	name := t.fileName()
	if !r.dir.has(name) {
		r.recordless = append(r.recordless, name)
		return
	}
	w := r.newWalker(t)
	in := r.open(name)
	for r.dir.failure == nil {
		data, err := in.Peek(chunkSize)
		end := len(data) - lookahead
		if err != nil {
			end = len(data) - recordSize + 1
		}
		used := w.readChunk(data, end)
		w.offset += used
		if err == nil {
			_, _ = in.Discard(used) // cannot fail, since these bytes are in the buffer
			continue
		}
		w.cut = used < len(data) || !errors.Is(err, io.EOF)
		if !errors.Is(err, io.EOF) {
			r.dir.failed(name, err)
		} else if used < len(data) && !w.searching || w.offset == 0 {
			r.dir.notice(name, "is cut off at byte %d; its whole records are kept", w.offset+len(data)-used)
		}
		break
	}
	w.finish()
}

// readChunk reads the records that start before end, and returns where it stopped.
func (w *walker) readChunk(data []byte, end int) (at int) {
	for at < end && w.dir.failure == nil {
		if w.isPlain() {
			if at += w.readPlain(data[at : end+recordSize-1]); at >= end {
				break
			}
		}
		size := w.readRecord(data[at:], w.offset+at)
		if size == 0 {
			break
		}
		at += size
	}
	return at
}

// readPlain is the short way for nearly all records: the entry of a known
// function one level deeper, or the exit of the innermost, with nothing else
// happening in between. It returns the size of those at the start of data.
func (w *walker) readPlain(data []byte) (size int) {
	for n := len(w.steps); n == len(w.steps); size += n * recordSize {
		n = w.decodePlain(data[size:], w.nextInterruption())
		w.calls.Take(w.steps[:n])
	}
	if size > 0 {
		w.last = max(w.last, w.calls.Now())
	}
	return size
}

// decodePlain fills w.steps with the plain records before a time, and counts them.
func (w *walker) decodePlain(data []byte, before int64) (n int) {
	steps, slots, words := &w.steps, &w.frames.slots, w.words[:cap(w.words)]
	depth, space := len(w.words), w.space.id+1
	for count := min(len(data)/recordSize, len(steps)); n < count; n++ {
		time, word := littleEndianPair((*[recordSize]byte)(data[n*recordSize:]))
		if time >= uint64(before) {
			break
		}
		frame := int32(profile.None)
		if word&kindExit != 0 {
			if depth == 0 || words[depth-1] != word {
				break
			}
			depth--
		} else {
			bare := word - uint64(depth)<<depthShift
			slot := &slots[slotOf(bare>>addressShift)]
			if bare&0xffff != magicBits || slot.address != bare>>addressShift || slot.space != space || depth == len(words) {
				break
			}
			words[depth], frame = word|kindExit, slot.frame
			depth++
		}
		steps[n].Ticks, steps[n].Frame = int64(time), frame
	}
	w.words = w.words[:depth]
	return n
}

// littleEndianPair makes two loads, where encoding/binary makes sixteen in
// WebAssembly. Like the rest of the core, it assumes a little-endian host.
func littleEndianPair(record *[recordSize]byte) (first, second uint64) {
	pair := (*[2]uint64)(unsafe.Pointer(record))
	return pair[0], pair[1]
}

// readRecord reads any record and returns its size, or 0 if it is cut off.
func (w *walker) readRecord(data []byte, offset int) int {
	time, word := w.split(data)
	if word&magicMask != magicBits || time < 0 || w.searching && !w.isLikely(data) {
		if !w.searching {
			w.searching = true
			w.dir.notice(w.task.fileName(), "is damaged at byte %d; the whole records around that are kept", offset)
			w.filter(&record{kind: kindLost, space: w.space})
		}
		return 8
	}
	w.searching = false
	rec := record{time: time, kind: int(word & kindMask), address: word >> addressShift, space: w.spaceAt(time)}
	if rec.kind <= kindExit {
		rec.depth = w.depthOf(word, rec.space)
		rec.address = (word - uint64(rec.depth)<<depthShift) >> addressShift
		rec.function = w.functionAt(rec.space, rec.address)
	}
	size := 0
	if word&moreBit != 0 {
		if size = w.readMore(&rec, data[recordSize:]); size < 0 {
			// The call did start or end, though its values are cut off.
			if rec.values = nil; rec.kind <= kindExit {
				w.filter(&rec)
			}
			return 0
		}
	}
	w.filter(&rec)
	return recordSize + size
}

func (w *walker) split(data []byte) (time int64, word uint64) {
	return int64(w.order.Uint64(data)), w.order.Uint64(data[8:])
}

// depthOf restores the high bits of a depth, which the recorder adds to the
// address: it takes the greatest depth that the open calls allow.
func (w *walker) depthOf(word uint64, space *addressSpace) int {
	depth := int(word>>depthShift) % depthMod
	if expected := min(w.depth()-int(word&kindExit), w.info.maxDepth); expected >= depthMod && space.program == w.program {
		depth += (expected - depth) / depthMod * depthMod
	}
	return depth
}

// readMore reads what follows a record, and returns its size, or -1 if it is cut off.
func (w *walker) readMore(rec *record, data []byte) int {
	data = data[:min(len(data), maxValuesSize+recordSize)]
	size, known := -1, true
	if rec.kind <= kindExit {
		specs := w.specs(rec.function, side(rec.kind))
		w.text, size = w.appendValues(w.text[:0], specs, data, rec)
		rec.values, known = w.text, len(specs) > 0
	} else if len(data) >= 2 {
		if end := 2 + int(w.order.Uint16(data)); roundUp(end, 8) <= len(data) {
			rec.values, size = data[2:end], roundUp(end, 8)
		}
	}
	if known && size >= 0 && (len(data)-size < recordSize || w.mayBeRecord(data[size:])) {
		return size
	}
	// The size of values is recorded nowhere, so look for the next record.
	rec.values = nil
	for size = 0; size+recordSize <= len(data) && !w.isLikelyAfter(data[size:], rec.time); size += 8 {
	}
	if size+recordSize > len(data) && len(data) < maxValuesSize {
		if size = len(data); known {
			return -1
		}
	}
	w.dir.notice(w.task.fileName(), "has values that info and the .dbg files do not describe; the calls are kept without them")
	return size
}

func (w *walker) mayBeRecord(data []byte) bool {
	const year = 365 * 24 * 3600e9
	time, word := w.split(data)
	return word&magicMask == magicBits && (time >= w.clock.Base && time-max(w.last, w.clock.Base) < year || word&kindMask == kindLost && time == 0)
}

func (w *walker) isLikely(data []byte) bool { return w.isLikelyAfter(data, max(w.last, w.clock.Base)) }

// isLikelyAfter tells a record from values and rubbish.
func (w *walker) isLikelyAfter(data []byte, previous int64) bool {
	const backward, forward = 1e9, 24 * 3600e9
	time, word := w.split(data)
	if word&magicMask != magicBits || time < previous-backward || time-previous > forward {
		return false
	}
	if address := word >> addressShift; word&kindMask > kindExit {
		return word&kindMask == kindEvent && address > firstBuiltInEvent && address < 2*firstUserEvent
	}
	// The word alone cannot vouch for itself, but the next record can.
	return word>>addressShift != 0 && (word&moreBit != 0 && int(word>>depthShift)%depthMod <= w.depth()+1 ||
		len(data) < 2*recordSize || w.mayBeRecord(data[recordSize:]))
}
