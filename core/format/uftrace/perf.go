package uftrace

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/profile"
)

// The types of perf record that uftrace asks for.
const (
	perfComm   = 3
	perfExit   = 4
	perfFork   = 7
	perfSwitch = 14

	perfSwitchOut  = 0x2000
	perfPreempted  = 0x4000
	perfHeaderSize = 8
	// Every record ends with a pid, a tid and a time.
	perfTrailerSize = 16
)

type happeningKind uint8

const (
	switchedIn happeningKind = iota
	blocked
	preempted
	forking
	renamed
	exited
)

// A happening is something that the kernel saw a task do.
type happening struct {
	time int64
	// name is the string index of the new name of a task that was renamed.
	name int32
	kind happeningKind
}

// readPerf hands the records of each CPU to their tasks.
func (r *recording) readPerf() {
	for name := range r.dir.matching("perf-cpu", ".dat") {
		r.readPerfFile(name)
	}
	r.checkPerfFiles()
	for _, t := range r.tasks {
		profile.SortStable(t.happenings, func(a, b *happening) int { return cmp.Compare(a.time, b.time) })
	}
}

// checkPerfFiles expects a file, if only an empty one, for each CPU that was online.
func (r *recording) checkPerfFiles() {
	const maxCPUs = 1 << 13
	online, _, _ := strings.Cut(r.info.values["cpuinfo:nr_cpus"], " ")
	cpus, _ := strconv.Atoi(online)
	for cpu := 0; cpu < min(cpus, maxCPUs) && r.info.features&featurePerf != 0; cpu++ {
		if name := "perf-cpu" + strconv.Itoa(cpu) + ".dat"; !r.dir.has(name) {
			r.dir.notice(name, "is missing; some time off the CPU may count as self time")
		}
	}
}

func (r *recording) readPerfFile(name string) {
	in := r.open(name)
	for offset := 0; ; {
		record, err := r.peekPerfRecord(in)
		if err != nil {
			if !errors.Is(err, io.EOF) {
				r.dir.failed(name, err)
			} else if in.Buffered() > 0 {
				r.dir.notice(name, "is cut off at byte %d; its whole records are kept", offset+in.Buffered())
			}
			return
		}
		if len(record) < perfHeaderSize {
			r.dir.notice(name, "is damaged at byte %d; the records before that are kept", offset)
			return
		}
		r.addHappening(record)
		skipped, _ := in.Discard(len(record))
		offset += skipped
	}
}

func (r *recording) peekPerfRecord(in *bufio.Reader) ([]byte, error) {
	header, err := in.Peek(perfHeaderSize)
	if err != nil {
		return nil, err
	}
	return in.Peek(int(r.info.order().Uint16(header[6:])))
}

func (r *recording) addHappening(record []byte) {
	if len(record) < perfHeaderSize+perfTrailerSize {
		return
	}
	order := r.info.order()
	body, trailer := record[perfHeaderSize:len(record)-perfTrailerSize], record[len(record)-perfTrailerSize:]
	// The trailer names the task that was running, which a fork or a rename need not be about.
	h, tid := happening{time: int64(order.Uint64(trailer[8:]))}, order.Uint32(trailer[4:])
	switch kind, misc := order.Uint32(record), order.Uint16(record[4:]); {
	case kind == perfSwitch && misc&perfSwitchOut == 0:
		h.kind = switchedIn
	case kind == perfSwitch && misc&perfPreempted == 0:
		h.kind = blocked
	case kind == perfSwitch:
		h.kind = preempted
	case kind == perfComm && len(body) >= 8:
		name, _, _ := bytes.Cut(body[8:], []byte{0})
		h.kind, h.name, tid = renamed, r.builder.Strings.InternBytes(name), order.Uint32(body[4:])
	case kind == perfExit && len(body) >= 24:
		h.kind, h.time, tid = exited, int64(order.Uint64(body[16:])), order.Uint32(body[8:])
	case kind == perfFork && len(body) >= 24:
		h.kind, h.time, tid = forking, int64(order.Uint64(body[16:])), order.Uint32(body[12:])
		child := r.taskByID[int(order.Uint32(body[8:]))]
		if child == nil || child.tid != child.process.pid {
			return
		}
		child.process.forked = h.time
	default:
		return
	}
	if t := r.taskByID[int(tid)]; t != nil {
		t.happenings = append(t.happenings, h)
	}
}
