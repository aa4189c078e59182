package processed

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

// current is of version 70. Its strings hold "f" twice, and its causes come in several orders.
const current = `{"meta":{"preprocessedProfileVersion":70,"interval":1,"categories":[{"name":"Other","color":"grey","subcategories":["Other"]}],
"markerSchema":[{"name":"S","display":[],"fields":[{"key":"s","format":"unique-string"}]}]},
"libs":[{"name":"a.so","debugName":"a.so","breakpadId":"A"}],"pages":[{"url":"a {\"$s\":0} b"}],
"shared":{"stringArray":["f","f","g","M"],
"stackTable":{"frame":[0,1],"prefixOffset":[0,1],"length":2},
"frameTable":{"func":[0,1],"address":[-1,16],"lib":[-1,0],"inlineDepth":[0,0],"line":[null,4294967295],"length":2},
"funcTable":{"name":[1,2],"isJS":[true,false],"length":2}},
"threads":[{"name":"main","pid":"1","tid":1,
"samples":{"timeDeltas":[0.1,0.2,1e1],"stack":[1,null,0],"weight":null,"weightType":"samples","length":3},
"jsAllocations":{"time":[1],"stack":[1],"weight":[8],"className":["Array"],"inNursery":[true],"length":1},
"markers":{"name":[3,3,3,3,3],"startTime":[1,2,3,4,5],"endTime":[null,3,null,null,null],"phase":[0,1,0,0,0],"category":[0,0,0,0,0],
"data":[null,{"type":"S","s":2},{"cause":{"stack":1,"time":2},"type":"S","s":1},{"type":"S","n":"a \"b\" ","cause":{"time":3,"stack":0}},{}],"length":5}},
{"name":"other","pid":"1","tid":"2","samples":{"time":[2,1],"stack":[0,1],"length":2},"markers":{"name":[0],"startTime":[1],"phase":[0],"data":[{"type":"T"}]}}],
"counters":[{"name":"c","mainThreadIndex":1,"samples":{"timeDeltas":[1,1],"count":[5,-5],"length":2}}]}`

func readWith(read func(input.File, input.Options) (*profile.Profile, error), data []byte, options input.Options) (*profile.Profile, error) {
	p, err := read(input.FromBytes("p", data), options)
	if err != nil {
		return nil, err
	}
	return p, p.Validate()
}

func mustRead(t *testing.T, text string) *profile.Profile {
	t.Helper()
	p, err := readWith(Read, []byte(text), input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func asJSON(t *testing.T, p *profile.Profile) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, p); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func meaning(t *testing.T, p *profile.Profile) string {
	var lines []string
	for _, thread := range p.Threads {
		for _, samples := range thread.SampleTables() {
			for i, stack := range samples.Stack {
				lines = append(lines, fmt.Sprint(thread.Name, " ", samples.Time[i], " ", samples.WeightAt(i), " [", profiletest.Frames(p, stack), "]"))
			}
			lines = slices.AppendSeq(lines, p.Strings.All(samples.ClassName))
		}
		lines = append(lines, profiletest.Resolved(t, p, thread)...)
	}
	for _, c := range p.Counters {
		lines = append(lines, fmt.Sprint(c.Name, c.MainThread, c.Samples))
	}
	return strings.Join(append(lines, profiletest.At(t, p.Extra.JSON(), "")), "\n")
}

const currentMeaning = `main 0.1 1 [f js; g lib=a.so address=16]
main 0.3 1 []
main 10.3 1 [f js]
main 1 8 [f js; g lib=a.so address=16]
Array
M instant 1 - Other null
M interval 2 3 Other {"s":"g","type":"S"}
M instant 3 - Other {"cause":{"stack":"f;g","time":2},"s":"f","type":"S"}
M instant 4 - Other {"cause":{"stack":"f","time":3},"n":"a \"b\" ","type":"S"}
M instant 5 - Other {}
other 1 1 [f js; g lib=a.so address=16]
other 2 1 [f js]
f instant 1 - Other {"type":"T"}
c1 {[1 2] [5 -5] []}
{"pages":[{"url":"a {\"$s\":0} b"}]}`

// reversed turns the members of every object around.
func reversed(value []byte) []byte {
	switch value[0] {
	case '[':
		return profile.ListJSON(profile.ParseList(value), reversed)
	case '{':
		object := profile.ParseObject(value)
		slices.Reverse(object)
		for i := range object {
			object[i].Value = reversed(object[i].Value)
		}
		return object.JSON()
	}
	return value
}

func TestLayoutDoesNotMatter(t *testing.T) {
	var pretty bytes.Buffer
	if err := json.Indent(&pretty, []byte(current), "\r", "\t"); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"plain": current, "pretty": pretty.String(), "reversed": string(reversed([]byte(current))), "again": string(asJSON(t, mustRead(t, current))),
	} {
		p := mustRead(t, text)
		if got := meaning(t, p); got != currentMeaning {
			t.Errorf("%s:\n%s", name, got)
		}
		if p.Funcs.Name[0] != p.Strings.Find("f") {
			t.Errorf("%s: a column holds the second of two equal strings", name)
		}
	}
}

