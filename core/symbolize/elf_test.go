package symbolize

import (
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

const programSource = `extern "C" int puts(const char *);
volatile int sink;
template <class T> static inline __attribute__((always_inline)) void store(T value) {
  sink = value;
}
namespace deep {
inline __attribute__((always_inline)) void twice(int value) {
  store(value);
  if (sink) puts("odd");
  store(char(value));
}
struct Worker { __attribute__((noinline)) void run(int count); };
void Worker::run(int count) {
  for (int i = 0; i < count; i++) twice(i);
}
}
void unused() { for (int i = 0; i < 99; i++) deep::twice(i); }
int main(int count, char **) {
  deep::Worker().run(count);
  return 0;
}
`

// program is a compiled test program.
type program struct {
	input.File
	parsed *elf.File
	base   uint64
	// addresses holds the relative address of each byte of each function.
	addresses []uint64
}

func (w workshop) compile(name, compiler string) program {
	w.Helper()
	if runtime.GOOS != "linux" {
		w.Skip("the compiler here does not write ELF")
	}
	w.write("program.cpp", programSource)
	w.run("", compiler+" -O2 program.cpp -o "+name)
	p := program{File: w.file(name)}
	sources, err := openELF(p.File)
	if err != nil {
		w.Fatal(err)
	}
	p.parsed, p.base = sources[0].resolver.(*elfFile).File, sources[0].resolver.(*elfFile).base
	symbols, _ := p.parsed.Symbols()
	for _, s := range symbols {
		for i := uint64(0); elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Value > 0 && i < s.Size; i++ {
			p.addresses = append(p.addresses, s.Value+i-p.base)
		}
	}
	return p
}

const (
	withID     = " -Wl,--build-id=0x00112233445566778899aabbccddeeff01234567"
	buildID    = "00112233445566778899aabbccddeeff01234567"
	breakpadID = "33221100554477668899AABBCCDDEEFF0"
	inlined    = "deep::Worker::run(int) program.cpp:14 > deep::twice(int) program.cpp:8 > void store<int>(int) program.cpp:4"
)

func (w workshop) split(name string) (stripped, debug input.File) {
	w.run("", "objcopy --only-keep-debug "+name+" symbols")
	w.run("", "objcopy --strip-all --add-gnu-debuglink=symbols "+name+" stripped")
	stripped = w.file("stripped")
	stripped.Name = name
	return stripped, w.file("symbols")
}

func wantInlined(t *testing.T, p *profile.Profile) {
	t.Helper()
	// GCC records no linkage name for a static function.
	if all := samples(p); !slices.Contains(all, inlined) && !slices.Contains(all, strings.Replace(inlined, "void store<int>(int)", "store<int>", 1)) {
		t.Errorf("no sample is %s; they are %q", inlined, slices.Compact(all))
	}
}

func TestCompiledProgramsAgreeWithLLVM(t *testing.T) {
	for _, compiler := range []string{
		"gcc -gdwarf-2", "gcc -gdwarf-4 -no-pie", "gcc -gdwarf-5 -gz", "gcc -g -gz=zlib-gnu", "gcc -g -flto", "gcc -g -gdwarf64",
		"clang -gdwarf-4", "clang -gdwarf-5 -no-pie -ffunction-sections -Wl,--gc-sections",
	} {
		t.Run(compiler, func(t *testing.T) {
			w := newWorkshop(t)
			p := w.compile("any-name", compiler+withID)
			s := NewSession(sampled(library("program", breakpadID), p.addresses...))
			if result := attach(t, s, p.File); !strings.Contains(compiler, "lto") {
				wantInlined(t, result)
			}
			checkRepeatable(t, s, streamed(p.File))
			var list strings.Builder
			for _, address := range p.addresses {
				fmt.Fprintf(&list, "%#x\n", p.base+address)
			}
			addresses, chains := parseLLVM(t, w.run(list.String(), "llvm-symbolizer --inlines --no-demangle --output-style=JSON --obj=any-name"), p.base)
			compareChains(t, s, addresses, chains)
		})
	}
}

func TestSeparateDebugFile(t *testing.T) {
	for name, flags := range map[string]string{"by build id": withID, "by debug link": " -Wl,--build-id=none"} {
		t.Run(name, func(t *testing.T) {
			w := newWorkshop(t)
			p := w.compile("program", "gcc -g"+flags)
			stripped, debug := w.split("program")
			s := NewSession(sampled(library("program", ""), p.addresses...))
			attach(t, s, stripped)
			if status := s.Modules()[0]; status.State != Missing || !strings.Contains(status.Message, "debug file") {
				t.Errorf("the stripped binary gives %+v", status)
			}
			wantInlined(t, attach(t, s, debug))
			if status := s.Modules()[0]; status.State != Resolved || status.File != "symbols" || len(s.Profile().Notices) > 0 {
				t.Errorf("the debug file gives %+v and %q", status, s.Profile().Notices)
			}
			checkRepeatable(t, s, debug, stripped)
		})
	}
}

func TestZstdSections(t *testing.T) {
	w := newWorkshop(t)
	p := w.compile("program", "gcc -g")
	if !strings.Contains(string(w.run("", "objcopy --help")), "zstd") {
		t.Skip("this objcopy has no zstd")
	}
	w.run("", "objcopy --compress-debug-sections=zstd program")
	wantInlined(t, attach(t, NewSession(sampled(library("program", ""), p.addresses...)), w.file("program")))
}

func TestSupplementOfDwz(t *testing.T) {
	w := newWorkshop(t)
	p := w.compile("program", "gcc -g"+withID)
	want := dump(attach(t, NewSession(sampled(library("program", breakpadID), p.addresses...)), p.File))
	w.compile("twin", "gcc -g")
	w.run("", "dwz -m common program twin")
	alone := dump(attach(t, NewSession(sampled(library("program", breakpadID), p.addresses...)), w.file("program")))
	both := dump(attach(t, NewSession(sampled(library("program", breakpadID), p.addresses...)), w.file("common"), w.file("program")))
	if alone == want || both != want {
		t.Errorf("the same as before dwz: alone %v, with the supplement %v", alone == want, both == want)
	}
}

func TestFileOffsetsBecomeAddresses(t *testing.T) {
	// The code lies further on in memory than in the file.
	w := newWorkshop(t)
	p := w.compile("program", "gcc -g -no-pie -Wl,-z,separate-code,--section-start=.init=0x480000"+withID)
	stripped, debug := w.split("program")
	text := p.parsed.Section(".text")
	if text.Offset == text.Addr-p.base {
		t.Fatal("offsets and addresses do not differ")
	}
	var offsets []uint64
	for _, address := range p.addresses {
		offsets = append(offsets, p.base+address-text.Addr+text.Offset)
	}
	lib := library("program", breakpadID)
	want := dump(attach(t, NewSession(sampled(lib, p.addresses...)), p.File))
	lib.SetFileOffsets(true)
	for _, steps := range [][]input.File{{p.File}, {debug}, {stripped, debug}, {debug, stripped}} {
		s := NewSession(sampled(lib, offsets...))
		for _, file := range steps {
			attach(t, s, file)
		}
		if dump(s.Profile()) != want {
			t.Errorf("%d files from %s on give another profile than addresses do", len(steps), steps[0].Name)
		}
		checkRepeatable(t, s, steps...)
	}
}

func TestStubsAreNamed(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("only x86-64 stubs are read")
	}
	for flags, section := range map[string]string{"-Wl,-z,lazy": ".plt", "-fcf-protection -Wl,-z,ibtplt": ".plt.sec"} {
		p := newWorkshop(t).compile("program", "gcc "+flags)
		stubs := p.parsed.Section(section)
		wantSamples(t, attach(t, NewSession(sampled(library("program", ""), stubs.Addr+stubs.Size-1-p.base)), p.File), "puts@plt")
	}
}

