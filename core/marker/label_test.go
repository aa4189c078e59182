package marker

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

func labelled(template, payload string) *profile.Profile {
	p := withMarkers("m 1..3.5 " + payload)
	profiletest.AddSchemas(p, `{"name":"T","display":["marker-chart"],"tableLabel":`+string(jsonwrite.AppendString(nil, template))+
		`,"fields":[{"key":"size","format":"bytes"},{"key":"text","format":"unique-string"},{"key":"blank","format":"unique-string"},{"key":"secret","hidden":true}]}`)
	return p
}

const payloadOfT = `{"type":"T","size":1500,"text":$(hi),"blank":$(),"zero":0,"no":false,"null":null,"CPU Time":2,"secret":"s"}`

func TestLabels(t *testing.T) {
	for template, want := range map[string]string{
		"{marker.name} in {marker.category}":                     "m in Other",
		"{marker.start} to {marker.end} is { marker.duration }":  "1 ms to 3.5 ms is 2.5 ms",
		"{marker.name} - {marker.data.size} {marker.data.text}":  "1.5 kB hi",
		"{marker.data.CPU Time}/{marker.data.zero}":              "2/0",
		"[{marker.data.null}{marker.data.none}{name}{marker.x}]": "[]",
		"{} {open": "{} {open",
		"{marker.data.size ? 'a: ?' : 'b'}{marker.data.text?'c':'d'}":                                  "a: ?c",
		"{marker.data.zero ? 'y' : 'n'}{marker.data.no ? 'y' : 'n'}{marker.data.blank ? 'y' : 'n'}":    "nnn",
		"{marker.data.null ? 'y' : 'n'}{marker.data.none ? 'y' : 'n'}{marker.data.size ? 'y' : 'n' x}": "nn",
	} {
		expect(t, template, rowsOf(t, labelled(template, payloadOfT))[0].Label, want)
	}
}

func TestFields(t *testing.T) {
	row := rowsOf(t, labelled("", payloadOfT))[0]
	expect(t, "with a schema", fmt.Sprint(row.TooltipLabel, row.Fields), "m[{size size 1.5 kB} {text text hi} {blank blank }]")
	row = rowsOf(t, labelled("", `{"type":"U","a":"x\ny","b":{"c":1},"d":null,"cause":{"stack":null}}`))[0]
	expect(t, "without", fmt.Sprint(row.Fields), "[{a a x\ny} {b b {\"c\":1}}]")

	p := withMarkers(`io 1 {"type":"FileIO","source":"Poison","operation":"read","filename":"f"}`, `io 2 {"type":"FileIO","operation":"stat","filename":""}`)
	profiletest.AddSchemas(p, `{"name":"FileIO"}`)
	rows := rowsOf(t, p)
	expect(t, "FileIO", rows[0].Label+"|"+rows[1].Label, "(Poison) read — f|stat")
}