func TestFlagsOfNewerVersions(t *testing.T) {
	p := mustRead(t, `{"meta":{"preprocessedProfileVersion":75},"libs":[{"debugName":"a.so"}],"shared":{"stringArray":["f","g","x.js"],
		"stackTable":{"frame":[0,1,2,3],"prefixOffset":[0,1,1,1]},
		"frameTable":{"flags":[0,126,3,3],"func":[0,1,1,1],"address":[0,3000000000,0,0],"lib":[0,0,0,0],"category":[0,1,0,0],"subcategory":[0,0,0,0],
			"nativeSymbol":[0,0,0,0],"line":[0,7,0,0],"column":[0,0,0,0],"originalLocation":[0,0,0,0]},
		"funcTable":{"flags":[127,0],"name":[0,1],"resource":[0,0],"source":[0,0],"lineNumber":[3,0],"columnNumber":[4,0],"originalLocation":[0,0]},
		"resourceTable":{"name":[2],"type":[5]},"sources":{"filename":[2]},"sourceLocationTable":{"source":[0],"line":[1],"column":[1]},
		"nativeSymbols":{"name":[1],"libIndex":[0],"address":[0],"functionSize":[-1]}},"threads":[]}`)
	const want = "f js relevant in=x.js file=x.js funcLine=3 funcColumn=4; g line=7 column=0 lib=a.so address=3000000000 symbol=g category=Idle; " +
		"g lib=a.so address=0 inline=1; g lib=a.so address=0 inline=2"
	if got := profiletest.Frames(p, 3); got != want {
		t.Errorf("got %s", got)
	}
	for path, want := range map[string]string{
		"nativeSymbols.functionSize": "[null]", "funcTable.originalLocation": "[0,null]", "frameTable.originalLocation": "[null,0,null,null]",
	} {
		if got := profiletest.At(t, asJSON(t, p), "shared."+path); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}

// perThread is of version 20, with sparse columns and the string table as it was once saved by mistake.
const perThread = `{"meta":{"preprocessedProfileVersion":20},"threads":[
{"name":"Java Main Thread","tid":1,"stringTable":{"_array":["f","a.so","DOMEvent"],"_stringToIndex":{}},"libs":[{"debugName":"a.so"}],
"samples":{"time":[1,2],"stack":[0,0],"length":1},"stackTable":{"frame":[0],"prefix":[null]},"frameTable":{"func":[0],"address":[4]},
"funcTable":{"name":[0],"resource":[1]},"resourceTable":{"name":[1],"type":[1,1],"lib":[0],"host":[],"length":1},
"markers":{"name":[2],"time":[1],"data":[{"type":"tracing","stack":{"samples":{"schema":{"stack":0,"time":1},"data":[[0,1]]}}}]}},
{"name":"B","tid":2,"stringArray":["b"],"markers":{"name":[0],"time":[1],"data":[{"type":"B"}]}}]}`

func validPerThread() string {
	return strings.Replace(perThread, `"resource":[1]`, `"resource":[0]`, 1)
}

func TestOldTablesEndAtTheirLength(t *testing.T) {
	p := mustRead(t, validPerThread())
	if got := profiletest.Folded(p); got != "f 1\n" || len(p.Notices) != 1 || !strings.Contains(p.Notices[0], "samples") {
		t.Errorf("got %q and notices %q", got, p.Notices)
	}
}

func TestKeepSkipsThreads(t *testing.T) {
	for _, c := range []struct {
		text, keep        string
		samples, payloads int
	}{{current, "other", 2, 1}, {current, "1", 3, 4}, {validPerThread(), "B", 0, 1}} {
		p, err := readWith(Read, []byte(c.text), input.Options{Keep: input.Keep{Threads: []string{c.keep}}})
		if err != nil {
			t.Fatal(err)
		}
		if samples := p.Threads[0].Samples.Len() + p.Threads[1].Samples.Len(); samples != c.samples || p.Payloads.Len() != c.payloads {
			t.Errorf("keeping %s read %d samples and %d payloads", c.keep, samples, p.Payloads.Len())
		}
	}
	p, err := readWith(Read, []byte(validPerThread()), input.Options{Keep: input.Keep{Threads: []string{"AndroidUI (JVM)"}}})
	if err != nil || p.Threads[0].Samples.Len() != 1 {
		t.Errorf("a thread was not kept under its upgraded name: %v", err)
	}
}

func checkError(t *testing.T, err error, code fault.Code, want string) {
	t.Helper()
	if found, ok := errors.AsType[*fault.Error](err); !ok || found.Code != code || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want a %s error with %q", err, code, want)
	}
}

