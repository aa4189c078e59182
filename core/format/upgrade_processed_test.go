package format_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/profile/profiletest"
)

// oldProcessed has one thread, with tables of its own and one sample in a function "f".
func oldProcessed(c *upgradeCase, version int) string {
	const thread = `{"name":"T","pid":7,"tid":8,"processType":"tab","processStartupTime":100,"stringArray":["f"],
		"samples":{"time":[1],"stack":[0]},"stackTable":{"frame":[0],"prefix":[null]},"frameTable":{"func":[0]},"funcTable":{"name":[0]}}`
	meta := profiletest.With(`{"version":3,"interval":1,"abi":"x86_64-gcc3",`+twoCategories+`}`, c.meta)
	if version > 0 {
		meta = profiletest.With(meta, fmt.Sprint(`"preprocessedProfileVersion":`, version))
	}
	return profiletest.With(`{"meta":`+meta+`,"threads":[`+profiletest.With(thread, c.thread)+`]}`, c.top)
}

// oneMarker is at time 5. Its columns suit any version.
func oneMarker(name, payload string) string {
	return `"stringArray":["f","` + name + `"],"markers":{"name":[1],"time":[5],"phase":[0],"category":[0],"data":[` + payload + `]}`
}

const (
	oneLib       = `"libs":[{"name":"unused"},{"name":"a.so","debugName":"a.so","breakpadId":"A"}]`
	libResource  = `"resourceTable":{"name":[1],"type":[1],"lib":[1]}`
	syncProfile  = `{"samples":{"schema":{"time":0,"stack":1},"data":[[4,0]]}}`
	memoryCounts = `"samples":{"time":[1],"count":[2]}`
	sharedTables = `"shared":{"stringArray":["f","a.so"],"stackTable":{"frame":[0],"prefix":[null]},"frameTable":{"func":[0],"address":[9]},` +
		`"funcTable":{"name":[0],"resource":[0]},` + libResource + `}`
	noOwnTables = `"stringArray":null,"stackTable":null,"frameTable":null,"funcTable":null`
)

