package marker

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

// withMarkers returns a thread that was sampled from 0 to 10 ms.
func withMarkers(markers ...string) *profile.Profile {
	p := profiletest.FromStacks(slices.Repeat([]string{"main work"}, 10)...)
	profiletest.AddMarkers(p, p.Threads[0], markers...)
	return p
}

func everyThread(p *profile.Profile) (scope Scope) {
	for i := range p.Threads {
		scope.Threads = append(scope.Threads, int32(i))
	}
	return scope
}

func list(t testing.TB, x *Index, q Query) *Result {
	t.Helper()
	result, err := x.List(everyThread(x.p), q)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func allRows() *RowsRequest { return &RowsRequest{Page: Page{Count: -1}} }

func rowsOf(t testing.TB, p *profile.Profile) []Row {
	t.Helper()
	return list(t, NewIndex(p), Query{Rows: allRows()}).Rows
}

// sketch writes rows as AddMarkers reads them, with "?" after an incomplete one.
func sketch(rows []Row) string {
	var texts []string
	for _, r := range rows {
		text := fmt.Sprintf("%s %g", r.Name, r.Start)
		if !r.Instant {
			text += fmt.Sprintf("..%g", r.End)
		}
		if r.Incomplete {
			text += "?"
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, ", ")
}

func expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func TestPairing(t *testing.T) {
	const request = ` {"type":"Network","id":`
	const picture = ` {"type":"CompositorScreenshot","windowID":`
	for want, markers := range map[string][]string{
		"a 1, b 2..3":       {"a 1", "b 2..3"},
		"a 1..4, a 2..3":    {"a 1..", "a 2..", "a ..3", "a ..4"},
		"a 1..3, b 2..4":    {"a 1..", "b 2..", "a ..3", "b ..4"},
		"a 0..3?, a 4..10?": {"a ..3", "a 4.."},
		"late 12..12?":      {"late 12.."},
		"a 1..10?, a 2..3":  {"a 1..", "a 2..", "a ..3"},
		"x 1..6, y 2..5":    {"x 1..2" + request + `1,"status":"STATUS_START"}`, "y 2..3" + request + `2,"status":"STATUS_START"}`, "y 3..5" + request + `2,"status":"STATUS_REDIRECT"}`, "x 2..6" + request + `1,"status":"STATUS_STOP"}`},
		"x 0..6?, y 2..10?": {"y 2..3" + request + `2,"status":"STATUS_START"}`, "x 2..6" + request + `1,"status":"STATUS_CANCEL"}`},
		"s 1..3, s 2..10, s 3..4, CompositorScreenshotWindowDestroyed 4": {"s 1" + picture + "1}", "s 2" + picture + "2}", "s 3" + picture + "1}", "CompositorScreenshotWindowDestroyed 4" + picture + "1}"},
	} {
		expect(t, strings.Join(markers, ", "), sketch(rowsOf(t, withMarkers(markers...))), want)
	}
}

func TestAPairHasTheFieldsOfBothEndsAndTheCauseOfItsStart(t *testing.T) {
	p := withMarkers(`a 1.. {"type":"T","first":$(one),"both":1}`, `a ..2 {"type":"T","both":2}`, `Awake 3.. {"type":"T","both":3}`, "Awake ..4")
	profiletest.AddSchemas(p, `{"name":"T","tableLabel":"{marker.data.first} {marker.data.both}","fields":[{"key":"first","format":"unique-string"},{"key":"both"}]}`)
	p.Threads[0].Markers.Cause[0], p.Threads[0].Markers.Cause[1] = 1, 0
	rows := rowsOf(t, p)
	expect(t, "label", rows[0].Label, "one 2")
	expect(t, "stack", fmt.Sprint(rows[0].Stack), "[main work]")
	expect(t, "label with no payload at the end", rows[1].Label, "3")
	expect(t, "found by its start", sketch(list(t, NewIndex(p), Query{Search: "ONE"}).Rows), "a 1..2")
}

func TestSchemasAreFoundByTypeAlone(t *testing.T) {
	p := withMarkers("Awake ..1", `UserTiming 2 {"type":"Text","name":"n"}`, `IPC 3 {"type":"tracing","category":"IPC"}`, `Text 4 {"name":"n"}`)
	for _, name := range []string{"Awake", "UserTiming", "Text", "IPC", "tracing"} {
		profiletest.AddSchemas(p, `{"name":"`+name+`","tableLabel":"by `+name+`"}`)
	}
	var labels []string
	for _, row := range rowsOf(t, p) {
		labels = append(labels, row.Label)
	}
	expect(t, "labels", strings.Join(labels, "|"), "|by Text|by tracing|")
}

func ipc(time, otherPID int, direction, phase string, number int) string {
	return fmt.Sprintf(`IPC %d {"type":"IPC","otherPid":"%d","messageType":"Ping","messageSeqno":%d,"direction":%q,"phase":%q,"sync":%t}`,
		time, otherPID, number, direction, phase, number == 2)
}

func withMessages() *profile.Profile {
	p := withMarkers(ipc(1, 2, "sending", "endpoint", 1), ipc(6, 2, "sending", "endpoint", 2))
	io, child := profile.NewThread("io", "1", "11"), profile.NewThread("child", "2", "2")
	profiletest.AddMarkers(p, io, ipc(2, 2, "sending", "transferStart", 1), ipc(3, 2, "sending", "transferEnd", 1),
		ipc(7, 2, "sending", "transferStart", 2), ipc(8, 2, "sending", "transferEnd", 2))
	profiletest.AddMarkers(p, child, ipc(4, 1, "receiving", "transferEnd", 1), ipc(5, 1, "receiving", "endpoint", 1),
		ipc(9, 3, "receiving", "endpoint", 1), `IPC 10 {"type":"IPC"}`)
	p.Threads = append(p.Threads, io, child)
	return p
}

func TestMessagesAreJoinedAcrossThreads(t *testing.T) {
	rows := rowsOf(t, withMessages())
	expect(t, "rows", sketch(rows), "IPCOut 1..5, IPCIn 1..5, SyncIPCOut 6..6?, SyncIPCOut 7..7?, IPCIn 9..9?, IPC 10")
	expect(t, "sender", rows[0].Label, "Ping — sent to child (2)")
	expect(t, "receiver", rows[1].Label, "Ping — received from main (1)")
	expect(t, "unknown sender", rows[4].Label, "Ping — received from 3")
	// Each search starts from an index that has joined nothing yet.
	for search, want := range map[string]string{
		"syncipc": "SyncIPCOut 6..6?, SyncIPCOut 7..7?", "recvThreadName:child": "IPCOut 1..5, IPCIn 1..5, IPCIn 9..9?",
		"otherPid:3": "IPCIn 9..9?", "-name:out,-name:in": "IPC 10", "endpoint": "",
	} {
		expect(t, search, sketch(list(t, NewIndex(withMessages()), Query{Search: search}).Rows), want)
	}
}

func TestJankComesFromEventDelays(t *testing.T) {
	p := withMarkers("Jank 0..1")
	samples := &p.Threads[0].Samples
	for i := range samples.Time {
		samples.Time[i] *= 30
	}
	samples.EventDelay = []float64{0, 30, 60, 0, 30, 49, 0, 30, 60, 90}
	result := list(t, NewIndex(p), Query{})
	expect(t, "rows", sketch(result.Rows), "Jank 0..1, Jank 0..60, Jank 180..270")
	expect(t, "names", fmt.Sprint(result.Summary.Rows), "[{Jank 0 3 3 151 1 90}]")
}

func TestRangesAndRawRows(t *testing.T) {
	x := NewIndex(withMarkers("a 1..", "b 2..3", "a 4", "a ..5", "a 7..8"))
	spans, found, err := x.Ranges([]int32{0}, "a")
	expect(t, "spans", fmt.Sprint(spans, found, err), "[[{1 5} {7 8}]] true <nil>")
	spans, found, err = x.Ranges([]int32{0}, "c")
	expect(t, "no match", fmt.Sprint(spans, found, err), "[[]] false <nil>")
	expect(t, "raw rows", fmt.Sprint(x.RawRows(0, 3, 4)), "[0 3]")
	expect(t, "names", fmt.Sprint(slices.Collect(x.Names())), "[a b]")
}
