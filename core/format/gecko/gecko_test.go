package gecko

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/formattest"
	"github.com/tracefold/tracefold/core/format/processed"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

func sample(t testing.TB) string {
	text, err := os.ReadFile("testdata/two-processes.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func read(text string, options input.Options) (*profile.Profile, error) {
	p, err := Read(input.FromBytes("sample", []byte(text)), options)
	if err != nil {
		return nil, err
	}
	return p, p.Validate()
}

func mustRead(t *testing.T, text string, options input.Options) *profile.Profile {
	t.Helper()
	p, err := read(text, options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func stackText(p *profile.Profile, stack int32) string {
	var frames []string
	for ; stack != profile.None; stack = p.Stacks.Prefix[stack] {
		frame := p.Frames.Row(p.Stacks.Frame[stack])
		text := p.FuncName(frame.Func)
		if frame.Address != profile.None {
			text += fmt.Sprintf("@%x", int(frame.Address))
		}
		if resource := p.ResourceName(frame.Func); resource != "" {
			text += "<" + resource + ">"
		}
		frames = append(frames, text)
	}
	slices.Reverse(frames)
	return strings.Join(frames, ";")
}

// describe lists the events, with indexes replaced by what they stand for.
func describe(t *testing.T, p *profile.Profile) string {
	var out strings.Builder
	for _, thread := range p.Threads {
		fmt.Fprintln(&out, "thread", thread.Name, thread.RegisterTime, thread.ProcessShutdownTime, thread.Extra.Text("usedInnerWindowIDs"))
		for _, table := range thread.SampleTables() {
			for i, time := range table.Time {
				fmt.Fprintln(&out, time, table.WeightAt(i), table.WeightType, stackText(p, table.Stack[i]))
			}
		}
		for i := range thread.Markers.Len() {
			m := thread.Markers.Row(i)
			var payload map[string]any
			if err := json.Unmarshal(p.Payloads.Bytes(m.Payload), &payload); err != nil {
				t.Fatal(err)
			}
			for _, key := range p.Meta.StringFields(p.Strings.Get(m.Type)) {
				payload[key] = p.Strings.Get(int32(payload[key].(float64)))
			}
			fmt.Fprintln(&out, p.Strings.Get(m.Name), m.Start, payload, stackText(p, m.Cause))
		}
	}
	for _, c := range p.Counters {
		fmt.Fprintln(&out, c.Name, c.MainThread, c.Samples.Time, c.Samples.Count)
	}
	return strings.ReplaceAll(out.String(), " \n", "\n")
}

// A sample's leaf keeps its address, and a caller or a cause's leaf loses 1.
const wanted = `thread GeckoMain 0 NaN [5,7]
1 1 samples (root);0x1010@110<libx.so>
2 1 samples (root);0x1010@10f<libx.so>;0x9000
3 1 samples
4 1 samples (root);run<https://example.org>;go<Extension "Second" (ID: second@x)>
4 64 bytes (root);0x1010@10f<libx.so>
Mark 2 map[type:Plain]
Mark 3 map[stack:as text type:Plain]
Mark 5 map[timings:map[phase_times:map[mark:1500]] type:GCSlice]
Mark 1 map[type:Late what:one]
Mark 8 map[cause:map[stack:<nil> tid:1 time:8] innerWindowID:5 text:two type:Note] (root);0x1010@10f<libx.so>
Mark 9 map[cause:map[stack:<nil> tid:1 time:9] text:one type:Note] (root);0x1010@10f<libx.so>;0x9000
thread GeckoMain 101 120
101 1 samples f()<libx.so>
Child 101 map[endTime:102 fetchTime:1 responseEnd:101.5 startTime:101 type:Network]
Child 103 map[otherPid:1 startTime:103 type:IPC]
Child 104 map[cause:map[stack:<nil> tid:2 time:104] type:Late what:Child] f()<libx.so>
thread JS Tracer of Web 101 120
101 0.2 tracing-ms Script
101.2 0.3 tracing-ms Script;Parse
101.5 0.3 tracing-ms Script
101.8 0.2 tracing-ms Script;Parse
102 0 tracing-ms
malloc 1 [101 102] [5 -3]
`

func TestTwoProcesses(t *testing.T) {
	p := mustRead(t, sample(t), input.Options{})
	if got := describe(t, p); got != wanted {
		t.Errorf("got\n%s\nwant\n%s", got, wanted)
	}
	got := fmt.Sprintln(len(p.Libs), p.Threads[1].Extra.Text("pausedRanges"), p.Threads[0].Samples.CPUDelta, p.Meta.Schema("Late").Description, p.Strings.Get(p.Sources.ID[0]))
	if want := `1 [{"startTime":101,"endTime":null,"reason":"collecting"}] [] About Late id-1` + "\n"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// respell writes a value with its keys shuffled, and with white space and escapes here and there.
func respell(random *rand.Rand, value any) string {
	var parts []string
	space := []string{"", "", " ", "\r\n\t"}[random.IntN(4)]
	switch v := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, respell(random, key)+space+":"+space+respell(random, v[key]))
		}
		random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		return "{" + space + strings.Join(parts, ","+space) + space + "}"
	case []any:
		for _, element := range v {
			parts = append(parts, respell(random, element))
		}
		return "[" + space + strings.Join(parts, space+",") + "]"
	}
	text, _ := json.Marshal(value)
	return strings.Replace(string(text), "y", `\u0079`, random.IntN(2))
}

func TestSpellingChangesNothing(t *testing.T) {
	var value any
	if err := json.Unmarshal([]byte(sample(t)), &value); err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(200) {
		text := respell(rand.New(rand.NewPCG(seed, 0)), value)
		if seed%2 == 1 {
			text = `{"label":"saved","profile":` + text + `,"other":1}`
		}
		if got := describe(t, mustRead(t, text, input.Options{})); got != wanted {
			t.Fatalf("seed %d gives\n%s", seed, got)
		}
	}
}

func TestUnwantedThreadsTakeNoRoom(t *testing.T) {
	p := mustRead(t, sample(t), input.Options{Keep: input.Keep{Threads: []string{"2"}}})
	_, rest, _ := strings.Cut(wanted, "thread GeckoMain 101")
	if got := describe(t, p); !strings.HasSuffix(got, rest) || p.Payloads.Len() != 3 {
		t.Errorf("%d payloads, and\n%s", p.Payloads.Len(), got)
	}
}

func TestFaults(t *testing.T) {
	var schemas strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&schemas, `{"name":"%d"},`, i)
	}
	for _, c := range []struct {
		old, new string
		code     fault.Code
		phrase   string
	}{
		{`"version":34`, `"version":37`, fault.Unsupported, "version 37, and the newest that Tracefold reads is 36"},
		{`[4,4.0]`, `[5,4.0]`, fault.Malformed, "samples.stack[3] is 5, but there are 5 stacks"},
		{`[4,4.0]`, `[1.5,4.0]`, fault.Malformed, "1.5 as its stack"},
		{`[4,4.0]`, `[4,"late"]`, fault.Malformed, "expected a number"},
		{`[3,4]]`, `[3,5]]`, fault.Malformed, "stackTable.frame[4] is 5"},
		{`[3,4]]`, `[4,4]]`, fault.Malformed, "a parent must come before its child"},
		{`[4,false,0]`, `[8,false,0]`, fault.Malformed, "frameTable.location[4] is 8"},
		{`"text":7`, `"text":8`, fault.Malformed, "refers to string 8, but there are 8"},
		{`[5,9,0,0,0`, `[5,9,0,4,0`, fault.Malformed, "no valid name, phase or category"},
		{`[5,9,0,0,0`, `[5,null,null,0,0`, fault.Malformed, "neither a start nor an end"},
		{`"markerSchema":[`, `"markerSchema":[` + schemas.String(), fault.Limit, "more marker schemas"},
		{`"processes":[]`, `"processes":` + strings.Repeat(`[{"processes":`, 20), fault.Limit, "nested deeper"},
	} {
		_, err := read(strings.Replace(sample(t), c.old, c.new, 1), input.Options{})
		formattest.WantFault(t, err, c.code, c.phrase)
	}
	text := strings.TrimSpace(sample(t))
	for end := range len(text) {
		_, err := read(text[:end], input.Options{})
		formattest.WantFault(t, err, fault.Truncated, fmt.Sprintf("(at byte %d)", end))
	}
}

func FuzzCurrent(f *testing.F) {
	f.Add(sample(f))
	f.Fuzz(func(t *testing.T, text string) {
		p, err := read(text, input.Options{})
		if err != nil {
			return
		}
		var out strings.Builder
		if err := processed.Write(&out, p); err != nil || !json.Valid([]byte(out.String())) {
			t.Errorf("%v: %s", err, &out)
		}
	})
}