func TestProcessedMarkerUpgraders(t *testing.T) {
	checkUpgrades(t, []upgradeCase{
		{name: "sorts markers", version: 11, path: "threads.0.markers.startTime", want: `[3,5]`,
			thread: `"markers":{"name":[0,0],"time":[5,3],"data":[null,null]}`},
		{name: "types DOM events", version: 6, path: "threads.0.markers.data.0.eventType", want: `"click"`,
			thread: oneMarker("DOMEvent", `{"type":"click","startTime":5,"endTime":6}`)},
		{name: "shifts the time stamps of events", version: 8, path: "threads.0.markers.data.0.latency", want: `2`,
			thread: oneMarker("DOMEvent", `{"type":"DOMEvent","startTime":105,"endTime":106,"timeStamp":3}`)},
		{name: "gives minor collections a status", version: 9, path: "threads.0.markers.data.0.nursery", want: `{"bytes_used":4,"phase_times":{"a":1},"status":"complete"}`,
			thread: oneMarker("GC", `{"type":"GCMinor","nursery":{"nursery_bytes":4,"timings":{"a":1}}}`)},
		{name: "converts the units of major collections", version: 9, path: "threads.0.markers.data.0.timings",
			thread: oneMarker("GC", `{"type":"GCMajor","timings":{"allocated":2,"mmu_20ms":50,"mmu_50ms":25,"totals":{"mark":1.5}}}`),
			want:   `{"allocated":2,"allocated_bytes":2097152,"mmu_20ms":0.5,"mmu_50ms":0.25,"phase_times":{"mark":1500},"status":"completed"}`},
		{name: "converts the units of slices", version: 9, path: "threads.0.markers.data.0.timings", want: `{"phase_times":{"mark":2000}}`,
			thread: oneMarker("GC", `{"type":"GCSlice","timings":{"times":{"mark":2}}}`)},
		{name: "splits DOM events", version: 11, path: "markers",
			thread: oneMarker("DOMEvent", `{"type":"DOMEvent","startTime":5,"endTime":9,"eventType":"click"}`),
			want: `DOMEvent start 5 - Idle {"category":"DOMEvent","eventType":"click","interval":"start","type":"DOMEvent"}` + "\n" +
				`DOMEvent end - 9 Idle {"category":"DOMEvent","eventType":"click","interval":"end","type":"DOMEvent"}`},
		{name: "types graphics payloads", version: 16, path: "threads.0.markers.data.0", want: `{"type":"VsyncTimestamp","vsync":1}`,
			thread: oneMarker("VsyncTimestamp", `{"category":"VsyncTimestamp","vsync":1}`)},
		{name: "shifts network phases", version: 19, path: "threads.0.markers.data.0", want: `{"connectStart":0,"requestStart":102,"type":"Network"}`,
			thread: oneMarker("Load", `{"type":"Network","connectStart":0,"requestStart":2}`)},
		{name: "turns stacks into causes", version: 21, path: "markers", want: `Styles instant 5 - Other {"cause":{"stack":"f","time":104},"type":"Styles"}`,
			thread: oneMarker("Styles", `{"type":"Styles","stack":`+syncProfile+`}`)},
		{name: "renames disk IO", version: 22, path: "markers", want: `FileIO instant 5 - Other {"type":"FileIO"}`,
			thread: oneMarker("DiskIO", `{"type":"DiskIO"}`)},
		{name: "adds the first categories", version: 24, path: "meta.categories.DOM.color", want: `"blue"`},
		{name: "numbers pages", version: 25, path: "threads.0.markers.data.0", want: `{"innerWindowID":2}`,
			top:    `"pages":[{"docshellId":"a","historyId":1},{"docshellId":"a","historyId":2}]`,
			thread: oneMarker("M", `{"docShellId":"a","docshellHistoryId":2}`)},
		{name: "guesses categories that are null", version: 28, path: "markers", want: `M instant 5 - GC / CC {"type":"GCMinor"}`,
			thread: strings.Replace(oneMarker("M", `{"type":"GCMinor"}`), `"category":[0]`, `"category":[null]`, 1)},
		{name: "gives markers phases", version: 30, path: "markers", want: `M interval 2 5 Other {"type":"Text"}`,
			thread: oneMarker("M", `{"type":"Text","startTime":2,"endTime":5}`)},
		{name: "makes tracing markers with no interval instant", version: 31, path: "markers", want: `f instant 5 - Other {"type":"tracing"}`,
			thread: `"markers":{"name":[0],"startTime":[null],"endTime":[5],"phase":[3],"category":[0],"data":[{"type":"tracing"}]}`},
		{name: "gives DOM events a latency", version: 32, path: "threads.0.markers.data.0", want: `{"category":"DOMEvent","latency":2,"type":"DOMEvent"}`,
			thread: oneMarker("DOMEvent", `{"type":"tracing","category":"DOMEvent","timeStamp":3}`)},
		{name: "installs schemas", version: 33, path: "meta.markerSchema.CC.tooltipLabel", want: `"Cycle Collect"`},
		{name: "shifts the times of causes", version: 34, path: "threads.0.markers.data.0.cause", want: `{"stack":0,"time":104}`,
			thread: oneMarker("M", `{"cause":{"stack":0,"time":4},"type":"FileIO"}`)},
		{name: "declares searched fields after the others", version: 44, path: "meta.markerSchema.FileIO.fields.1.key", want: `"threadId"`,
			meta: `"markerSchema":[{"name":"FileIO","data":[{"key":"source"}]}]`},
		{name: "quotes the other pid", version: 47, path: "threads.0.markers.data.0.otherPid", want: `"9"`,
			thread: oneMarker("IPC", `{"type":"IPC","otherPid":9}`)},
		{name: "splits the data of schemas", version: 55, path: "meta.markerSchema.S", want: `{"description":"d","display":[],"fields":[{"key":"k"}],"name":"S"}`,
			meta: `"markerSchema":[{"name":"S","data":[{"label":"Marker","value":"m"},{"key":"k"},{"label":"Description","value":"d"}]}]`},
		{name: "shares the strings of payloads", version: 56, path: "markers", want: `M instant 5 - Other {"s":"M","type":"S"}`,
			meta: `"markerSchema":[{"name":"S","fields":[{"key":"s","format":"unique-string"}]}]`,
			top: `"threads":[{"stringArray":["a","b","c"]},{"stringArray":["M"],` +
				`"markers":{"name":[0],"startTime":[5],"phase":[0],"data":[{"type":"S","s":0}]}}]`},
		{name: "shares the strings of tracer events", version: 56, path: "threads.1.jsTracer.events", want: `[1,0]`,
			top: `"threads":[{"stringArray":["a","b"]},{"stringArray":["b","a"],"jsTracer":{"events":[0,1]}}]`},
		{name: "drops searchable flags", version: 57, path: "meta.markerSchema.S.fields", want: `[{"key":"k"}]`,
			meta: `"markerSchema":[{"name":"S","fields":[{"key":"k","searchable":true}]}]`},
		{name: "lists inner windows", version: 59, path: "threads.0.usedInnerWindowIDs", want: `[3,4]`,
			thread: oneMarker("M", `{"innerWindowID":3}`) + `,"frameTable":{"innerWindowID":[4]}`},
		{name: "adds the network track", version: 69, path: "meta.markerSchema.Network.display", want: `["marker-table","timeline-network"]`,
			meta: `"markerSchema":[{"name":"Network","display":["marker-table"]}]`, top: `"threads":[{}]`},
	}, oldProcessed)
}

