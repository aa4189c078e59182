package traceevent_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/traceevent"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

func TestOrdinaryFiles(t *testing.T) {
	const begin, end = `{"ph":"B","name":"é","pid":1,"tid":2,"ts":1798908789935273.501}`, `{"ph":"E","pid":1,"tid":2,"ts":1798908789935275}`
	for _, text := range []string{
		"[" + begin + "," + end + "]",
		"[" + begin + "," + end,
		"\ufeff [,\r\n{}," + begin + ",,null," + end + ",\r\n",
		`{"other":[1],"traceEvents":[` + begin + "\n" + end + `,],"displayTimeUnit":"ns"}`,
		`{"traceEvents":[` + begin + "," + end + `],"metadata":{"recorded_time":"x","command_line":"a\d",} }`,
		`{"traceEvents":[` + begin + "," + end + ",",
		`[{ "ts" : "1798908789935273.5010" , "tid" : "2", "pid" : "1", "n\u0061me" : "\u00e9", "ph" : "\u0042", "a long name": [] },` + end + "]",
		`[{"ph":"X","name":"\\xc3\\xa9","pid":1,"tid":2,"ts":1.798908789935273501e+15,"dur":1499E-3,"args":null}]`,
		`[{"padding":"` + strings.Repeat("x", 40000) + `","ph":"X","name":"é","pid":1,"tid":2,"ts":1798908789935273.501,"tdur":1.499,"args":{ }}]`,
	} {
		p := open(t, text)
		expect(t, text, fmt.Sprint(threadsOf(p), " ", callsOf(p), markersOf(p), " ", int64(p.Meta.StartTime)), "1/2 /Thread 2 é 0-0.001499 1798908789935")
	}
}

func TestBadFiles(t *testing.T) {
	for _, c := range []struct {
		text string
		code fault.Code
		says string
	}{
		{`{"traceEvents":[]}`, fault.Empty, "no events"},
		{`[{"ph":"B","ts":1},{"ph":"E","t`, fault.Truncated, "at byte 31"},
		{`[{"ph":"B","ts":1},7]`, fault.Malformed, "at byte 19"},
		{`[{"ph":"B","ts":01}]`, fault.Malformed, "invalid JSON"},
		{`[{"ph":"B","ts":1},{"ph":"E","ts":"soon"}]`, fault.Malformed, `"soon", which is no time (at byte 19)`},
		{`[{"ph":"X","ts":1,"dur":true}]`, fault.Malformed, "no duration"},
		{`[{"ph":"B","ts":1},{"ph":"E","ts":9e17}]`, fault.Limit, "60 years"},
		{`{"traceEvents":[{"ph":"B","ts":1}],"metadata":{"a":`, fault.Truncated, "cut off"},
		{`{"stackFrames":{},"samples":[{"ts":1,"sf":4}]}`, fault.Malformed, `no frame "4"`},
		{`{"stackFrames":{"4":{"parent":4}},"samples":[{"ts":1,"sf":4}]}`, fault.Malformed, "own ancestor"},
	} {
		_, err := tryOpen(c.text, input.Options{})
		if err == nil || fault.From(err, "").Code != c.code || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: %v", c.text, err)
		}
	}
}

const uftraceDump = `{"traceEvents":[
{"ts":0,"ph":"M","pid":7,"name":"process_name","args":{"name":"[7] app"}},
{"ts":0,"ph":"M","pid":7,"name":"thread_name","args":{"name":"[7] app"}},
{"ts":0,"ph":"M","pid":8,"name":"process_name","args":{"name":"[8] worker"}},
{"ts":0,"ph":"M","pid":8,"name":"thread_name","args":{"name":"[8] worker"}},
{"ts":5000.000,"ph":"B","pid":7,"name":"main","args":{"arguments":"(1)"}},
{"ts":6000.000,"ph":"B","pid":7,"tid":8,"name":"_Z4worki"},
{"ts":6000.000,"ph":"B","pid":7,"name":"linux:schedule"},
{"ts":7000.000,"ph":"E","pid":7,"tid":8,"name":"linux:schedule"},
{"ts":8000.000,"ph":"E","pid":7,"tid":8,"name":"_Z4worki"},
{"ts":8000.000,"ph":"E","pid":7,"name":"linux:schedule"},
{"ts":9000.000,"ph":"E","pid":7,"name":"main","args":{"retval":"0"}}
], "displayTimeUnit": "ns", "metadata": {"version":"uftrace"} }`

func TestUftrace(t *testing.T) {
	first := open(t, uftraceDump)
	for _, p := range []*profile.Profile{first, open(t, export(t, first))} {
		expect(t, "threads", threadsOf(p), "7/7 app/app, 7/8 app/worker")
		expect(t, "calls", callsOf(p), "main 0-4, main;linux:schedule 1-3, work(int) 1-3")
		expect(t, "markers", markersOf(p), `7: main 0-4 {"arguments":"(1)","retval":"0"}`)
		expect(t, "colour", p.Meta.Categories[p.Frames.Category[1]].Color, profile.IdleColor)
	}
}

