package marker

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

func TestSearch(t *testing.T) {
	p := withMarkers(
		`DOMEvent 1 {"type":"Event","eventType":"keydown","unlisted":"needle"}`,
		`DOMEvent 2 { "eventType" : "Caf\u00e9 \"a\/b\"", "type" : "Event", "flow" : $(abc123) }`,
		`Load 7: http://x 3 {"type":"Bare","args":{"deep":["needle",42]}}`, "ns::Paint 4",
		`shot 5 {"type":"CompositorScreenshot","url":"needle"}`)
	p.Threads[0].Markers.Category[3] = p.Meta.Category("Graphics", "green")
	profiletest.AddSchemas(p, `{"name":"Event","fields":[{"key":"eventType"},{"key":"flow","format":"flow-id"}]}`)
	x := NewIndex(p)
	for search, want := range map[string]string{
		"": "12345", " , ": "12345", "domevent": "12", "KEY": "1", "graph": "4", "bare": "3", "keydown, paint": "14",
		"CAFÉ": "2", `"a/b"`: "2", "/": "23", "c12": "2", "flow:abc": "2", "needle": "3", "42": "3", "args:42": "3",
		"eventType": "", "deep": "", "flow": "", "name:key": "", "EVENTTYPE:key": "1", "cat:other": "1235", "type:event": "12",
		"http://x": "3", "ns::paint": "4", "-name:dom": "345", "dom,-eventType:key": "2", "-dom": "",
	} {
		got := ""
		for _, row := range list(t, x, Query{Search: search}).Rows {
			got += fmt.Sprint(row.Start)
		}
		expect(t, search, got, want)
	}
}

// TestSearchAgreesWithAPlainOne runs over enough bytes to cross every block and chunk.
func TestSearchAgreesWithAPlainOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(longest int) string {
		letters, text := []rune(`abAB1:"\ é`), ""
		for range 1 + random.IntN(longest) {
			text += string(letters[random.IntN(len(letters))])
		}
		return text
	}
	p := withMarkers()
	profiletest.AddSchemas(p, `{"name":"T","fields":[{"key":"ab"},{"key":"b1","format":"unique-string"}]}`)
	var values []string
	for range 5000 {
		inline, indexed := word(40), word(6)
		profiletest.AddMarkers(p, p.Threads[0], fmt.Sprintf(`m 1 {"type":"T","ab":%q,"ba":%q,"b1":$(%s)}`, inline, word(9), indexed))
		values = append(values, strings.ToLower(inline+"|"+indexed))
	}
	x := NewIndex(p)
	for range 150 {
		search, want := strings.TrimSpace(word(6)), 0
		for _, value := range values {
			want += int(profile.Flag(strings.Contains(value, strings.ToLower(search))))
		}
		if key, value, _ := strings.Cut(strings.ToLower(search), ":"); value == "" || (key != "ab" && key != "b1") {
			expect(t, search, list(t, x, Query{Search: search, Summary: new(Page)}).Count, want)
		}
	}
}

func TestAreasAndRanges(t *testing.T) {
	p := withMarkers(`gc 1..3 {"type":"GC"}`, "bare 3", `odd 4..6 {"type":"Odd"}`)
	profiletest.AddSchemas(p, `{"name":"GC","display":["timeline-memory"]}`)
	x := NewIndex(p)
	for area, want := range map[string]string{"": "gc 1..3, bare 3, odd 4..6", "timeline-memory": "gc 1..3", tableArea: "bare 3, odd 4..6", "timeline-ipc": ""} {
		expect(t, area, sketch(list(t, x, Query{Area: area}).Rows), want)
	}
	for span, want := range map[Span]string{{3, 4}: "bare 3", {2, 3}: "gc 1..3", {5, 5.5}: "odd 4..6", {6, 9}: ""} {
		result, _ := x.List(Scope{Threads: []int32{0}, Range: &span}, Query{})
		expect(t, fmt.Sprint(span), sketch(result.Rows), want)
	}
}

func TestMarkersOutsideTheRecordingNeedARange(t *testing.T) {
	p := withMarkers("before 0..1", "touching 0..2", "last 8", "after 9")
	p.Meta.Extra = profile.ParseObject([]byte(`{"profilingStartTime":2,"profilingEndTime":8}`))
	x := NewIndex(p)
	result := list(t, x, Query{})
	expect(t, "by default", fmt.Sprint(sketch(result.Rows), "; ", result.Outside), "touching 0..2, last 8; 2")
	result, _ = x.List(Scope{Threads: []int32{0}, Range: &Span{0, 10}}, Query{})
	expect(t, "with a range", fmt.Sprint(result.Count, result.Outside), "4 0")
}