func TestProcessedTableUpgraders(t *testing.T) {
	checkUpgrades(t, []upgradeCase{
		{name: "derives process types", version: 1, path: "threads.0.name", want: `"GeckoMain"`, thread: `"name":"Content","processType":null`},
		{name: "names libraries", version: 2, path: "libs",
			thread: `"stringArray":["f","a"],"libs":[{},{"name":"C:\\a.dll","pdbName":"a.pdb","breakpadId":"A"}],` + libResource,
			want:   `[{"arch":"x86_64","breakpadId":"A","codeId":null,"debugName":"a.pdb","debugPath":"","name":"a","path":"C:\\a.dll"}]`},
		{name: "splits script locations", version: 4, path: "stacks", want: `go js in=https://a.test file=https://a.test/x.js funcLine=3`,
			thread: `"stringArray":["go (l.js -> https://a.test/x.js:3)","https://a.test/x.js"],` +
				`"funcTable":{"isJS":[true],"resource":[0]},"resourceTable":{"name":[1],"type":[5],"lib":[]}`},
		{name: "converts category bits", version: 12, path: "stacks", want: `f category=Layout`, thread: `"frameTable":{"category":[32]}`},
		{name: "knows idle functions", version: 12, path: "stacks", want: `PollWrapper(_GPollFD*, unsigned int, int) category=Idle`,
			thread: `"stringArray":["PollWrapper(_GPollFD*, unsigned int, int)"]`},
		{name: "knows DOM calls", version: 12, path: "stacks", want: `get Node.id relevant category=DOM`,
			thread: `"stringArray":["get Node.id"],"frameTable":{"category":[16]}`},
		{name: "invents pids", version: 14, path: "threads.0.pid", want: `"Unknown Process 1"`, thread: `"pid":null`},
		{name: "guesses what is relevant for JS", version: 17, path: "stacks", want: `timer relevant`, thread: `"stringArray":["AutoEntryScript timer"]`},
		{name: "splits column numbers", version: 18, path: "stacks", want: `f js file=x.js funcLine=3 funcColumn=9`,
			thread: `"stringArray":["f","x.js:3"],"funcTable":{"isJS":[true],"fileName":[1],"lineNumber":[9]}`},
		{name: "adds subcategories", version: 23, path: "meta.categories.0.subcategories", want: `["Other"]`, meta: `"categories":[{"name":"A","color":"grey"}]`},
		{name: "unwraps a sample group", version: 26, byShape: true, path: "counters.0.samples.count", want: `[2]`,
			top: `"counters":[{"sampleGroups":{"id":0,` + memoryCounts + `}}]`},
		{name: "renames durations", version: 29, byShape: true, path: "threads.0.samples.weight", want: `[4]`, thread: `"samples":{"duration":[4]}`},
		{name: "renames browsing contexts", version: 35, path: "pages", want: `[{"tabID":2}]`, top: `"pages":[{"browsingContextID":2}]`},
		{name: "makes symbols of functions", version: 36, path: "stacks", want: `f in=a.so lib=a.so symbol=f`,
			thread: `"stringArray":["f","a.so"],"funcTable":{"resource":[0],"address":[8]},` + oneLib + "," + libResource},
		{name: "renames the Java thread", version: 37, path: "threads.0.name", want: `"AndroidUI (JVM)"`, thread: `"name":"Java Main Thread"`},
		{name: "nudges return addresses", version: 38, path: "stacks", want: "f address=16\nf address=15; f address=32",
			thread: `"samples":{"time":[1,2],"stack":[0,1]},"stackTable":{"frame":[0,1],"prefix":[null,0]},"frameTable":{"func":[0,0],"address":[16,32]}`},
		{name: "drops empty CPU deltas", version: 39, path: "threads.0.samples.threadCPUDelta", want: `absent`, thread: `"samples":{"threadCPUDelta":[null]}`},
		{name: "shares the libraries in use", version: 41, path: "libs.0.name", want: `"a.so"`, thread: `"stringArray":["f","a.so"],` + oneLib + "," + libResource},
		{name: "guesses main threads", version: 46, path: "threads.0.isMainThread", want: `true`, thread: `"name":"GeckoMain"`},
		{name: "quotes the pid of overhead", version: 47, path: "profilerOverhead.0.pid", want: `"7"`, top: `"profilerOverhead":[{"pid":7}]`},
		{name: "takes the first sample group", version: 48, byShape: true, path: "counters.0.samples.count", want: `[2]`,
			top: `"counters":[{"sampleGroups":[{` + memoryCounts + `},{"samples":{"time":[3],"count":[4]}}]}]`},
		{name: "moves categories to frames", version: 53, path: "stacks", want: `f category=JavaScript`, thread: `"stackTable":{"category":[1],"subcategory":[0]}`},
		{name: "keeps JIT tiers", version: 54, path: "stacks", want: `f category=JavaScript sub=JIT (ion)`,
			thread: `"stringArray":["f","ion"],"frameTable":{"implementation":[1]}`},
		{name: "makes sources of files", version: 58, path: "stacks", want: `f file=x.js`, thread: `"stringArray":["f","x.js"],"funcTable":{"fileName":[1]}`},
		{name: "shares equal functions", version: 60, path: "shared.frameTable.func", want: `[0,1,0]`,
			top: `"shared":{"stringArray":["f","g"]},"threads":[{"funcTable":{"name":[0]},"frameTable":{"func":[0]}},` +
				`{"funcTable":{"name":[1,0]},"frameTable":{"func":[0,1]}}]`},
		{name: "renames the ids of sources", version: 61, byShape: true, path: "shared.sources", thread: noOwnTables + `,"samples":null`,
			top:  `"shared":{"stringArray":["x.js"],"sources":{"filename":[0],"uuid":["u"]}}`,
			want: `{"content":[null],"filename":[0],"id":["u"],"length":1,"sourceMapURL":[null],"startColumn":[1],"startLine":[1]}`},
		{name: "keeps the colours of counters", version: 63, path: "counters.0.display.color", want: `"teal"`,
			top: `"threads":[{}],"counters":[{"category":"Memory","color":"teal",` + memoryCounts + `}]`},
		{name: "adds tooltips to counters", version: 63, path: "counters.0.display.tooltipRows.0.source", want: `"accumulated"`,
			top: `"threads":[{}],"counters":[{"category":"Memory","display":{"unit":"bytes"},` + memoryCounts + `}]`},
		{name: "moves libraries to frames", version: 70, path: "stacks", want: `f in=a.so lib=a.so address=9`,
			top: oneLib + "," + sharedTables + `,"threads":[{"samples":{"time":[1],"stack":[0]}}]`},
	}, oldProcessed)
}