const markerTrace = `[
{"ph":"X","name":"call","cat":"c","pid":1,"tid":1,"ts":0,"dur":9000,"args":{"data":{"type":"click","at":[1,2]}}},
{"ph":"i","name":"mark","pid":1,"tid":1,"ts":1000,"args":{"data":{},"cause":1}},
{"ph":"e","name":"load","cat":"c","id":"0x1","pid":1,"tid":2,"ts":4000,"args":{"status":200}},
{"ph":"b","name":"load","cat":"c","id":"0x1","pid":1,"tid":1,"ts":2000,"args":{"status":0}},
{"ph":"b","name":"load","cat":"c","id2":{"local":"0x2"},"pid":1,"tid":1,"ts":3000},
{"ph":"e","name":"load","cat":"c","id2":{"local":"0x2"},"pid":3,"tid":3,"ts":3500},
{"ph":"e","name":"load","cat":"c","id2":{"local":"0x2"},"pid":1,"tid":1,"ts":5000},
{"ph":"s","name":"post","id":5,"pid":1,"tid":1,"ts":6000},
{"ph":"f","name":"post","id":5,"pid":1,"tid":2,"ts":7000,"args":{"n":1}},
{"ph":"S","name":"old","id":5,"pid":1,"tid":2,"ts":8000},
{"ph":"C","name":"heap","pid":1,"tid":1,"ts":2000,"args":{"used":"7","value":1}},
{"ph":"C","name":"heap","pid":1,"tid":2,"ts":1000,"args":{"used":10,"note":"x"}},
{"ph":"M","name":"process_labels","pid":1,"tid":0,"args":{"labels":"Tab"}},
{"ph":"M","name":"thread_sort_index","pid":1,"tid":2,"args":{"sort_index":1}}]`

func TestMarkersAndCounters(t *testing.T) {
	const want = `1: call 0-9 {"args_type":"click","at":[1,2]}
1: mark 1-NaN {"data":{},"args_cause":1}
1: load 2-4 {"eventId":"0x1","status":200}
1: load 3-5 {"eventId":"0x2"}
1: post 6-NaN {"flowPhase":"start","eventId":5}
2: post 7-NaN {"flowPhase":"end","eventId":5,"n":1}
2: old 8-NaN {"eventId":5}
3: load NaN-3.5 {}`
	p := open(t, markerTrace)
	expect(t, "markers", markersOf(p), want)
	expect(t, "threads", threadsOf(p), "1/1 Process 1 (Tab)/Thread 1, 1/2 Process 1 (Tab)/Thread 2, 3/3 /Thread 3")
	schema := p.Meta.Schema(p.Strings.Get(p.Threads[0].Markers.Type[0]))
	expect(t, "schema", fmt.Sprint(schema.Fields, schema.TableLabel), "[{args_type type string []} {at at string []}]type: {marker.data.args_type}")

	text := export(t, p)
	for _, event := range []string{`"ph":"B","pid":1,"tid":1,"name":"call","cat":"c","args":{"data":{"type":"click","at":[1,2]}}}`, `"ph":"s"`, `"id":5,"args":{"n":1}}`} {
		if !strings.Contains(text, event) {
			t.Errorf("no %s in %s", event, text)
		}
	}
	again := open(t, text)
	expect(t, "markers, exported", strings.NewReplacer(`"1"`, `"0x1"`, `"2"`, `"0x2"`, `"thread 1:2"`, "5").Replace(markersOf(again)), want)
	for _, p := range []*profile.Profile{p, again} {
		expect(t, "counters", fmt.Sprint(p.Counters[0].Name, p.Counters[0].Samples, p.Counters[1].Name, p.Counters[1].Samples), "heap used{[1 2] [10 -3] []}heap{[2] [1] []}")
	}
}

func TestScreenshot(t *testing.T) {
	// The start of an image, an empty comment, and a frame header of 500 × 300.
	p := open(t, `[{"ph":"O","name":"Screenshot","ts":0,"args":{"snapshot":"/9j//gAC/8AAEQgBLAH0"}}]`)
	payload := profile.ParseObject(p.Payloads.Bytes(p.Threads[0].Markers.Payload[0]))
	expect(t, "screenshot", fmt.Sprint(payload.Text("type"), " ", p.Strings.Get(int32(payload.Float("url"))), " ", payload.Float("windowWidth"), payload.Float("windowHeight")),
		"CompositorScreenshot data:image/jpeg;base64,/9j//gAC/8AAEQgBLAH0 500 300")
}

