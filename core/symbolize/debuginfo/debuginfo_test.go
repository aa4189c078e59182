package debuginfo

import (
	"bytes"
	"fmt"
	"io"
	"reflect"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/symbolize/debuginfo/dwarftest"
)

const start = 0x1000

func open(sections map[string][]byte, compressed bool) *Data {
	return New(func(name string) Section {
		content := bytes.NewReader(sections[name])
		if compressed {
			return Section{Size: uint64(content.Size()), Inflate: func() (io.Reader, error) { return content, nil }}
		}
		return Section{Size: uint64(content.Size()), At: content}
	}, false, start)
}

func TestUnitsAcrossManyPages(t *testing.T) {
	const units = 4000
	sections := dwarftest.Sections(start, units, 1001)
	if len(sections["info"]) < (keptFresh+4)*pageSize {
		t.Fatal("no page would be recycled")
	}
	addresses, want := []uint64{start - 1}, []Location{{}}
	for i := range units {
		low := start + uint64(i)*dwarftest.UnitSize
		outer, inner := fmt.Sprint("outer", i), fmt.Sprint("inner", i)
		addresses = append(addresses, low+7, low+8, low+0x10)
		want = append(want,
			Location{[]Frame{{outer, "/src/main.c", 10}}, low, dwarftest.UnitSize},
			Location{[]Frame{{inner, "/src/inner.h", 3}, {outer, "/src/main.c", 11}}, low, dwarftest.UnitSize},
			Location{[]Frame{{outer, "/src/main.c", 12}}, low, dwarftest.UnitSize})
	}
	addresses, want = append(addresses, start+units*dwarftest.UnitSize), append(want, Location{})
	for _, compressed := range []bool{false, true} {
		data := open(sections, compressed)
		for range 2 { // the second time reads recycled pages again
			if got, err := data.Resolve(addresses); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("compressed %v: wrong locations (%v)", compressed, err)
			}
		}
	}
}

func TestOnlyNeededUnitsAreDecoded(t *testing.T) {
	sections := dwarftest.Sections(start, 2, 0)
	sections["line"][4] = 99 // the version of the first unit's line table
	got, err := open(sections, false).Resolve([]uint64{start + dwarftest.UnitSize})
	if err != nil || got[0].Frames[0].Function != "outer1" {
		t.Errorf("the second unit gives %v, %v", got, err)
	}
	if _, err = open(sections, false).Resolve([]uint64{start}); err == nil || fault.From(err, "").Code != fault.Malformed {
		t.Errorf("the damaged unit gives %v", err)
	}
}

func TestDiscardedCodeIsPassedOver(t *testing.T) {
	// Only the unit that begins at start is real: the one before it reaches into it.
	sections := dwarftest.Sections(start-0x10, 1, 0)
	if got, err := open(sections, false).Resolve([]uint64{start + 1}); err != nil || got[0].Frames != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzResolve(f *testing.F) {
	s := dwarftest.Sections(start, 2, 0)
	f.Add(s["info"], s["abbrev"], s["line"], s["str"])
	f.Fuzz(func(t *testing.T, info, abbrev, line, other []byte) {
		sections := map[string][]byte{"info": info, "abbrev": abbrev, "line": line}
		for _, name := range []string{"str", "line_str", "str_offsets", "addr", "ranges", "rnglists"} {
			sections[name] = other
		}
		addresses := []uint64{start, start + 9, start + 0x29}
		if got, err := open(sections, false).Resolve(addresses); err == nil && len(got) != len(addresses) {
			t.Errorf("%d locations for %d addresses", len(got), len(addresses))
		}
	})
}