func TestFormats(t *testing.T) {
	for _, c := range [][3]string{
		{`"string"`, `"a\"b"`, `a"b`}, {`"string"`, "true", "true"}, {`"url"`, `"u"`, "u"}, {`"file-path"`, `"f"`, "f"},
		{`"sanitized-string"`, `"s"`, "s"}, {`"flow-id"`, "$(ab)", "ab"}, {`"terminating-flow-id"`, "$(cd)", "cd"},
		{`"unique-string"`, "9999", ""}, {`"unique-string"`, `"in place"`, "in place"},
		{`"duration"`, "0.00025", "250 ns"}, {`"duration"`, "0.25", "250 µs"}, {`"duration"`, "999.99999", "1 s"},
		{`"duration"`, "-2", "-2 ms"}, {`"duration"`, `"soon"`, "soon"}, {`"time"`, "1500", "1.502 s"},
		{`"seconds"`, "1500", "1.5 s"}, {`"milliseconds"`, "1500", "1500 ms"}, {`"microseconds"`, "1.23456", "1.235 µs"},
		{`"nanoseconds"`, "7", "7 ns"}, {`"bytes"`, "999", "999 B"}, {`"bytes"`, "2.5e9", "2.5 GB"},
		{`"percentage"`, "0.125", "12.5%"}, {`"decimal"`, "0.0012345", "0.00123"},
		{`"integer"`, "18446744073709551615", "18446744073709551615"}, {`"integer"`, "2.6", "3"}, {`"integer"`, "false", "false"},
		{`"hexadecimal"`, "18446744073709551615", "0xffffffffffffffff"}, {`"hexadecimal"`, "-16", "-0x10"},
		{`"pid"`, `"1"`, "app (1)"}, {`"pid"`, "7", "7"}, {`"tid"`, "1", "main (1)"}, {`"list"`, `["a",2]`, "a, 2"}, {`"list"`, "3", "3"},
		{`{"type":"table","columns":[{"label":"N"},{"type":"bytes","label":"S"}]}`, `[["a",2000],["b",null,1]]`, "(N, S), (a, 2 kB), (b, , 1)"},
		{`{"type":"table","columns":[{}]}`, "[1]", "[1]"}, {`"from-the-future"`, "1.50", "1.50"},
	} {
		p := withMarkers(`m -2 {"type":"T","v":` + c[1] + "}")
		p.Threads[0].ProcessName = "app"
		profiletest.AddSchemas(p, `{"name":"T","fields":[{"key":"v","format":`+c[0]+"}]}")
		expect(t, c[0]+" of "+c[1], rowsOf(t, p)[0].Fields[0].Value, c[2])
	}
}

func TestCheck(t *testing.T) {
	p := withMarkers(`a 1 {"type":"T","Count":1}`, `a 2 {"type":"T","rare":1}`, `b 3 {"type":"Bare"}`, "c 4", `d 5 {"x":1}`, ipc(6, 2, "sending", "endpoint", 1))
	profiletest.AddSchemas(p, `{"name":"Unused","tableLabel":"{marker.data.x}"}`,
		`{"name":"T","tableLabel":"{marker.data.count} {marker.data.rare} {marker.data.opt ? ',' : ''}{marker.data.opt}",
		"chartLabel":"{marker.data.count} {mark.name}"}`)
	var got []string
	for _, problem := range NewIndex(p).Check() {
		got = append(got, fmt.Sprint(problem.Kind, " ", problem.Markers, " ", problem.Message))
	}
	expect(t, "problems", strings.Join(got, "\n"), `no-schema 1 Payload type "Bare" has no schema.
missing-field 2 Schema "T" uses the field "count", which none of its markers has (in tableLabel, chartLabel).
bad-label 2 Schema "T" uses {mark.name}, which is no part of a marker (in chartLabel).`)
}

// FuzzList holds that no label, payload or search panics or loses the marker.
func FuzzList(f *testing.F) {
	f.Add("{marker.data.size ? 'a' : 'b'} {marker.data.text}", `"size":1,"text":"x\u00e9"`, "size:1,-text:b")
	f.Add("{{}", `"size":[[1,{"a":null}]], "text" : -1e999`, "É")
	f.Fuzz(func(t *testing.T, template, members, search string) {
		for _, payloadType := range []string{"T", "U", "IPC", "Network"} {
			payload := `{"type":"` + payloadType + `",` + members + "}"
			s := jsonscan.FromBytes([]byte(payload))
			if s.Members(); s.End() != nil || strings.Contains(payload, "$(") {
				return
			}
			x := NewIndex(labelled(template, payload))
			all := list(t, x, Query{Rows: allRows(), Chart: new(ChartRequest)})
			if some, err := x.List(everyThread(x.p), Query{Search: search}); all.Count != 1 || (err == nil && some.Count > 1) {
				t.Errorf("one marker became %d", all.Count)
			}
			x.Check()
		}
	})
}
