package uftrace

import (
	"cmp"
	"math"
	"sort"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/profile"
)

// unknownStart is the start of a task that task.txt does not list.
const unknownStart = math.MaxInt64

// A task is a thread, with its own file of records.
type task struct {
	tid     int
	process *process
	// start is when uftrace first saw the task.
	start int64
	// happenings is what perf saw the task do, in time order.
	happenings []happening
	thread     *profile.Thread
	wanted     bool
}

// A process is a group of tasks that share an address space.
type process struct {
	pid int
	// parent is set for a process that a traced one forked, at the time forked.
	parent *process
	forked int64
	// spaces holds each state of the address space, in time order.
	spaces []*addressSpace
	// forks holds the stacks at which its threads made children.
	forks       []forkCall
	forksSorted bool
	hasChildren bool
}

// spaceIndexAt returns the index of the space in force. The first one also
// stands for all time before it.
func (p *process) spaceIndexAt(time int64) int {
	return max(sort.Search(len(p.spaces), func(i int) bool { return p.spaces[i].since > time })-1, 0)
}

func (p *process) lastSpace() addressSpace {
	if len(p.spaces) == 0 {
		return addressSpace{}
	}
	return *p.spaces[len(p.spaces)-1]
}

// taskLine is one line of task.txt. For a fork, tid is the child and pid its parent.
type taskLine struct {
	kind      string
	time      int64
	tid, pid  int
	sid, path string
	base      uint64
}

func parseTaskLine(text string) (line taskLine, ok bool) {
	// A path is the last field, and may hold spaces and quotes with no escapes.
	text, quoted, _ := strings.Cut(text, `name="`)
	line.path = strings.TrimSuffix(quoted, `"`)
	line.kind, text, _ = strings.Cut(text, " ")
	var ppid int
	for field := range strings.FieldsSeq(text) {
		switch key, value, _ := strings.Cut(field, "="); key {
		case "timestamp":
			line.time, ok = parseTime(value)
		case "tid":
			line.tid, _ = strconv.Atoi(value)
		case "pid":
			line.pid, _ = strconv.Atoi(value)
		case "ppid":
			ppid, _ = strconv.Atoi(value)
		case "sid":
			line.sid = value
		case "base":
			line.base, _ = strconv.ParseUint(value, 16, 64)
		}
	}
	switch line.kind {
	case "FORK":
		line.tid, line.pid = line.pid, ppid
	case "SESS": // old versions say tid
		line.pid = cmp.Or(line.pid, line.tid)
	}
	return line, ok
}

func (r *recording) readTaskLines() (lines []taskLine) {
	if !r.dir.has("task.txt") && r.dir.has("task") {
		return r.readTaskMessages()
	}
	const name, consequence = "task.txt", "tasks are read with no regard to fork, exec and dlopen"
	data, found := r.dir.need(name, consequence)
	if found && len(data) == 0 {
		r.dir.notice(name, "is empty; %s", consequence)
	}
	number := 0
	for text := range r.dir.wholeLines(name, data) {
		number++
		if line, ok := parseTaskLine(text); ok {
			lines = append(lines, line)
		} else if text != "" {
			r.dir.notice(name, "is damaged in line %d, which was left out", number)
		}
	}
	return lines
}

// readTaskMessages reads the binary file that came before task.txt.
func (r *recording) readTaskMessages() (lines []taskLine) {
	const magic, taskSize, sessionSize = 0xface, 24, 48
	kinds := map[uint16]string{3: "TASK", 6: "FORK", 7: "SESS"}
	data, _ := r.dir.read("task")
	order := r.info.order()
	rest := data
	for len(rest) >= taskSize && order.Uint16(rest) == magic {
		line := taskLine{
			kind: kinds[order.Uint16(rest[2:])], time: int64(order.Uint64(rest[8:])),
			pid: int(order.Uint32(rest[16:])), tid: int(order.Uint32(rest[20:])),
		}
		size := taskSize
		if line.kind == "SESS" {
			if len(rest) < sessionSize || int(order.Uint32(rest[44:])) > len(rest)-sessionSize {
				break
			}
			size = sessionSize + int(order.Uint32(rest[44:]))
			line.sid, line.path = string(rest[24:40]), string(rest[sessionSize:size])
		}
		lines, rest = append(lines, line), rest[min(roundUp(size, 8), len(rest)):]
	}
	if len(rest) > 0 {
		r.dir.notice("task", "is cut off or damaged at byte %d; its whole records are kept", len(data)-len(rest))
	}
	return lines
}

