package gecko

import (
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// An action is what processing does with one member of a payload.
type action uint8

const (
	keep action = iota
	drop
	shiftTime
	mapString
	quote
	takeCause
	takeReadyCause
	noteWindow
)

type rule struct {
	key    string
	action action
}

// kind holds the rules for the payloads of one type in one process.
type kind struct {
	// quoted is the type as it is written, and index is its string.
	quoted string
	index  int32
	// rules is indexed by the length of their keys, modulo its own.
	rules [32][]rule
	// initials has, for the same lengths, a bit for the first letter of each key.
	initials [32]uint64
	// others is the action for a member that has no rule.
	others action
	// convert replaces the rules for the rare types that change in depth.
	convert func(m *markerReader, payload profile.Object, row *profile.Marker) *profile.Samples

	lastWindow float64
}

var (
	payloadTimes = []string{"startTime", "endTime"}
	ipcFields    = []string{"type", "startTime", "endTime", "messageType", "messageSeqno", "side", "direction", "phase", "sync", "threadId"}
)

// add adds rules. For each key, the first one counts.
func (k *kind) add(a action, keys ...string) {
	for _, key := range keys {
		slot := &k.rules[len(key)%len(k.rules)]
		*slot = append(*slot, rule{key, a})
		if key != "" {
			k.initials[len(key)%len(k.initials)] |= 1 << (key[0] & 63)
		}
	}
}

func (k *kind) actionFor(key []byte) action {
	for _, r := range k.rules[len(key)%len(k.rules)] {
		if profile.SameText(r.key, profile.AsString(key)) {
			return r.action
		}
	}
	return k.others
}

// kindOf returns the rules for a type, given as it is written. Nil is no type.
func (m *markerReader) kindOf(quoted []byte) *kind {
	recent := &m.recentKinds[0]
	if n := len(quoted); n > 2 {
		recent = &m.recentKinds[(n+5*int(quoted[1])+3*int(quoted[n-2]))%len(m.recentKinds)]
	}
	if k := *recent; k != nil && profile.SameText(k.quoted, profile.AsString(quoted)) {
		return k
	}
	index := int32(profile.None)
	if len(quoted) > 0 && quoted[0] == '"' {
		index = m.p.Strings.InternBytes(jsonscan.Unquote(quoted))
	}
	k := m.kinds[index]
	if k == nil {
		k = m.newKind(string(quoted), index)
		m.kinds[index] = k
	}
	*recent = k
	return k
}

func (m *markerReader) newKind(quoted string, index int32) *kind {
	name := m.p.Strings.Get(index)
	k := &kind{quoted: quoted, index: index, convert: converters[name]}
	if m.process.shift != 0 {
		k.add(shiftTime, payloadTimes...)
		if name == "Network" {
			k.add(shiftTime, profile.NetworkTimes...)
		}
	}
	if name == "IPC" {
		k.add(keep, ipcFields...)
		k.add(quote, "otherPid")
		k.others = drop
		return k
	}
	k.add(takeCause, "stack")
	k.add(takeReadyCause, "cause")
	k.add(noteWindow, "innerWindowID")
	fields := m.p.Meta.StringFields(name)
	k.add(mapString, fields...)
	if fields == nil && index != profile.None && m.p.Meta.Schema(name) == nil {
		m.process.unexplained = append(m.process.unexplained, index)
	}
	return k
}
