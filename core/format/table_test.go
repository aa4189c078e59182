package format

import (
	"bytes"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/formattest"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

// goldens holds the unit and the stacks of each reader's sample, which is the
// folder testdata/NAME.
var goldens = map[string][]string{
	"gecko":   {profile.WeightSamples, "(root) 1", "(root);größe 2"},
	"firefox": {profile.WeightSamples, "(root) 1", "(root);größe 2"},
	"jslb":    {profile.WeightSamples, "(root) 1", "(root);größe 2"},
	"uftrace": {profile.WeightTime, "main 0.000681", "main;branch 0.001062", "main;branch;leaf 0.009905", "main;leaf 0.005097"},
	"xray":    {profile.WeightTime, "main 0.004677", "main;branch 0.001643", "main;branch;leaf 0.01388", "main;leaf 0.006249"},

	"chrome":      {profile.WeightTime, "main 2.2495", "main;größe 0.7505"},
	"cpuprofile":  {profile.WeightTime, "main 1", "main;work 2"},
	"heapprofile": {profile.WeightBytes, "main 64", "main;work 1024"},
	"nacl-xray":   {profile.WeightTime, "main 2000000", "main;work 1000000"},

	"speedscope": {profile.WeightTime, "main 0.55", "main;größe 2", `main;say "hi" 2.25`},
	"dhat":       {profile.WeightBytes, "main;grow;malloc 364", "main;malloc 8"},
	"simpleperf": {profile.WeightTime, "main 0.5", "main;draw 0.25"},
	"art":        {profile.WeightTime, "com.app.Main.run 1.5", "com.app.Main.run;com.app.Main.step 3"},
	"pprof":      {profile.WeightTime, "main;0x1030 0.25", "main;work(int);alloc[struct { a; b }] 1.5"},
	"perf":       {profile.WeightTime, "0x0;0x1200;ksys_write 2.5", "main;work(int);mix 1"},
	"folded":     {profile.WeightSamples, "main;größe;sys_write_[k] 1", "main;parse;read file 5", "main;render 1.5"},
}

// sample is the files of one recording, by name.
type sample map[string][]byte

func sampleOf(t testing.TB, format string) sample {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("testdata", format, "*"))
	if len(paths) == 0 {
		t.Fatalf("testdata/%s has no sample", format)
	}
	files := sample{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[filepath.Base(path)] = data
	}
	return files
}

// files changes each file's content. Only a folder's files keep their names.
func (s sample) files(keepNames bool, change func([]byte) []byte) (files []input.File) {
	for i, name := range slices.Sorted(maps.Keys(s)) {
		data := change(s[name])
		if !keepNames {
			name = strings.Repeat("x", i+1) + ".png"
		}
		files = append(files, input.FromBytes(name, data))
	}
	return files
}