const sampledTrace = `{"samples":[{"ts":"3000","tid":1,"pid":1,"sf":1,"weight":"2"},{"ts":0,"tid":1,"pid":1,"sf":"2"},{"ts":4000,"tid":1,"pid":1,"sf":2}],
"stackFrames":{"2":{"name":"b","parent":1},"1":{"name":"a","category":"JS"}},
"traceEvents":[{"ph":"X","name":"hello","ts":0,"dur":0,"pid":1,"tid":1}]}`

func TestStackFrames(t *testing.T) {
	p := open(t, sampledTrace)
	expect(t, "by count", threadsOf(p)+"\n"+profiletest.Folded(p), "1/1 /Thread 1\na 2\na;b 2\n")
	expect(t, "by time", profiletest.Folded(openWith(t, sampledTrace, input.Options{Weight: "time"})), "a 1\na;b 5\n")
}

const v8Trace = `[
{"ph":"P","name":"ProfileChunk","id":"0x1","pid":1,"tid":9,"ts":9000,"args":{"data":{"cpuProfile":{"nodes":[
 {"id":3,"parent":2,"callFrame":{"functionName":"g","codeType":"JS"}}],"samples":[3,2],"timeDeltas":[-1000,3000],"startTime":5000},"timeDeltas":[-1000,3000]}}},
{"ph":"P","name":"ProfileChunk","id":"0x1","pid":1,"tid":9,"ts":5000,"args":{"data":{"cpuProfile":{"nodes":[
 {"id":1,"callFrame":{"functionName":"(root)"}},{"id":2,"parent":1,"callFrame":{"functionName":"f","url":"a.js"}}],"samples":[2,2],"startTime":77000},"timeDeltas":[1000,3000]}}},
{"ph":"P","name":"ProfileChunk","id":"0x1","pid":1,"tid":9,"ts":9500,"args":{"data":{"endTime":7500}}},
{"ph":"P","name":"ProfileChunk","id":"0x1","pid":2,"tid":9,"ts":9500,"args":{}},
{"ph":"P","name":"Profile","id":"0x1","pid":1,"tid":1,"ts":1001,"args":{"data":{"startTime":1000}}},
{"ph":"I","name":"CpuProfile","pid":1,"tid":2,"ts":9000,"args":{"data":{"cpuProfile":{"startTime":0,"endTime":3000,"nodes":[
 {"id":1,"callFrame":{"functionName":"h"}}],"samples":[1,1],"timeDeltas":[1000,1000]}}}},
{"ph":"X","name":"RunTask","pid":1,"tid":1,"ts":0,"dur":8000}]`

func TestJavaScriptSamples(t *testing.T) {
	p := open(t, v8Trace)
	expect(t, "threads", threadsOf(p), "1/1 /Thread 1, 1/1-js /Thread 1 (JavaScript), 1/2 /Thread 2")
	expect(t, "tree", profiletest.Folded(p), "RunTask 8\nf 4.5\nf;g 1\nh 2\n")
	expect(t, "times", fmt.Sprint(p.Threads[1].Samples.Time, p.Notices), "[2 4 5 7] []")
	alone := openWith(t, v8Trace, input.Options{Weight: "samples", Keep: input.Keep{Threads: []string{"1-js"}}})
	expect(t, "counts", profiletest.Folded(alone), "f 3\nf;g 1\n")
}

func TestWriteSampled(t *testing.T) {
	for _, weightType := range []string{profile.WeightSamples, profile.WeightBytes, profile.WeightTime} {
		p := profiletest.FromStacks("a b", "a b", "", "a", "c")
		p.Threads[0].Samples.WeightType, p.Threads[0].Samples.Weight = weightType, []float64{1, 1, 1, 2500, 0.5}
		p.Threads = append(p.Threads, p.Threads[0])
		again := open(t, export(t, p))
		expect(t, weightType, threadsOf(again)+" "+again.Threads[0].Samples.WeightType+callsOf(again), "1/1 /main, 1/1.1 /main "+weightType)
		expect(t, weightType, profiletest.Folded(again), profiletest.Folded(p))
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range []string{uftraceDump, markerTrace, sampledTrace, v8Trace} {
		f.Add([]byte(text), false)
	}
	for _, c := range nestings {
		f.Add([]byte(traceOf(c.events)), true)
	}
	f.Fuzz(func(t *testing.T, data []byte, limited bool) {
		var options input.Options
		if traceevent.Format.Detect(data); limited {
			options.Keep.Range = &[2]float64{2, 4}
		}
		p, err := traceevent.Format.Read(input.FromBytes("x", data), options)
		if err != nil || p.Validate() != nil {
			return
		}
		if traceevent.Format.Write(io.Discard, p) == nil {
			export(t, p)
		}
	})
}
