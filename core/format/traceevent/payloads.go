package traceevent

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// The names of payload types start with one of these. A payload has the members
// of an event's args, or for dataType those of args.data if there is no other.
const (
	argsType = "TraceArgs"
	dataType = "TraceData"
	flowType = "TraceFlow"
)

// The members that a payload has beside the args.
const (
	idKey        = "eventId"
	flowPhaseKey = "flowPhase"
)

// renamedPrefix goes before the name of an arg that would mean something else
// in a payload.
const renamedPrefix = "args_"

func isReserved(key []byte) bool {
	switch string(key) {
	case "type", "cause", "startTime", "endTime", "innerWindowID":
		return true
	}
	return false
}

// payloads turns args into marker payloads. Each list of member names gets a
// schema, since viewers show only the fields that one declares.
type payloads struct {
	p *profile.Profile
	// types has the Markers.Type of each payload.
	types []int32

	// recent numbers the args that were seen lately, and made has their payloads.
	recent profile.Strings
	made   []int32
	// held has the args of B and E events.
	held profile.Texts

	// shapes numbers the lists of member names, and shapeTypes has their types.
	shapes     profile.Strings
	shapeTypes []int32
	// flowType is a string index plus 1, or 0 until there is a flow.
	flowType int32

	scanner             jsonscan.Scanner
	shape, text, joined []byte
}

const (
	maxRecent     = 1 << 14
	maxRecentSize = 256
	// maxShapes and maxFields bound the schemas of a producer that puts data in
	// member names. Later payloads are whole, but have no schema.
	maxShapes = 4096
	maxFields = 64
)

func (ps *payloads) hold(args []byte) int32 { return ps.held.Add(args) }

// ofHeld returns the payload of two events. Where both have an arg, the end wins.
func (ps *payloads) ofHeld(begin, end int32) int32 {
	return ps.of(ps.merge(ps.held.Bytes(begin), ps.held.Bytes(end)))
}

func (ps *payloads) merge(first, second []byte) []byte {
	if len(first) == 0 || first[0] != '{' {
		return second
	}
	if len(second) == 0 || second[0] != '{' {
		return first
	}
	text, members := ps.scanner.Reset(first, 0).Members()
	mayRepeat := func(m jsonscan.Member) bool { return bytes.Contains(second, text[m.Start:m.KeyEnd+1]) }
	if n := len(members); n > 0 && n <= fewMembers && !slices.ContainsFunc(members, mayRepeat) {
		ps.joined = appendMembers(append(ps.joined[:0], text[:members[n-1].End]...), second)
		return ps.joined
	}
	return ps.override(first, second)
}

// fewMembers is how many names are quicker to search for than to put in a map.
const fewMembers = 8

func (ps *payloads) override(first, second []byte) []byte {
	text, members := ps.scanner.Reset(second, 0).Members()
	keys := make(map[string]bool, 8)
	for i := range members {
		keys[string(members[i].Key(text))] = true
	}
	ps.joined = append(ps.joined[:0], '{')
	text, members = ps.scanner.Reset(first, 0).Members()
	for i := range members {
		if m := &members[i]; !keys[string(m.Key(text))] {
			ps.joined = append(append(ps.joined, text[m.Start:m.End]...), ',')
		}
	}
	if len(keys) == 0 {
		return first
	}
	ps.joined = append(ps.joined, second[1:]...)
	return ps.joined
}

// withID returns args with the id of their event among them.
func (ps *payloads) withID(id, args []byte) []byte {
	if len(id) == 0 {
		return args
	}
	ps.joined = appendMembers(append(append(ps.joined[:0], `{"`+idKey+`":`...), id...), args)
	return ps.joined
}

// appendMembers ends an object that has members with those of another, if any.
func appendMembers(dst, object []byte) []byte {
	if len(object) > len("{}") && object[0] == '{' && slices.Contains(object, '"') {
		return append(append(dst, ','), object[1:]...)
	}
	return append(dst, '}')
}

var flowPhases = [...]string{'s': "start", 't': "step", 'f': "end"}

// flowStarts has the start of a payload for each phase, up to its id.
var flowStarts = func() (starts [len(flowPhases)]string) {
	for _, phase := range "stf" {
		starts[phase] = `{"` + flowPhaseKey + `":"` + flowPhases[phase] + `","` + idKey + `":`
	}
	return starts
}()

