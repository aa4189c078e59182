package format

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/formattest"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// Writes to memory cannot fail, and a wrong archive would fail its test.

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

func zstdPacked(data []byte) []byte {
	w, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	return w.EncodeAll(data, nil)
}

func tarred(files sample) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_ = w.WriteHeader(&tar.Header{Name: "./" + name, Size: int64(len(files[name]))})
		_, _ = w.Write(files[name])
	}
	_ = w.Close()
	return out.Bytes()
}

func zipped(files sample) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		member, _ := w.Create(name)
		_, _ = member.Write(files[name])
	}
	_ = w.Close()
	return out.Bytes()
}

var layers = map[string]func([]byte) []byte{
	"gzip": gzipped, "zstd": zstdPacked,
	"tar": func(data []byte) []byte { return tarred(sample{"a/b": data}) },
	"zip": func(data []byte) []byte { return zipped(sample{"a/b": data}) },
}

// manyStacks returns folded stacks that compress badly, and weigh one each.
func manyStacks(lines int) []byte {
	var text []byte
	random := rand.New(rand.NewPCG(1, 2))
	for range lines {
		text = fmt.Appendf(text, "main;f%x 1\n", random.Uint64())
	}
	return text
}

func openBytes(data []byte) (*profile.Profile, error) {
	p, _, err := Open([]input.File{input.FromBytes("x", data)}, input.Options{})
	return p, err
}

func TestContainersAtAnyLayer(t *testing.T) {
	const lines = 10_000 // more than a head
	text := manyStacks(lines)
	for inner, wrapInner := range layers {
		for outer, wrapOuter := range layers {
			if p, err := openBytes(wrapOuter(wrapInner(text))); err != nil || p.Threads[0].Samples.Len() != lines {
				t.Errorf("%s in %s: %v", inner, outer, err)
			}
		}
	}
}

func TestJoinedAndPaddedGzip(t *testing.T) {
	p := mustOpen(t, input.Options{}, input.FromBytes("x", slices.Concat(gzipped([]byte("a;b 1\na;")), gzipped([]byte("c 2\n")), make([]byte, 100))))
	formattest.WantStacks(t, p, profile.WeightSamples, "a;b 1", "a;c 2")
}

// Folded stacks have no end mark, so only the container can tell.
func TestDamagedContainersAreNeverTakenForWhole(t *testing.T) {
	for _, lines := range []int{200, 20_000} {
		for name, wrap := range layers {
			data := wrap(manyStacks(lines))
			_, err := openBytes(data[:len(data)*2/3])
			formattest.WantFault(t, err, fault.Truncated, "cut off")
			if data[len(data)/2] ^= 1; name != "tar" { // which has no checksum of its data
				_, err = openBytes(data)
				formattest.WantFault(t, err, fault.Malformed, "damaged")
			}
		}
	}
}

func TestLimits(t *testing.T) {
	data := []byte("a;b 1\n")
	for range 8 {
		data = gzipped(data)
	}
	formattest.WantStacks(t, mustOpen(t, input.Options{}, input.FromBytes("x", data)), profile.WeightSamples, "a;b 1")
	_, err := openBytes(gzipped(data))
	formattest.WantFault(t, err, fault.Limit, "nested more than 8")

	// A few hundred bytes that hold 1 GB of remarks.
	remarks := zstdPacked([]byte("#" + strings.Repeat(" ", 1<<20) + "x\n"))
	_, err = openBytes(zstdPacked(append(zstdPacked([]byte("a;b 1\n")), bytes.Repeat(remarks, 1000)...)))
	formattest.WantFault(t, err, fault.Limit, "unpacks to more than")

	var claim bytes.Buffer
	w := zip.NewWriter(&claim)
	_, _ = w.CreateRaw(&zip.FileHeader{Name: "a", Method: zip.Deflate, UncompressedSize64: 1 << 40})
	_ = w.Close()
	_, err = openBytes(claim.Bytes())
	formattest.WantFault(t, err, fault.Limit, "unpacks to more than")
}

type countingReader struct {
	io.ReaderAt
	count int
}

func (r *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.ReaderAt.ReadAt(p, offset)
	r.count += n
	return n, err
}

func TestFilesAreReadOnce(t *testing.T) {
	text := manyStacks(150_000)
	for name, data := range map[string][]byte{
		"plain": text, "gzip": gzipped(text), "zstd": zstdPacked(text), "zip": layers["zip"](text),
		"tar": layers["tar"](text), "tar.gz": gzipped(layers["tar"](text)),
	} {
		source := &countingReader{ReaderAt: bytes.NewReader(data)}
		mustOpen(t, input.Options{}, input.FromReaderAt("x", source, int64(len(data))))
		if heads := 8 * input.HeadSize; source.count > len(data)+heads {
			t.Errorf("%s: %d bytes were read of %d", name, source.count, len(data))
		}
	}
}

func TestTarMembersTooLargeToHold(t *testing.T) {
	const size = 70 << 20 // two of them are more than may stay in memory
	var packed bytes.Buffer
	compressor, _ := zstd.NewWriter(&packed, zstd.WithEncoderLevel(zstd.SpeedFastest))
	w, remark := tar.NewWriter(compressor), []byte("\n#"+strings.Repeat(" ", 1<<20-2))
	for _, name := range []string{"a", "b", "c"} {
		_ = w.WriteHeader(&tar.Header{Name: name, Size: size + 12})
		_, _ = w.Write([]byte("m;x 1\n"))
		for range size / len(remark) {
			_, _ = w.Write(remark)
		}
		_, _ = w.Write([]byte("\nm;" + name + " 2"))
	}
	_, _ = w.Close(), compressor.Close()
	formattest.WantStacks(t, mustOpen(t, input.Options{}, input.FromBytes("x", packed.Bytes())), profile.WeightSamples, "m;a 2", "m;b 2", "m;c 2", "m;x 3")
}

func FuzzOpen(f *testing.F) {
	for _, wrap := range layers {
		f.Add(wrap([]byte("a;b 1\n")))
	}
	for name := range goldens {
		f.Add(tarred(sampleOf(f, name)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := openBytes(data); err != nil && fault.From(err, fault.Internal).Code == fault.Internal {
			t.Errorf("an error has no code: %v", err)
		}
	})
}