func TestFunctionNames(t *testing.T) {
	p := newWorkshop(t).compile("program", "gcc -no-pie")
	got, err := FunctionNames(p.File, []uint64{p.parsed.Entry + 1, 1})
	if err != nil || !slices.Equal(got, []string{"_start", ""}) {
		t.Errorf("got %q, %v", got, err)
	}
	_, err = FunctionNames(input.FromBytes("cut", content(t, p.File)[:2000]), nil)
	wantFault(t, err, fault.Truncated, "cut")
}

func TestDamagedBinaryLeavesTheProfile(t *testing.T) {
	p := newWorkshop(t).compile("program", "gcc -g"+withID)
	data := content(t, p.File)
	s := NewSession(sampled(library("program", breakpadID), p.addresses...))
	before := dump(s.Profile())

	_, err := s.Attach([]input.File{input.FromBytes("cut", data[:len(data)/2])})
	wantFault(t, err, fault.Truncated, "cut")
	garbled := slices.Clone(data)
	copy(garbled[p.parsed.Section(".debug_info").Offset:], "\xf0\xff\xff\x7f")
	_, err = s.Attach([]input.File{p.File, input.FromBytes("garbled", garbled)})
	wantFault(t, err, fault.Malformed, "garbled")
	if dump(s.Profile()) != before || s.Modules()[0].State != Missing {
		t.Error("a failure changed the session")
	}

	if notices := attach(t, s, input.FromBytes("folder/other", data[:100]), p.File).Notices; len(notices) != 1 || !strings.Contains(notices[0], "folder/other") {
		t.Errorf("a damaged stranger gives the notices %q", notices)
	}
	wantInlined(t, s.Profile())

	random := rand.New(rand.NewPCG(3, 4))
	for range 1500 {
		garbled := slices.Clone(data)
		for range 40 {
			garbled[random.IntN(len(garbled))] = byte(random.Uint32())
		}
		checkAnyFile(t, s.opened, garbled)
	}
}

// checkAnyFile wants a valid profile, or an error that names the file.
func checkAnyFile(t *testing.T, p *profile.Profile, data []byte) {
	t.Helper()
	result, err := NewSession(p).Attach([]input.File{input.FromBytes("program", data)})
	if err != nil {
		if found := fault.From(err, fault.Internal); found.File != "program" || found.Code == fault.Internal {
			t.Fatalf("the error %q has no file or no code", err)
		}
	} else if err := result.Validate(); err != nil {
		t.Fatal(err)
	}
}
