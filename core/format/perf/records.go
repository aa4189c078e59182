package perf

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/format/sampled"
	"github.com/tracefold/tracefold/core/profile"
)

// recordPrefix starts what --show-mmap-events and its like add to the samples.
const recordPrefix = "PERF_RECORD_"

func isRecord(rest []byte) bool { return bytes.HasPrefix(sampled.Trim(rest), []byte(recordPrefix)) }

func (r *reader) readRecord(text string) {
	text = text[len(recordPrefix):]
	switch {
	case strings.HasPrefix(text, "MMAP"):
		r.readMapping(text)
	case strings.HasPrefix(text, "COMM"): // COMM exec: NAME:PID/TID
		r.noteProcess(text[strings.LastIndexByte(text, ':')+1:])
	case strings.HasPrefix(text, "FORK("), strings.HasPrefix(text, "EXIT("): // FORK(PID:TID):(PID:TID)
		ids, _, _ := strings.Cut(text[len("FORK("):], ")")
		r.noteProcess(strings.Replace(ids, ":", "/", 1))
	case strings.HasPrefix(text, "LOST"): // LOST lost COUNT
		r.lost += max(0, sampled.Decimal([]byte(text[strings.LastIndexByte(text, ' ')+1:])))
	}
}

func (r *reader) noteProcess(ids string) (pid int64) {
	pid, tid := parseIDs([]byte(ids))
	if pid >= 0 {
		r.processes[tid] = pid
	}
	return pid
}

// readMapping parses one of
//
//	MMAP PID/TID: [0xSTART(0xSIZE) @ 0xOFFSET]: x PATH
//	MMAP2 PID/TID: [0xSTART(0xSIZE) @ 0xOFFSET DEVICE INODE GENERATION]: r-xp PATH
//	MMAP2 PID/TID: [0xSTART(0xSIZE) @ 0xOFFSET <BUILD ID>]: r-xp PATH
func (r *reader) readMapping(text string) {
	task, text, _ := strings.Cut(text, ": [")
	region, text, _ := strings.Cut(text, "]: ")
	_, path, _ := strings.Cut(text, " ")
	fields := strings.FieldsFunc(region, func(c rune) bool { return strings.ContainsRune("() @", c) })
	var numbers [3]uint64
	for i := range numbers {
		var err error
		if i < len(fields) {
			numbers[i], err = strconv.ParseUint(fields[i], 0, 64)
		}
		if err != nil || i >= len(fields) {
			r.lines.Skip()
			return
		}
	}
	m := mapping{start: numbers[0], size: numbers[1], offset: numbers[2], pid: r.noteProcess(task[strings.IndexByte(task, ' ')+1:])}
	if len(fields) > 3 && fields[3][0] == '<' {
		m.buildID, _ = hex.DecodeString(strings.Trim(fields[3], "<>")) // a wrong id matches no binary
	}
	path = strings.TrimSuffix(path, " (deleted)")
	r.mappings[path] = append(r.mappings[path], m)
}

type mapping struct {
	start, size, offset uint64
	pid                 int64
	buildID             []byte
}

// mappings holds where each file was mapped, in any process. A frame names its
// file, so forks and execs need not be followed.
type mappings map[string][]mapping

func (all mappings) sort() {
	for _, list := range all {
		profile.SortStable(list, func(a, b *mapping) int { return cmp.Compare(a.start, b.start) })
	}
}

// maxOverlaps bounds the search among mappings of one file that overlap.
const maxOverlaps = 64

// at returns the mapping that holds an absolute address, or nil. The lists must be sorted.
func (all mappings) at(path string, address uint64, pid int64) (found *mapping) {
	list := all[path]
	end := sort.Search(len(list), func(i int) bool { return list[i].start > address })
	for i := end - 1; i >= max(0, end-maxOverlaps); i-- {
		if m := &list[i]; address-m.start < m.size && m.pid == pid {
			return m
		} else if address-m.start < m.size && found == nil {
			found = m
		}
	}
	return found
}

// holdsOffset reports whether that part of the file was mapped.
func (all mappings) holdsOffset(path string, offset uint64) bool {
	list := all[path]
	return slices.ContainsFunc(list[:min(len(list), maxOverlaps)], func(m mapping) bool { return offset-m.offset < m.size })
}

func (all mappings) buildID(path string) []byte {
	list := all[path]
	for _, m := range list[:min(len(list), maxOverlaps)] {
		if m.buildID != nil {
			return m.buildID
		}
	}
	return nil
}