func roundUp(size, unit int) int { return (size + unit - 1) / unit * unit }

// readTasks finds the tasks, oldest first, so that a parent precedes its children.
func (r *recording) readTasks() {
	processes := map[int]*process{}
	processOf := func(pid int) *process {
		if processes[pid] == nil {
			processes[pid] = &process{pid: pid}
		}
		return processes[pid]
	}
	add := func(tid, pid int, start int64) {
		if r.taskByID[tid] == nil {
			r.taskByID[tid] = &task{tid: tid, process: processOf(pid), start: start}
			r.tasks = append(r.tasks, r.taskByID[tid])
		}
	}
	lines := r.readTaskLines()
	profile.SortStable(lines, func(a, b *taskLine) int { return cmp.Compare(a.time, b.time) })
	for _, line := range lines {
		switch line.kind {
		case "SESS":
			add(line.pid, line.pid, line.time)
		case "TASK":
			add(line.tid, line.pid, line.time)
		case "FORK":
			add(line.tid, line.tid, line.time)
		}
	}
	for _, line := range lines {
		switch line.kind {
		case "SESS":
			p := processOf(line.pid)
			r.spaces++
			p.spaces = append(p.spaces, &addressSpace{since: line.time, id: r.spaces, program: &program{path: line.path, mapName: "sid-" + line.sid + ".map"}})
		case "FORK":
			child, parent := processOf(line.tid), processOf(line.pid)
			space := parent.lastSpace()
			space.since, parent.hasChildren = line.time, true
			child.parent, child.forked, child.spaces = parent, line.time, append(child.spaces, &space)
		case "DLOP":
			p := processOf(line.tid)
			if t := r.taskByID[line.tid]; t != nil {
				p = t.process
			}
			space := p.lastSpace()
			r.spaces++
			space.id = r.spaces
			space.since, space.opened = line.time, &openedLibrary{base: line.base, module: r.module(line.path, ""), older: space.opened.without(line.base)}
			space.opened.module.opened = true
			p.spaces = append(p.spaces, &space)
		}
	}
	for name, id := range r.dir.matching("", ".dat") {
		if tid, ok := parseTaskID(id); ok && r.taskByID[tid] == nil {
			if len(lines) > 0 {
				r.dir.notice("task.txt", "does not list the task of %s; it may be cut off", name)
			}
			add(tid, tid, unknownStart)
		}
	}
	for _, t := range r.tasks {
		if p := t.process; len(p.spaces) == 0 {
			p.spaces = []*addressSpace{r.assumedSpace()}
		}
	}
}

// assumedSpace serves a process that task.txt does not describe. If there is
// only one map, it can have no other.
func (r *recording) assumedSpace() *addressSpace {
	if r.assumed == nil {
		r.assumed = new(addressSpace)
		var maps []string
		for name := range r.dir.matching("sid-", ".map") {
			maps = append(maps, name)
		}
		if len(maps) == 1 {
			r.spaces++
			r.assumed.id, r.assumed.program = r.spaces, &program{path: r.info.values["exename"], mapName: maps[0]}
		}
	}
	return r.assumed
}

func parseTaskID(text string) (int, bool) {
	tid, err := strconv.Atoi(text)
	return tid, err == nil && tid >= 0 && strconv.Itoa(tid) == text
}

func (t *task) fileName() string { return strconv.Itoa(t.tid) + ".dat" }