func mustOpen(t testing.TB, options input.Options, files ...input.File) *profile.Profile {
	t.Helper()
	p, _, err := Open(files, options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func forEachReader(t *testing.T, check func(t *testing.T, format input.Format, s sample)) {
	for _, format := range table {
		if format.Read != nil || format.ReadFolder != nil {
			t.Run(format.Name, func(t *testing.T) { check(t, format, sampleOf(t, format.Name)) })
		}
	}
}

func encoded(order unicode.Endianness) func([]byte) []byte {
	return func(text []byte) []byte {
		text, _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes(text)
		return text
	}
}

func TestEveryReaderGivesItsGoldenTree(t *testing.T) {
	forEachReader(t, func(t *testing.T, format input.Format, s sample) {
		variants := map[string]func([]byte) []byte{"plain": bytes.Clone}
		if format.Read != nil {
			variants["gzip"], variants["zstd"] = gzipped, zstdPacked
		}
		if format.Read != nil && !format.Binary {
			variants["BOM"] = func(text []byte) []byte { return append([]byte("\ufeff"), text...) }
			variants["CRLF"] = func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")) }
			variants["no last line end"] = func(text []byte) []byte { return bytes.TrimRight(text, "\n") }
			variants["UTF-16LE"], variants["UTF-16BE"] = encoded(unicode.LittleEndian), encoded(unicode.BigEndian)
		}
		inputs := map[string][]input.File{
			"tar.gz": {input.FromBytes("x", gzipped(tarred(s)))}, "zip": {input.FromBytes("x", zipped(s))},
		}
		for name, change := range variants {
			inputs[name] = s.files(format.ReadFolder != nil, change)
		}
		golden := goldens[format.Name]
		if golden == nil {
			t.Fatal("the format has no golden tree")
		}
		for name, files := range inputs {
			t.Run(name, func(t *testing.T) {
				p := mustOpen(t, input.Options{}, files...)
				if formattest.WantStacks(t, p, golden[0], golden[1:]...); p.Format != format.Name {
					t.Errorf("it was read as %s", p.Format)
				}
			})
		}
	})
}

func TestEveryReaderSurvivesACut(t *testing.T) {
	forEachReader(t, func(t *testing.T, _ input.Format, s sample) {
		for name, data := range s {
			for length := 0; length < len(data); length += 1 + len(data)/100 {
				cut := maps.Clone(s)
				cut[name] = data[:length]
				if _, _, err := Open(cut.files(true, bytes.Clone), input.Options{}); err != nil && fault.From(err, fault.Internal).Code == fault.Internal {
					t.Fatalf("%d bytes of %s give an error without a code: %v", length, name, err)
				}
			}
		}
	})
}

func TestEveryReaderThroughEveryWriter(t *testing.T) {
	forEachReader(t, func(t *testing.T, _ input.Format, s sample) {
		checkRoundTrips(t, mustOpen(t, input.Options{}, s.files(true, bytes.Clone)...))
	})
}

// checkRoundTrips exports a profile in each format, and wants the same weights back.
func checkRoundTrips(t *testing.T, p *profile.Profile) {
	for _, writer := range table {
		if writer.Write == nil {
			continue
		}
		t.Run("to "+writer.Name, func(t *testing.T) {
			again := mustOpen(t, input.Options{}, input.FromBytes("x", []byte(formattest.Format(writer).Export(t, p))))
			if again.Format != writer.Name {
				t.Errorf("it was read as %s", again.Format)
			}
			got, want := weightsOf(again), weightsOf(p)
			for _, weights := range []map[string]float64{got, want} {
				for path := range weights {
					// Whole nanoseconds are the finest that some formats hold.
					if math.Abs(got[path]-want[path]) > 1e-6+1e-9*math.Abs(want[path]) {
						t.Fatalf("%.300s weighs %v, want %v", path, got[path], want[path])
					}
				}
			}
		})
	}
}

// weightsOf sums by unit and path. It blanks what folded stacks cannot hold in
// a name, and so a name that was split in two has another path.
func weightsOf(p *profile.Profile) map[string]float64 {
	clean, paths, weights := strings.NewReplacer(";", ":", "\n", " ", "\t", " "), make([]string, p.Stacks.Len()), map[string]float64{}
	for stack, prefix := range p.Stacks.Prefix {
		if paths[stack] = strings.TrimSpace(clean.Replace(p.FuncName(p.Frames.Func[p.Stacks.Frame[stack]]))); paths[stack] == "" {
			paths[stack] = "[unknown]"
		}
		if prefix != profile.None {
			paths[stack] = paths[prefix] + ";" + paths[stack]
		}
	}
	for _, t := range p.Threads {
		for i, stack := range t.Samples.Stack {
			if stack != profile.None {
				weights[t.Samples.WeightType+" of "+paths[stack]] += t.Samples.WeightAt(i)
			}
		}
	}
	return weights
}

func TestEveryWriterTakesAnEmptyProfile(t *testing.T) {
	for _, writer := range table {
		if writer.Write != nil {
			data := formattest.Format(writer).Export(t, profiletest.FromStacks())
			if p, _, err := Open([]input.File{input.FromBytes("x", []byte(data))}, input.Options{}); err != nil && fault.From(err, fault.IO).Code != fault.Empty {
				t.Errorf("%s: %v", writer.Name, err)
			} else if err == nil && len(profiletest.Fold(p)) > 0 {
				t.Errorf("%s gives the stacks %s", writer.Name, profiletest.Folded(p))
			}
		}
	}
}