func TestBadQueries(t *testing.T) {
	x := NewIndex(withMarkers("a 1..", "a ..2"))
	for _, c := range []struct {
		q    Query
		code fault.Code
	}{
		{Query{Area: "marker-tabel"}, fault.Usage}, {Query{Rows: &RowsRequest{Sort: "size"}}, fault.Usage},
		{Query{Search: strings.Repeat("a,", maxTerms)}, fault.Limit},
		{Query{Marker: &ID{0, 0}}, fault.NotFound}, {Query{Marker: &ID{0, 2}}, fault.NotFound}, {Query{Marker: &ID{-1, 1}}, fault.NotFound},
	} {
		if _, err := x.List(everyThread(x.p), c.q); err == nil || fault.From(err, fault.Internal).Code != c.code {
			t.Errorf("%+v: got %v, want code %s", c.q, err, c.code)
		}
	}
	expect(t, "one marker", list(t, x, Query{Marker: &ID{0, 1}, Search: "other"}).Marker.Duration, 1)
}

func TestSummary(t *testing.T) {
	x := NewIndex(withMarkers("a 1", "a 1..2", "b 1..9", "a 2..5", "c 1", "d 1", "d 2"))
	expect(t, "all", fmt.Sprint(*list(t, x, Query{}).Summary), "{4 [{b 0 1 1 8 8 8} {a 0 3 2 4 1 3} {d 0 2 0 0 0 0} {c 0 1 0 0 0 0}]}")
	expect(t, "a page", fmt.Sprint(*list(t, x, Query{Summary: &Page{3, 5}}).Summary), "{4 [{c 0 1 0 0 0 0}]}")
}

func randomMarkers(random *rand.Rand, count int) *profile.Profile {
	p := withMarkers()
	p.Threads = append(p.Threads, profile.NewThread("other", "1", "2"))
	for range count {
		start := random.IntN(1000)
		text := fmt.Sprintf("%c %d", 'a'+random.IntN(3), start)
		if random.IntN(4) > 0 {
			text += fmt.Sprintf("..%d", start+random.IntN(1+random.IntN(200)))
		}
		profiletest.AddMarkers(p, p.Threads[random.IntN(2)], text)
	}
	return p
}

func TestPagesAreWindowsOfTheSortedList(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	p := randomMarkers(random, 3000)
	for _, sort := range []string{"start", "duration"} {
		for _, reverse := range []bool{false, true} {
			x, want := NewIndex(p), rowsOf(t, p)
			slices.SortFunc(want, func(a, b Row) int {
				order := cmp.Compare(a.Start, b.Start)
				if sort == "duration" {
					order = cmp.Compare(b.Duration, a.Duration)
				}
				return cmp.Or(order, int(a.Thread-b.Thread), int(a.Index-b.Index))
			})
			if reverse {
				slices.Reverse(want)
			}
			for range 40 {
				first, count := random.IntN(3100), 1+random.IntN(200)
				got := list(t, x, Query{Rows: &RowsRequest{Page{first, count}, sort, reverse, true}}).Rows
				if !slices.EqualFunc(got, want[min(first, 3000):min(first+count, 3000)], func(a, b Row) bool { return a.ID == b.ID }) {
					t.Fatalf("by %s, reverse %t: wrong rows from %d", sort, reverse, first)
				}
			}
		}
	}
}

func TestChart(t *testing.T) {
	p := withMarkers(`a 1..2 {"type":"T"}`, `a 1..5 {"type":"T"}`, `a 3 {"type":"T"}`, `a 6..7 {"type":"T"}`, "b 8", "b 8.001", `gc 1..2 {"type":"GC"}`)
	profiletest.AddSchemas(p, `{"name":"T","display":["marker-chart"],"chartLabel":"{marker.duration}"}`, `{"name":"GC"}`)
	x := NewIndex(p)
	expect(t, "whole", fmt.Sprint(*list(t, x, Query{Chart: new(ChartRequest)}).Chart), "{0 9 4 [{a 0 0 0 3} {b 0 0 3 1}] "+
		"[{{0 2} 3 3 0 0 1 true } {{0 1} 1 5 1 0 1 false 4 ms} {{0 3} 6 7 1 0 1 false 1 ms} {{0 0} 1 2 2 0 1 false 1 ms} {{0 4} 8 8.001 3 0 2 true }]}")
	expect(t, "a part", fmt.Sprint(*list(t, x, Query{Chart: &ChartRequest{Start: 3, End: 4, FirstDepth: 1, Depths: 2}}).Chart),
		"{0 9 4 [{a 0 0 0 3}] [{{0 1} 1 5 1 0 1 false 4 ms}]}")
}

func TestAChartCountsEachMarkerOnce(t *testing.T) {
	const count = 20000
	x := NewIndex(randomMarkers(rand.New(rand.NewPCG(5, 6)), count))
	for _, request := range []ChartRequest{{Width: 10, Depths: 1000}, {Width: 1e6, Depths: 1000}} {
		chart, total := list(t, x, Query{Chart: &request}).Chart, 0
		for _, box := range chart.Boxes {
			total += int(box.Count)
		}
		if total != count || len(chart.Boxes) > maxBoxes || chart.Depths != 6*(maxTracks+1) {
			t.Errorf("%d boxes in %d rows stand for %d markers", len(chart.Boxes), chart.Depths, total)
		}
	}
}
