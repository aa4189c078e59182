package processed

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

// container lays out a .jslb file by its specification. The root comes first.
func container(slabs ...any) []byte {
	file := binary.LittleEndian.AppendUint32([]byte("\xdc\xdfJSLB\x01\x00\x01\x00\x00\x00"), uint32(len(slabs)))
	file = append(file, make([]byte, 4+12*len(slabs))...)
	for i, content := range slabs {
		kind := map[string]uint32{"[]int8": 0, "[]uint8": 1, "[]int16": 2, "[]uint16": 3, "[]int32": 4, "[]uint32": 5,
			"[]float32": 6, "[]float64": 7, "[]int64": 8, "[]uint64": 9, "string": 10}[fmt.Sprintf("%T", content)]
		if text, ok := content.(string); ok {
			content = []byte(text)
		}
		file = append(file, make([]byte, -len(file)&7)...)
		start := len(file)
		file, _ = binary.Append(file, binary.LittleEndian, content)
		_, _ = binary.Encode(file[20+12*i:], binary.LittleEndian, []uint32{kind, uint32(start), uint32(len(file) - start)})
	}
	return file
}

func asSlabs(t testing.TB, p *profile.Profile) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := WriteSlabs(&out, p); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// scattered has a placeholder in every kind of place.
func scattered() []byte {
	return container(
		`{"meta":{"$s":1},"threads":{"$s":2},"libs":[{"debugName":"a"}],"other":{"list":{"$s":9},"plain":{"$s":1,"b":2}},
			"shared":{"stringArray":{"$s":3},"stackTable":{"frame":{"$s":4},"prefixOffset":{"$s":5}},"frameTable":{"$s":6},"funcTable":{"name":{"$s":7}}}}`,
		`{"preprocessedProfileVersion":70}`,
		`[{"name":"T","samples":{"time":{"$s":8},"stack":{"$s":5},"weight":{"$s":9}},
			"markers":{"name":[0,0,0],"startTime":{"$s":10},"phase":[0,0,0],"data":[{"type":"A","v":{"$s":11}},{ "$s": 12 },{"v":"$"}]}}]`,
		`["f"]`, []int32{0, 0}, []uint16{0, 1}, `{"func":{"$s":13},"address":{"$s":14},"lib":[0]}`, `[0]`, []float64{1.5, 2}, []int64{-3, 1 << 40},
		[]float32{0.5, 1, 2}, []int8{-1, 2}, `{"type":"B","cause":{"stack":1}}`, []uint8{0}, []int32{-2},
	)
}

func TestPlaceholders(t *testing.T) {
	p, err := readWith(ReadSlabs, scattered(), input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	const want = `T 1.5 -3 [f lib=a address=4294967294]
T 2 1.099511627776e+12 [f lib=a address=4294967294; f lib=a address=4294967294]
f instant 0.5 - Other {"type":"A","v":[-1,2]}
f instant 1 - Other {"cause":{"stack":"f;f"},"type":"B"}
f instant 2 - Other {"v":"$"}
{"other":{"list":[-3,1099511627776],"plain":{"$s":1,"b":2}}}`
	if got := meaning(t, p); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestSlabsRoundTrip(t *testing.T) {
	for _, address := range []string{"16", "3000000000", "5000000000"} {
		p := mustRead(t, strings.Replace(current, "-1,16", "-1,"+address, 1))
		file := asSlabs(t, p)
		back, err := readWith(ReadSlabs, file, input.Options{})
		if err != nil || !DetectSlabs(file) {
			t.Fatal(err)
		}
		if got, want := profiletest.At(t, asJSON(t, back), ""), profiletest.At(t, asJSON(t, p), ""); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestWrittenSlabs(t *testing.T) {
	file := asSlabs(t, mustRead(t, current))
	slabs, root, err := openSlabs(input.FromBytes("p", file))
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range slabs.table {
		if s.start%slabCellSizes[s.kind] != 0 {
			t.Errorf("%+v is not aligned", s)
		}
	}
	skeleton := file[root.start:][:root.size]
	if got := profiletest.At(t, skeleton, "threads.0.samples.time"); !strings.HasPrefix(got, `{"$s":`) {
		t.Errorf("the times are %s", got)
	}
	if got := profiletest.At(t, skeleton, "threads.0.samples.stack"); got != "[1,null,0]" {
		t.Errorf("the stacks are %s, but no typed array holds null", got)
	}
}

func TestBrokenSlabs(t *testing.T) {
	patched := func(at int, value byte) []byte {
		file := scattered()
		file[at] = value
		return file
	}
	doubling := []any{`{"a":{"$s":1}}`}
	for i := range 30 {
		doubling = append(doubling, fmt.Sprintf(`[{"$s":%d},{"$s":%[1]d}]`, i+2))
	}
	for _, c := range []struct {
		file []byte
		code fault.Code
		want string
	}{
		{patched(8, 2), fault.Unsupported, "version 2"},
		{patched(15, 0xff), fault.Truncated, "table of slabs"},
		{patched(16, 4), fault.Malformed, "root"},
		{patched(20, 11), fault.Malformed, "type 11"},
		{patched(31, 0x7f), fault.Truncated, "a slab"},
		{container(`{"threads":{"$s":1}}`), fault.Malformed, "names slab 1"},
		{container(`{"threads":{"$s":1}}`, []uint8{1}), fault.Malformed, "typed array"},
		{container(`{"threads":[{"markers":{"data":{"$s":1}}}]}`, `[{"a":1},{"a":}]`), fault.Malformed, "at byte 110"},
		{container(`{"$s":0}`), fault.Limit, "levels"},
		{container(append(doubling, `1`)...), fault.Limit, "size"},
	} {
		_, err := readWith(ReadSlabs, c.file, input.Options{})
		checkError(t, err, c.code, c.want)
	}
	whole := scattered()
	for end := range whole {
		_, err := readWith(ReadSlabs, whole[:end], input.Options{})
		checkError(t, err, fault.Truncated, "cut off")
	}
}

func FuzzReadSlabs(f *testing.F) {
	p, _ := readWith(Read, []byte(current), input.Options{})
	f.Add(asSlabs(f, p))
	f.Add(scattered())
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := readWith(ReadSlabs, data, input.Options{}); err == nil {
			mustRead(t, string(asJSON(t, p)))
		}
	})
}