func TestBrokenProfiles(t *testing.T) {
	for _, c := range []struct{ old, replacement, want string }{
		{`"stack":[1,null,0]`, `"stack":[1,0]`, "samples.stack has 2 rows"},
		{`"stack":[1,null,0]`, `"unknown":1`, "samples.stack has 0 rows"},
		{`"stack":[1,null,0]`, `"stack":[1,2,0]`, "samples.stack[1] is 2"},
		{`"stack":[1,null,0]`, `"stack":[1,0.5,0]`, "samples.stack[1] is 0.5"},
		{`"length":3`, `"length":2`, "samples.length is 2"},
		{`"length":3`, `"length":4e15`, "samples.length is 4e+15"},
		{`"prefixOffset":[0,1]`, `"prefixOffset":[0,2]`, "prefixOffset[1] is 2"},
		{`"name":[1,2]`, `"name":[1,4]`, "funcTable.name[1] is 4, but there are 4 strings"},
		{`"time":3,"stack":0`, `"stack":2`, "causeStack[3] is 2"},
		{`[null,{"type"`, `[7,{"type"`, "markers.data[0]"},
		{`Version":70`, `Version":"70"`, "no version"},
		{`Version":70`, `Version":71`, "frameTable.flags"},
		{`"threads"`, `"other"`, `"threads"`},
	} {
		_, err := readWith(Read, []byte(strings.Replace(current, c.old, c.replacement, 1)), input.Options{})
		checkError(t, err, fault.Malformed, c.want)
	}
	_, err := readWith(Read, []byte(perThread), input.Options{})
	checkError(t, err, fault.Malformed, `thread "Java Main Thread": funcTable.resource[0] is 1`)
	for end := range len(current) {
		_, err := readWith(Read, []byte(current[:end]), input.Options{})
		checkError(t, err, fault.Truncated, "cut off")
	}
}

// Types that share their first and last bytes must not be taken for each other.
func TestPayloadTypes(t *testing.T) {
	var types, payloads []string
	for i := range 2000 {
		name := fmt.Sprintf("%s%d%s", strings.Repeat("a", i%11), i%97, strings.Repeat("z", i%13))
		types, payloads = append(types, name), append(payloads, `{"type":"`+name+`"}`)
	}
	zeros := "[" + strings.Repeat("0,", len(types)-1) + "0]"
	p := mustRead(t, `{"meta":{"preprocessedProfileVersion":70},"shared":{"stringArray":["M"]},"threads":[{"markers":{"data":[`+
		strings.Join(payloads, ",")+`],"name":`+zeros+`,"phase":`+zeros+`,"startTime":`+zeros+`}}]}`)
	m := &p.Threads[0].Markers
	if !slices.Equal(slices.Collect(p.Strings.All(m.Type)), types) {
		t.Error("the types differ")
	}
	for i, payload := range m.Payload {
		if got := p.Payloads.Get(payload); got != payloads[i] {
			t.Fatalf("payload %d is %s", i, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(current))
	for _, version := range []string{"0", "11", "20", "37", "55", "59"} {
		f.Add([]byte(strings.Replace(validPerThread(), "20", version, 1)))
	}
	for _, version := range []string{"60", "69", "75"} {
		f.Add([]byte(strings.NewReplacer("70", version, `"inlineDepth"`, `"flags"`, `"isJS"`, `"flags"`).Replace(current)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := readWith(Read, data, input.Options{}); err == nil {
			mustRead(t, string(asJSON(t, p)))
		}
	})
}
