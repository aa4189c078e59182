package format_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/profile/profiletest"
)

const rawThread = `{"name":"GeckoMain","pid":7,"tid":8,"processType":"default","stringTable":["f"],
	"samples":{"schema":{"stack":0,"time":1},"data":[[0,1]]},"stackTable":{"schema":{"prefix":0,"frame":1},"data":[[null,0]]},
	"frameTable":{"schema":{"location":0,"optimizations":1,"category":2},"data":[[0,{"types":[]}]]}}`

func oldGecko(c *upgradeCase, version int) string {
	meta := profiletest.With(fmt.Sprint(`{"version":`, version, `,"interval":1,"startTime":1000,"abi":"arm",`, twoCategories, `}`), c.meta)
	return profiletest.With(`{"meta":`+meta+`,"threads":[`+profiletest.With(rawThread, c.thread)+`]}`, c.top)
}

// timedMarker is at time 5, in the layout from before phases.
func timedMarker(name, payload string) string {
	return `"stringTable":["f","` + name + `"],"markers":{"schema":{"name":0,"time":1,"data":2},"data":[[1,5,` + payload + `]]}`
}

func phasedMarker(name, payload string) string {
	return `"stringTable":["f","` + name + `"],"markers":{"schema":{"name":0,"startTime":1,"endTime":2,"phase":3,"category":4,"data":5},` +
		`"data":[[1,5,null,0,0,` + payload + `]]}`
}

// childOf is a process that starts 100 ms after its parent.
func childOf(thread string) string {
	return `{"meta":{"startTime":1100},"threads":[` + profiletest.With(rawThread, thread) + `]}`
}