// flow returns the payload of a flow event. Each has an id of its own, so
// looking among the recent ones would be wasted.
func (ps *payloads) flow(phase byte, id, args []byte) int32 {
	if len(id) == 0 {
		id = []byte("null")
	}
	ps.joined = append(append(ps.joined[:0], flowStarts[phase]...), id...)
	if len(args) > len("{}") {
		return ps.of(appendMembers(ps.joined, args))
	}
	if ps.joined = append(ps.joined, `,"type":"`+flowType+`"}`...); ps.flowType == 0 {
		ps.flowType = ps.addSchema(flowType, ps.joined) + 1
	}
	return ps.add(ps.joined, ps.flowType-1)
}

func (ps *payloads) add(text []byte, payloadType int32) int32 {
	ps.types = profile.Push(ps.types, payloadType)
	return ps.p.Payloads.Add(text)
}

// of returns the payload of some args, or None if there are none.
func (ps *payloads) of(args []byte) int32 {
	if len(args) > maxRecentSize {
		return ps.make(args)
	}
	if len(ps.made) == maxRecent {
		ps.recent, ps.made = profile.Strings{}, ps.made[:0]
	}
	index := ps.recent.InternBytes(args)
	if int(index) == len(ps.made) {
		ps.made = append(ps.made, ps.make(args))
	}
	return ps.made[index]
}

// split returns the members that go into a payload, and how its type starts.
func (ps *payloads) split(args []byte) (text []byte, members []jsonscan.Member, kind string) {
	s := ps.scanner.Reset(args, 0)
	if s.Accept('{') && s.NextKey() && string(s.Key) == "data" && s.Peek() == '{' {
		if text, members = s.Members(); s.Accept('}') {
			return text, members, dataType
		}
	}
	text, members = ps.scanner.Reset(args, 0).Members()
	return text, members, argsType
}

func (ps *payloads) make(args []byte) int32 {
	if len(args) == 0 || args[0] == 'n' {
		return profile.None
	}
	if args[0] != '{' {
		args = slices.Concat([]byte(`{"args":`), args, []byte("}"))
	}
	text, members, kind := ps.split(args)
	if len(members) == 0 {
		return profile.None
	}
	ps.text, ps.shape = append(ps.text[:0], '{'), append(ps.shape[:0], kind...)
	out, shape, done := ps.text, ps.shape, members[0].Start
	for i := range members {
		m := &members[i]
		shape = append(shape, text[m.Start:m.KeyEnd]...)
		if isReserved(m.Key(text)) {
			out, done = append(append(out, text[done:m.Start+1]...), renamedPrefix...), m.Start+1
		}
	}
	out = append(out, text[done:members[len(members)-1].End]...)
	payloadType := ps.typeOf(shape, kind, out)
	ps.shape, ps.text = shape, append(append(append(out, `,"type":"`...), ps.p.Strings.Bytes(payloadType)...), `"}`...)
	return ps.add(ps.text, payloadType)
}

// typeOf returns the type of a shape. open is a payload of it that lacks its brace.
func (ps *payloads) typeOf(shape []byte, kind string, open []byte) int32 {
	if len(ps.shapeTypes) == maxShapes && ps.shapes.Find(string(shape)) == profile.None {
		return ps.p.Strings.Intern(kind)
	}
	index := ps.shapes.InternBytes(shape)
	if int(index) == len(ps.shapeTypes) {
		ps.shapeTypes = append(ps.shapeTypes, ps.addSchema(kind+strconv.Itoa(int(index)+1), append(slices.Clip(open), '}')))
	}
	return ps.shapeTypes[index]
}

// addSchema describes the payloads that are like an example, and returns their type.
func (ps *payloads) addSchema(name string, example []byte) int32 {
	schema, members := profile.Schema{Name: name, Display: []string{"marker-chart", "marker-table"}}, profile.ParseObject(example).Without("type")
	schema.Extra.SetBool(profile.FreeForm, true)
	var labels []string
	for _, m := range members[:min(len(members), maxFields)] {
		label := strings.TrimPrefix(m.Key, renamedPrefix)
		schema.Fields = append(schema.Fields, profile.Field{Key: m.Key, Label: label, Format: "string"})
		// A label can name only a plain key, and show only a plain value.
		if m.Value[0]|0x20 != '{' && m.Key != "" && !strings.ContainsAny(m.Key, ".{}?:' ") {
			labels = append(labels, label+": {marker.data."+m.Key+"}")
		}
	}
	if len(members) == 1 && len(labels) == 1 {
		schema.ChartLabel = "{marker.data." + members[0].Key + "}"
	}
	schema.TableLabel = strings.Join(labels[:min(len(labels), 4)], ", ")
	ps.p.Meta.Schemas = append(ps.p.Meta.Schemas, schema)
	return ps.p.Strings.Intern(name)
}
