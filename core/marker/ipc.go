package marker

import (
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// The steps of an IPC message, each of which may have left a raw marker.
const (
	sent = iota
	sendStarted
	sendEnded
	receiveEnded
	received
	ipcSteps
)

// ipcPhase is one raw IPC marker.
type ipcPhase struct {
	thread, row int32
	message     int32
	// messageType and otherPID index ipcIndex.texts.
	messageType, otherPID int32
	step                  uint8
	sync                  bool
}

func (ph *ipcPhase) sending() bool { return ph.step <= sendEnded }

// ipcIndex joins the raw IPC markers of all threads into messages.
type ipcIndex struct {
	texts  profile.Strings
	phases []ipcPhase // by thread, then by row
	// next holds for each thread the first of its phases that is not derived yet.
	next []int32
	// messages holds the phase of each step, or None.
	messages [][ipcSteps]int32

	// A sequence number is unique only to a sender, a receiver and a type.
	channels, series, numbers profile.PairIndex
}

func (x *Index) joinMessages() *ipcIndex {
	ipc := &ipcIndex{next: make([]int32, len(x.p.Threads))}
	wanted, count := x.p.Strings.Find(ipcType), 0
	for _, t := range x.p.Threads {
		for _, payloadType := range t.Markers.Type {
			count += int(profile.Flag(payloadType == wanted))
		}
	}
	ipc.phases = make([]ipcPhase, 0, count)
	for thread, t := range x.p.Threads {
		ipc.next[thread] = int32(len(ipc.phases))
		pid := ipc.texts.Intern(t.PID)
		for row, payloadType := range t.Markers.Type {
			if payloadType == wanted {
				x.reader.read(x.p.Payloads.Bytes(t.Markers.Payload[row]))
				ipc.add(&x.reader, int32(thread), int32(row), pid)
			}
		}
	}
	return ipc
}

// ipcStep returns the step of a raw marker. Old recordings name no phase.
func ipcStep(direction, phase []byte) (step uint8, ok bool) {
	sending := string(direction) == `"sending"`
	if !sending && string(direction) != `"receiving"` {
		return 0, false
	}
	switch string(phase) {
	case `"transferStart"`:
		return sendStarted, sending
	case `"transferEnd"`:
		return receiveEnded - profile.Flag(sending), true
	case `"endpoint"`, "null", "":
		return received * profile.Flag(!sending), true
	}
	return 0, false
}

func (ipc *ipcIndex) add(r *payloadReader, thread, row, pid int32) {
	step, ok := ipcStep(r.get("direction"), r.get("phase"))
	if !ok {
		return
	}
	text := func(key string) int32 { return ipc.texts.InternBytes(jsonscan.Unquote(r.get(key))) }
	ph := ipcPhase{
		thread: thread, row: row, step: step, sync: string(r.get("sync")) == "true",
		messageType: text("messageType"), otherPID: text("otherPid"),
	}
	from, to, index := pid, ph.otherPID, int32(len(ipc.phases))
	if !ph.sending() {
		from, to = to, from
	}
	series := ipc.series.Intern(ipc.channels.Intern(from, to, index), ph.messageType, index)
	ph.message = ipc.numbers.Intern(series, text("messageSeqno"), int32(len(ipc.messages)))
	if int(ph.message) == len(ipc.messages) {
		ipc.messages = profile.Push(ipc.messages, [ipcSteps]int32{profile.None, profile.None, profile.None, profile.None, profile.None})
	}
	if slot := &ipc.messages[ph.message][step]; *slot == profile.None {
		*slot = index
	}
	ipc.phases = append(ipc.phases, ph)
}

// stands reports whether a phase stands for its message in its thread. The
// two endpoints do; a transfer does only if an endpoint is missing.
func (ipc *ipcIndex) stands(index int32) bool {
	ph := &ipc.phases[index]
	steps := &ipc.messages[ph.message]
	switch {
	case steps[ph.step] != index:
		return false
	case ph.step == sent || ph.step == received:
		return true
	case steps[sent] != profile.None && steps[received] != profile.None:
		return false
	case ph.step == sendEnded && steps[sendStarted] != profile.None:
		return false
	}
	for step, other := range steps {
		if (step < int(ph.step) || step == received) && other != profile.None && ipc.phases[other].thread == ph.thread {
			return false
		}
	}
	return true
}

func (x *Index) timeOfPhase(index int32) float64 {
	ph := &x.ipc.phases[index]
	raw := &x.p.Threads[ph.thread].Markers
	return known(raw.Start[ph.row], known(raw.End[ph.row], 0))
}

// addMessagePhase enters a raw IPC marker, and reports whether it is a step of a message.
func (j *joiner) addMessagePhase(row int32) bool {
	if j.ipc == nil {
		j.ipc = j.joinMessages()
	}
	ipc, index := j.ipc, j.ipc.next[j.thread]
	if int(index) == len(ipc.phases) || ipc.phases[index].row != row || int(ipc.phases[index].thread) != j.thread {
		return false
	}
	ipc.next[j.thread]++
	ph := &ipc.phases[index]
	j.derived.name[row] = nameIPCIn + int32(profile.Flag(ph.sending())+2*profile.Flag(ph.sync))
	j.link[row], j.flags[row] = index, message
	if steps := &ipc.messages[ph.message]; steps[sent] != profile.None && steps[received] != profile.None {
		j.start[row], j.end[row] = j.timeOfPhase(steps[sent]), j.timeOfPhase(steps[received])
	} else {
		j.start[row] = j.timeOfPhase(index)
		j.end[row] = j.start[row]
		j.flags[row] |= incomplete
	}
	if !ipc.stands(index) {
		j.flags[row] |= hidden
	}
	return true
}
