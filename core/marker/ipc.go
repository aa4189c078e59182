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
	step        uint8
	sync        bool
}

func (ph *ipcPhase) sending() bool { return ph.step <= sendEnded }

// ipcIndex joins the raw IPC markers of all threads into messages.
type ipcIndex struct {
	texts  profile.Strings
	phases []ipcPhase // by thread, then by row
	// first holds the first phase of each thread.
	first []int32
	// messages holds the phase of each step, or None.
	messages [][ipcSteps]int32

	// A sequence number is unique only to a sender, a receiver and a type.
	channels, series, numbers profile.PairIndex
}

func (x *Index) indexMessages() *ipcIndex {
	ipc := &ipcIndex{first: make([]int32, len(x.p.Threads))}
	wanted, count := x.p.Strings.Find(ipcType), 0
	for _, t := range x.p.Threads {
		for _, payloadType := range t.Markers.Type {
			count += int(profile.Flag(payloadType == wanted))
		}
	}
	ipc.phases = make([]ipcPhase, 0, count)
	ipc.numbers.Reserve(count / 2)
	for thread, t := range x.p.Threads {
		ipc.first[thread] = int32(len(ipc.phases))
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
	var direction, phase, messageType, otherPID, number []byte
	ph := ipcPhase{thread: thread, row: row}
	for i := range r.members {
		switch m := &r.members[i]; string(m.Key(r.text)) {
		case "direction":
			direction = m.Value(r.text)
		case "phase":
			phase = m.Value(r.text)
		case "messageType":
			messageType = m.Value(r.text)
		case "otherPid":
			otherPID = m.Value(r.text)
		case "messageSeqno":
			number = m.Value(r.text)
		case "sync":
			ph.sync = r.text[m.ValueStart] == 't'
		}
	}
	var ok bool
	if ph.step, ok = ipcStep(direction, phase); !ok {
		return
	}
	from, to, index := pid, ipc.texts.InternBytes(jsonscan.Unquote(otherPID)), int32(len(ipc.phases))
	if !ph.sending() {
		from, to = to, from
	}
	series := ipc.series.Intern(ipc.channels.Intern(from, to, index), ipc.texts.InternBytes(messageType), index)
	ph.message = ipc.numbers.Intern(series, ipc.sequenceNumber(number), int32(len(ipc.messages)))
	if int(ph.message) == len(ipc.messages) {
		ipc.messages = profile.Push(ipc.messages, [ipcSteps]int32{profile.None, profile.None, profile.None, profile.None, profile.None})
	}
	if slot := &ipc.messages[ph.message][ph.step]; *slot == profile.None {
		*slot = index
	}
	ipc.phases = append(ipc.phases, ph)
}

// sequenceNumber is quicker than interning for the usual number. Any other text gets a negative one.
func (ipc *ipcIndex) sequenceNumber(text []byte) (number int32) {
	for i, c := range text {
		if c-'0' > 9 || i == 9 {
			return -1 - ipc.texts.InternBytes(text)
		}
		number = 10*number + int32(c-'0')
	}
	return number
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

// joinMessages fills in the IPC rows of a thread. It has to read the IPC payloads
// of all threads, so it is put off until such a row is needed.
func (x *Index) joinMessages(d *derived) {
	if !d.hasUnjoined {
		return
	}
	if d.hasUnjoined = false; x.ipc == nil {
		x.ipc = x.indexMessages()
	}
	ipc := x.ipc
	for index := ipc.first[d.thread]; int(index) < len(ipc.phases) && ipc.phases[index].thread == d.thread; index++ {
		x.addPhase(d, index)
	}
	// What is left is no step of a message, and stands for itself.
	for row, flags := range d.flags {
		if flags == unjoined {
			d.start[row] = known(d.raw.Start[row], known(d.raw.End[row], 0))
			if d.end[row], d.flags[row] = d.start[row], instant; d.raw.Phase[row] == profile.PhaseInterval {
				d.end[row], d.flags[row] = known(d.raw.End[row], d.start[row]), 0
			}
		}
	}
}

func (x *Index) addPhase(d *derived, index int32) {
	ph := &x.ipc.phases[index]
	row := ph.row
	d.name[row] = x.ownName[nameIPCIn+int32(profile.Flag(ph.sending())+2*profile.Flag(ph.sync))]
	d.link[row], d.flags[row] = index, ofMessage
	if steps := &x.ipc.messages[ph.message]; steps[sent] != profile.None && steps[received] != profile.None {
		d.start[row], d.end[row] = x.timeOfPhase(steps[sent]), x.timeOfPhase(steps[received])
	} else {
		d.start[row] = x.timeOfPhase(index)
		d.end[row] = d.start[row]
		d.flags[row] |= incomplete
	}
	if !x.ipc.stands(index) {
		d.flags[row] |= hidden
	}
}

// The fields that a message has beyond its payload.
const (
	senderKey    = "sendThreadName"
	receiverKey  = "recvThreadName"
	directionKey = "niceDirection"
)

// endpoint returns the thread in which a row's message was sent or received, or None.
func (x *Index) endpoint(d *derived, row int32, step uint8) int32 {
	if phase := x.ipc.messages[x.ipc.phases[d.link[row]].message][step]; phase != profile.None {
		return x.ipc.phases[phase].thread
	}
	return profile.None
}

// threadTitle names a thread for people. Every Firefox process has a GeckoMain.
func (x *Index) threadTitle(thread int32) string {
	if thread == profile.None {
		return ""
	}
	t := x.p.Threads[thread]
	if t.Name == "GeckoMain" && t.ProcessName != "" {
		return t.ProcessName + " (" + t.TID + ")"
	}
	return t.Name + " (" + t.TID + ")"
}