func TestGeckoUpgraders(t *testing.T) {
	const counts = `"samples":{"schema":{"time":0,"count":1},"data":[[1,2]]}`
	const backtrace = `"stack":{"samples":{"schema":{"stack":0,"time":1},"data":[[0,4]]}}`
	checkUpgrades(t, []upgradeCase{
		{name: "unpacks and names libraries", version: 4, path: "libs", thread: `"stringTable":["0x110"]`,
			top:  `"libs":` + strconv.Quote(`[{"start":256,"end":512,"name":"C:\\a.dll","pdbName":"a.pdb","pdbSignature":"{ab-cd}","pdbAge":2}]`),
			want: `[{"arch":"arm","breakpadId":"ABCD2","codeId":null,"debugName":"a.pdb","debugPath":"","name":"a","path":"C:\\a.dll"}]`},
		{name: "derives process types", version: 4, path: "threads.0.processType", want: `"tab"`, thread: `"name":"Content","processType":null`},
		{name: "unquotes children", version: 5, byShape: true, path: "threads.2.samples.time", want: `[101]`,
			top: `"threads":[` + rawThread + "," + strconv.Quote(strings.Join(strings.Fields(childOf("")), "")) + "," + rawThread + `]`},
		{name: "types DOM events", version: 7, path: "threads.0.markers.data.0.eventType", want: `"click"`,
			thread: timedMarker("DOMEvent", `{"type":"click","startTime":5,"endTime":6}`)},
		{name: "gives collections a status", version: 9, path: "threads.0.markers.data.0.timings",
			thread: timedMarker("GC", `{"type":"GCMajor","timings":{"allocated":1,"mmu_20ms":50,"mmu_50ms":25,"totals":{"mark":2}}}`),
			want:   `{"allocated":1,"allocated_bytes":1048576,"mmu_20ms":0.5,"mmu_50ms":0.25,"phase_times":{"mark":2000},"status":"completed"}`},
		{name: "renames an empty nursery", version: 9, path: "threads.0.markers.data.0.nursery.status", want: `"nursery empty"`,
			thread: timedMarker("GC", `{"type":"GCMinor","nursery":{"status":"no collection"}}`)},
		{name: "splits DOM events", version: 10, path: "markers", thread: timedMarker("DOMEvent", `{"type":"DOMEvent","startTime":2,"endTime":5}`),
			want: `DOMEvent start 2 - DOM {"category":"DOMEvent","interval":"start","type":"DOMEvent"}` + "\n" +
				`DOMEvent end - 5 DOM {"category":"DOMEvent","interval":"end","type":"DOMEvent"}`},
		{name: "invents pids", version: 11, path: "threads.0.pid", want: `"Unknown Process 1"`, thread: `"pid":null`},
		{name: "converts category bits", version: 11, path: "stacks", want: `f category=GC / CC`, thread: `"frameTable":{"data":[[0,null,256]]}`},
		{name: "types graphics payloads", version: 13, path: "markers", want: `CompositorScreenshot instant 5 - Graphics {"type":"CompositorScreenshot","url":"f"}`,
			thread: timedMarker("CompositorScreenshot", `{"category":"x","url":0}`)},
		{name: "guesses what is relevant for JS", version: 14, path: "stacks", want: `timer relevant`, thread: `"stringTable":["AutoEntryScript timer"]`},
		{name: "renames disk IO", version: 15, path: "markers", want: `FileIO instant 105 - Other {"cause":{"stack":"f","time":104},"type":"FileIO"}`,
			top: `"processes":[` + childOf(timedMarker("DiskIO", `{"type":"DiskIO",`+backtrace+`}`)) + `]`},
		{name: "guesses the categories of markers", version: 16, path: "markers", want: `Navigation::Start instant 5 - DOM null`,
			thread: timedMarker("Navigation::Start", `null`)},
		{name: "adds subcategories", version: 16, path: "meta.categories.0.subcategories", want: `["Other"]`, meta: `"categories":[{"name":"A","color":"grey"}]`},
		{name: "numbers pages over all processes", version: 17, path: "threads.1.usedInnerWindowIDs", want: `[2]`,
			top: `"pages":[{"docshellId":"a","historyId":1}],"processes":[` + profiletest.With(
				childOf(timedMarker("M", `{"docShellId":"a","docshellHistoryId":1}`)), `"pages":[{"docshellId":"a","historyId":1}]`) + `]`},
		{name: "unwraps a sample group", version: 18, byShape: true, path: "counters.0.samples.count", want: `[2]`,
			top: `"counters":[{"sample_groups":{}},{"sample_groups":{"id":0,` + counts + `}}]`},
		{name: "gives markers phases", version: 20, path: "markers", want: `M interval 102 105 Other {"type":"Text"}`,
			top: `"processes":[` + childOf(timedMarker("M", `{"type":"Text","startTime":2,"endTime":5}`)) + `]`},
		{name: "keeps a tracing marker with no interval instant", version: 20, byShape: true, path: "markers", want: `M instant 5 - Other {"type":"tracing"}`,
			thread: timedMarker("M", `{"type":"tracing"}`)},
		{name: "finds old allocations", version: 20, byShape: true, path: "threads.0.nativeAllocations",
			thread: timedMarker("A", `{"type":"Native allocation","size":8,`+backtrace+`}`),
			want:   `{"length":1,"stack":[0],"time":[5],"weight":[8],"weightType":"bytes"}`},
		{name: "gives DOM events a latency", version: 21, path: "threads.0.markers.data.0", want: `{"category":"DOMEvent","latency":2,"type":"DOMEvent"}`,
			thread: phasedMarker("DOMEvent", `{"type":"tracing","category":"DOMEvent","timeStamp":3}`)},
		{name: "installs schemas, and so keeps collections in the memory track", version: 22, path: "threads.0.markers.data.0.type", want: `"tracing-CC"`,
			thread: phasedMarker("CC", `{"type":"tracing","category":"CC"}`)},
		{name: "renames browsing contexts", version: 23, path: "meta.configuration", want: `{"activeTabID":3}`, meta: `"configuration":{"activeBrowsingContextID":3}`},
		{name: "declares searched fields", version: 26, path: "meta.markerSchema.DOMEvent.fields.0.key", want: `"eventType"`,
			meta: `"markerSchema":[{"name":"DOMEvent","data":[]}]`},
		{name: "takes the first sample group", version: 29, byShape: true, path: "counters.0.samples.count", want: `[2]`,
			top: `"counters":[{},{"sample_groups":[]},{"sample_groups":[{` + counts + `}]}]`},
		{name: "renames the ids of sources", version: 34, path: "shared.sources.id", want: `["u"]`,
			top: `"sources":{"schema":{"uuid":0,"filename":1},"data":[["u","x.js"]]}`, thread: `"stringTable":["f (x.js:1:2)[0]"]`},
		{name: "trusts the schema on which texts are indexes", version: 36, byShape: true, path: "markers", want: `M instant 5 - Other {"name":"f","type":"Text"}`,
			meta: `"markerSchema":[{"name":"Text","data":[{"key":"name","format":"unique-string"}]}]`, thread: phasedMarker("M", `{"type":"Text","name":0}`)},
	}, oldGecko)
}

func TestVersionsOutOfRange(t *testing.T) {
	for text, want := range map[string][]string{
		oldGecko(&upgradeCase{}, 2):      {"version 2", "is 3"},
		oldGecko(&upgradeCase{}, 37):     {"version 37", "is 36"},
		oldProcessed(&upgradeCase{}, 76): {"version 76", "is 75"},
	} {
		if _, err := openText(text); err == nil || !strings.Contains(err.Error(), want[0]) || !strings.Contains(err.Error(), want[1]) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestVersionZeroIsToldFromRaw(t *testing.T) {
	for want, text := range map[string]string{"firefox": oldProcessed(&upgradeCase{}, 0), "gecko": oldGecko(&upgradeCase{}, 3)} {
		if p, err := openText(text); err != nil || p.Format != want || profiletest.Folded(p) != "f 1\n" {
			t.Errorf("%s: got %+v, %v", want, p, err)
		}
	}
}

// After reading, the type of a marker's payload names its schema, and nothing else does.
func TestSchemaLookup(t *testing.T) {
	const others = `{"name":"Awake"},{"name":"UserTiming"},{"name":"Text"},{"name":"IPC","display":["timeline-ipc"]}`
	for _, c := range []struct{ name, payload, schemas, want string }{
		{"Awake", `null`, others, ""},
		{"UserTiming", `{"type":"Text","name":"x"}`, others, "Text []"},
		{"Sync IPC", `{"type":"tracing","category":"IPC"}`, others, "tracing [marker-chart marker-table timeline-overview]"},
		{"Paint", `{"type":"tracing","category":"Paint"}`, `{"name":"tracing","display":["own"]}`, "tracing [own]"},
		{"CC", `{"type":"tracing","category":"CC"}`, others, "tracing [marker-chart marker-table timeline-overview]"},
		{"CC", `{"type":"tracing","category":"CC"}`, `{"name":"CC"}`, "tracing-CC [marker-chart marker-table timeline-memory]"},
		{"M", `{"type":"tracing","category":"GC","name":"CC"}`, `{"name":"CC"}`, "tracing [marker-chart marker-table timeline-overview]"},
		{"CC", `{"type":"tracingCCFrom52Upgrader"}`, `{"name":"tracingCCFrom52Upgrader","display":["own"]}`, "tracing-CC [own]"},
	} {
		meta := `"markerSchema":[` + c.schemas + `]`
		raw, processed := phasedMarker(c.name, c.payload), oneMarker(c.name, c.payload)
		if c.name == "Awake" { // the end of the marker has no payload
			raw = strings.Replace(raw, "5,null,0", "null,5,3", 1)
			processed = strings.Replace(processed, `"time":[5],"phase":[0]`, `"startTime":[null],"endTime":[5],"phase":[3]`, 1)
		}
		for _, text := range []string{oldGecko(&upgradeCase{meta: meta, thread: raw}, 30), oldProcessed(&upgradeCase{meta: meta, thread: processed}, 51)} {
			p, err := openText(text)
			if err != nil {
				t.Fatal(err)
			}
			got := ""
			if schema := p.Meta.Schema(p.Strings.Get(p.Threads[0].Markers.Type[0])); schema != nil {
				got = fmt.Sprint(schema.Name, " ", schema.Display)
			}
			if got != c.want {
				t.Errorf("%s %s %s: got schema %q, want %q", p.Format, c.name, c.payload, got, c.want)
			}
		}
	}
}

func FuzzOldGecko(f *testing.F) {
	for _, version := range []int{3, 9, 16, 20, 28} {
		f.Add(oldGecko(&upgradeCase{
			thread: timedMarker("DOMEvent", `{"type":"click","startTime":5,"endTime":6,"docShellId":"a","docshellHistoryId":1}`),
			top: `"libs":"[{\"start\":1,\"end\":9,\"name\":\"a\"}]","pages":[{"docshellId":"a","historyId":1}],"counters":[{"sample_groups":{}}],` +
				`"processes":[` + childOf(timedMarker("DiskIO", `{"type":"GCMajor","timings":{"totals":{"a":1}}}`)) + `]`,
		}, version))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := openText(text); err == nil {
			profiletest.At(t, written(t, p, "firefox"), "")
		}
	})
}
