package uftrace

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

// The functions of the program /bin/app, which is mapped at 0x10000.
const (
	fnMain = 0x10108 + iota*0x100
	fnA
	fnB
	fnFork
)

const second, ms = 1_000_000_000, 1_000_000

// fake is a recording that a test writes. Times are in ms since its start.
type fake struct {
	files map[string]string
	order binary.AppendByteOrder
}

func newFake(order binary.AppendByteOrder, bits int, info string) *fake {
	header := order.AppendUint16(order.AppendUint32([]byte(infoMagic), 4), infoHeaderSize)
	header = append(header, order.AppendUint16(nil, 0x0201)[0], byte(bits/32))
	header = append(order.AppendUint64(header, featureRelativeSymbols), make([]byte, 16)...)
	return &fake{order: order, files: map[string]string{
		"info":      string(header) + "exename:/bin/app\n" + info,
		"task.txt":  "SESS timestamp=1.000000000 pid=7 sid=a exename=\"/bin/app\"\nTASK timestamp=1.000000000 tid=7 pid=7\n",
		"sid-a.map": "10000-20000 r-xp 00000000 00:00 0    /bin/app build-id:aabb\n90000-91000 rw-p 00000000 00:00 0   [stack]\n",
		"app.sym":   "# symbols: 4\n# path name: /bin/app\n# build-id: aabb\n100 T main\n200 T a\n300 T _Z1bi\n400 P fork\n500 ? __sym_end\n",
	}}
}

func littleFake() *fake { return newFake(binary.LittleEndian, 64, "") }

func (f *fake) record(tid, time, kind, depth int, address uint64, values ...byte) *fake {
	word := uint64(kind|magicBits) + uint64(depth)<<depthShift + address<<addressShift
	if len(values) > 0 {
		word |= moreBit
	}
	ticks := uint64(second + time*ms)
	if kind == kindLost {
		ticks = 0
	}
	data := append(f.order.AppendUint64(f.order.AppendUint64(nil, ticks), word), values...)
	f.files[fmt.Sprint(tid, ".dat")] += string(append(data, make([]byte, -len(data)&7)...))
	return f
}

func (f *fake) enter(time, depth int, address uint64, values ...byte) *fake {
	return f.record(7, time, kindEntry, depth, address, values...)
}

func (f *fake) exit(time, depth int, address uint64, values ...byte) *fake {
	return f.record(7, time, kindExit, depth, address, values...)
}

func (f *fake) switched(time int, misc uint16) *fake {
	o := f.order
	data := o.AppendUint16(o.AppendUint16(o.AppendUint32(nil, perfSwitch), misc), 24)
	f.files["perf-cpu0.dat"] += string(o.AppendUint64(o.AppendUint32(o.AppendUint32(data, 7), 7), uint64(second+time*ms)))
	return f
}

func (f *fake) list() (files []input.File) {
	for _, name := range slices.Sorted(maps.Keys(f.files)) {
		files = append(files, input.FromBytes("my data/"+name, []byte(f.files[name])))
	}
	return files
}

// check compares the folded stacks, and wants one notice for each of the texts.
func (f *fake) check(t *testing.T, folded string, notices ...string) *profile.Profile {
	t.Helper()
	p := mustRead(t, f.list())
	if got := strings.ReplaceAll(strings.TrimSpace(profiletest.Folded(p)), "\n", ", "); got != folded {
		t.Errorf("got  %s\nwant %s", got, folded)
	}
	if !slices.EqualFunc(p.Notices, notices, strings.Contains) {
		t.Errorf("the notices are %q, want %q", p.Notices, notices)
	}
	return p
}

func checkMarkers(t *testing.T, p *profile.Profile, want ...string) {
	t.Helper()
	var got []string
	for m, i := &p.Threads[0].Markers, 0; i < m.Len(); i++ {
		o := profile.ParseObject(p.Payloads.Bytes(m.Payload[i]))
		got = append(got, fmt.Sprintf("%s %v-%v %s%s=%s", p.Strings.Get(m.Name[i]), m.Start[i], m.End[i], o.Text("text"), o.Text("arguments"), o.Text("retval")))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the markers are %q, want %q", got, want)
	}
}

func (f *fake) simple() *fake {
	return f.enter(0, 0, fnMain).enter(1, 1, fnA).exit(3, 1, fnA).enter(3, 1, fnB).exit(7, 1, fnB).exit(8, 0, fnMain)
}

const simpleFolded = "main 2, main;a 2, main;b(int) 4"

func TestWordSizesAndByteOrders(t *testing.T) {
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		for _, bits := range []int{32, 64} {
			long := func(n int64) []byte {
				if bits == 32 {
					return order.AppendUint32(nil, uint32(n))
				}
				return order.AppendUint64(nil, uint64(n))
			}
			f := newFake(order, bits, "argspec:a@arg1,arg2/s,arg3/p\nretspec:b@retval\n")
			f.enter(0, 0, fnMain).enter(1, 1, fnA, slices.Concat(long(-3), order.AppendUint16(nil, 3), []byte("abc\x00\x00\x00"), long(0x10100))...)
			f.record(7, 2, kindEvent, 0, firstBuiltInEvent+2, order.AppendUint64(order.AppendUint64(order.AppendUint16(nil, 16), 1), 20)...)
			f.exit(3, 1, fnA).enter(3, 1, fnB).exit(7, 1, fnB, long(42)...).exit(8, 0, fnMain).switched(4, perfSwitchOut).switched(5, 0)
			p := f.check(t, "main 2, main;a 2, main;b(int) 3, main;b(int);linux:schedule 1")
			checkMarkers(t, p, "read:page-fault 2-NaN major=1 minor=20=", `a 1-3 -3, "abc", &main=`, "b(int) 3-7 =42")
		}
	}
}

func TestLibraryFileAndLine(t *testing.T) {
	f := littleFake().simple()
	f.files["app.dbg"] = "# path name: /bin/app\nF: 100 main\nL: 12 src/my app.c\n"
	p := f.check(t, simpleFolded)
	if p.ResourceName(0) != "app" || p.FileName(0) != "src/my app.c" || p.Funcs.Line[0] != 12 || p.Libs[p.Frames.Lib[0]].CodeID != "aabb" {
		t.Errorf("main is %+v in %+v", p.Funcs.Row(0), p.Libs)
	}
	if thread := p.Threads[0]; thread.Name != "app" || thread.TID != "7" || !thread.IsMain {
		t.Errorf("the thread is %s %s", thread.Name, thread.TID)
	}
}

func TestOffCPU(t *testing.T) {
	f := littleFake().enter(2, 0, fnMain).exit(20, 0, fnMain)
	f.switched(0, perfSwitchOut).switched(1, 0).switched(3, 0).switched(4, perfSwitchOut|perfPreempted).switched(6, 0)
	f.switched(7, perfSwitchOut).switched(9, perfSwitchOut).switched(12, 0)
	p := f.check(t, "main 13, main;linux:schedule 3, main;linux:schedule (pre-empted) 2")
	if category := p.Meta.Categories[p.Frames.Category[1]]; category.Color != profile.IdleColor {
		t.Errorf("the category is %v", category)
	}
}

func TestLostRecords(t *testing.T) {
	f := littleFake().enter(0, 0, fnMain).enter(1, 1, fnA).enter(2, 2, fnA).record(7, 0, kindLost, 0, 30)
	f.enter(10, 1, fnB).record(7, 0, kindLost, 0, 5).enter(12, 3, fnA).exit(13, 3, fnA).exit(15, 2, fnMain).exit(15, 1, fnB).exit(16, 0, fnMain)
	p := f.check(t, "main 2, main;(lost records) 8, main;a 1, main;b(int);(lost records) 2, main;b(int);main 2, main;b(int);main;a 1", "7.dat lacks records")
	checkMarkers(t, p, "(lost records) 2-10 30 records=", "(lost records) 10-12 5 records=")
}

func TestTimeRunningBackwards(t *testing.T) {
	f := littleFake().enter(0, 0, fnMain).enter(5, 1, fnA).exit(3, 1, fnA).exit(8, 0, fnMain)
	if calls := f.check(t, "main 8", "backwards").Threads[0].Calls; calls.End[1] != calls.Start[1] {
		t.Errorf("the calls are %v", calls)
	}
}

func TestForkAndExec(t *testing.T) {
	f := littleFake().enter(0, 0, fnMain).enter(0, 1, fnA).enter(0, 2, fnFork).exit(1, 2, fnFork).exit(1, 1, fnA).exit(1, 0, fnMain)
	f.record(8, 3, kindExit, 2, fnFork).record(8, 3, kindEntry, 2, fnB).record(8, 5, kindExit, 2, fnB)
	f.record(8, 20, kindEntry, 0, fnMain).record(8, 24, kindExit, 0, fnMain)
	f.files["task.txt"] += "FORK timestamp=1.002000000 pid=8 ppid=7\nSESS timestamp=1.019000000 pid=8 sid=b exename=\"/o t/app\"\n"
	f.files["sid-b.map"] = "10000-20000 r-xp 00000000 00:00 0    /o t/app build-id:ccdd\n"
	f.files["app-ccdd.sym"] = "# path name: /o t/app\n# build-id: ccdd\n0100 00000020 T other\n"
	if p := f.check(t, "main;a;b(int) 2, main;a;fork 1, other 4"); p.Threads[1].Calls.Len() != 2 {
		t.Errorf("the child has %d calls", p.Threads[1].Calls.Len())
	}
	p, err := read(f.list(), input.Options{Keep: input.Keep{Threads: []string{"8"}}})
	if err != nil || profiletest.Folded(p, p.Threads[1]) != "main;a;b(int) 2\nother 4\n" {
		t.Errorf("the child alone: %v", err)
	}
	if p, err = read(f.list(), input.Options{Keep: input.Keep{Threads: []string{"7"}}}); err != nil || p.Threads[1].Calls.Len() > 0 {
		t.Errorf("the child was read for nothing: %v", err)
	}
}

func TestOpenedLibraries(t *testing.T) {
	f := littleFake()
	for i, library := range []string{"50000 one", "60000 two", "50000 three", "70000 bare"} {
		base, name, _ := strings.Cut(library, " ")
		f.files["task.txt"] += fmt.Sprintf("DLOP timestamp=1.0%d0 tid=7 sid=a base=%s libname=\"./my %s.so\"\n", i+1, base, name)
		f.files["my "+name+".so.sym"] = "100 T " + name + "\n200 ? __sym_end\n"
	}
	delete(f.files, "my bare.so.sym")
	for i, address := range []uint64{0x50100, 0x50100, 0x50100, 0x60100, 0x70100} {
		f.enter(10*i+11, 0, address).exit(10*i+12, 0, address)
	}
	f.check(t, "0x100 1, one 2, three 1, two 1", "my bare.so.sym is missing")
}

func TestBinaryTaskFile(t *testing.T) {
	f, le := littleFake().simple(), binary.LittleEndian
	message := func(kind uint16) []byte {
		data := le.AppendUint64(le.AppendUint32(le.AppendUint16(le.AppendUint16(nil, 0xface), kind), 0), second)
		return le.AppendUint32(le.AppendUint32(data, 7), 7)
	}
	const sid = "0123456789abcdef"
	f.files["task"] = string(message(7)) + sid + "\x00\x00\x00\x00\x08\x00\x00\x00/bin/app" + string(message(3))
	f.files["sid-"+sid+".map"], f.files["sid-a.map"] = f.files["sid-a.map"], ""
	delete(f.files, "task.txt")
	f.check(t, simpleFolded)
}

func TestThresholdIsAppliedAgain(t *testing.T) {
	f := littleFake().simple().switched(4, perfSwitchOut).switched(5, 0)
	f.files["default.opts"] = "-t 3ms\n"
	f.check(t, "main 4, main;b(int) 4", "leaves out 1 shorter")
}

func TestEventsAndKernelRecords(t *testing.T) {
	f := littleFake().enter(0, 0, fnMain).record(7, 1, kindEvent, 0, firstUserEvent).exit(2, 0, fnMain)
	f.files["events.txt"], f.files["extern.dat"] = "EVENT: 1000000 app:tick\n", "# a note\n1.0015 cache is warm"
	f.files["kernel-cpu0.dat"] = "page"
	checkMarkers(t, f.check(t, "main 2", "kernel-cpu"), "app:tick 1-NaN =", "external-data 1.5-NaN cache is warm=")
}

func TestPython(t *testing.T) {
	f := littleFake().enter(0, 0, 1).enter(1, 1, 2).exit(2, 1, 2).exit(2, 0, 1)
	f.files["python.fake.sym"] = "# symbols: 2\n# path name: python.fake\n#####\n0001 T __main__.<module>\n0002 P builtins.print\n0003 ? __sym_end\n"
	f.check(t, "__main__.<module> 1, __main__.<module>;builtins.print 1")
}

func TestMissingAndCutFiles(t *testing.T) {
	const missing = -1
	for _, test := range []struct {
		name           string
		cut            int
		folded, notice string
	}{
		{"info", missing, simpleFolded, "info is missing"},
		{"info", 3, simpleFolded, "info is cut off"},
		{"task.txt", missing, simpleFolded, "task.txt is missing"},
		{"task.txt", 9, simpleFolded, "task.txt is cut off"},
		{"sid-a.map", missing, "0x10108 2, 0x10108;0x10208 2, 0x10108;0x10308 4", "sid-a.map is missing"},
		{"sid-a.map", 5, simpleFolded, "sid-a.map is cut off"},
		{"app.sym", missing, "0x108 2, 0x108;0x208 2, 0x108;0x308 4", "app.sym is missing"},
		{"app.sym", 27, "main 2, main;0x308 4, main;a 2", "app.sym is cut off"},
		{"app.sym", 20, "main 2, main;0x308 4, main;a 2", "app.sym is cut off"},
		{"app.dbg", missing, simpleFolded, "app.dbg is missing"},
		{"app.dbg", 2, simpleFolded, "app.dbg is cut off"},
		{"perf-cpu0.dat", missing, simpleFolded, "perf-cpu0.dat is missing"},
		{"perf-cpu0.dat", 2, simpleFolded, "perf-cpu0.dat is cut off at byte 22"},
		{"7.dat", 1, "main 1, main;a 2, main;b(int) 4", "7.dat is cut off at byte 95"},
	} {
		t.Run(fmt.Sprint(test.name, test.cut), func(t *testing.T) {
			f := newFake(binary.LittleEndian, 64, "cpuinfo:nr_cpus=1 / 1\nend:\n").simple().switched(0, 0)
			f.files["info"] = f.files["info"][:17] + "\x01" + f.files["info"][18:] // featurePerf
			f.files["app.dbg"], f.files["libc.so.dbg"] = "F: 100 main\n", ""
			if content := f.files[test.name]; test.cut == missing {
				delete(f.files, test.name)
			} else {
				f.files[test.name] = content[:len(content)-test.cut]
			}
			f.check(t, test.folded, test.notice)
		})
	}
}

func TestTasksWithNoRecordsShareOneNotice(t *testing.T) {
	f := littleFake().simple()
	f.files["task.txt"] += "TASK timestamp=1.001 tid=8 pid=7\nTASK timestamp=1.002 tid=9 pid=7\n"
	f.check(t, simpleFolded, "8.dat, 9.dat are missing")
}

func TestValuesWithNoRightSpecCostNoCalls(t *testing.T) {
	for _, info := range []string{"", "argspec:a@arg1\n", "argspec:a@arg1,arg2,arg3,arg4\n", "argspec:a@arg1/s\n"} {
		f := newFake(binary.LittleEndian, 64, info).enter(0, 0, fnMain).enter(1, 1, fnA, []byte("((((((((((((((((((((((((")...)
		f.exit(3, 1, fnA).enter(3, 1, fnB).exit(7, 1, fnB).exit(8, 0, fnMain)
		checkMarkers(t, f.check(t, simpleFolded, "7.dat has values"))
	}
}

func TestDamageCostsOnlyItsRecords(t *testing.T) {
	f := littleFake().simple()
	f.files["7.dat"] = f.files["7.dat"][:32] + strings.Repeat("\xff", 16) + f.files["7.dat"][48:]
	f.check(t, "main 2, main;(lost records) 2, main;b(int) 4", "7.dat is damaged at byte 32")
}

func TestRefusals(t *testing.T) {
	newer, huge, failing := littleFake().simple(), littleFake().simple().list(), littleFake().simple().list()
	newer.files["info"] = strings.Replace(newer.files["info"], "\x04", "\x09", 1)
	huge[0].Size = maxRecordBytes + 1
	failing[0].Open = func() io.Reader { return iotest.ErrReader(fault.New(fault.IO, "no disk")) }
	wild := littleFake()
	for i := range 1100 {
		wild.record(7, 0, kindLost, 0, 1).enter(i, 1000, fnA).enter(i, 0, fnA)
	}
	for _, test := range []struct {
		files []input.File
		code  fault.Code
		text  string
	}{
		{littleFake().list(), fault.Empty, "7.dat is missing"},
		{newer.list(), fault.Unsupported, "my data/info: the recording has uftrace data version 9"},
		{huge, fault.OutOfMemory, "1600 MB"},
		{failing, fault.IO, "my data/7.dat: no disk"},
		{wild.list(), fault.Limit, "no entry"},
	} {
		_, err := read(test.files, input.Options{})
		if found, ok := errors.AsType[*fault.Error](err); !ok || found.Code != test.code || !strings.Contains(err.Error(), test.text) {
			t.Errorf("got %v, want %s with %q", err, test.code, test.text)
		}
	}
}

// Big-endian records all take the long way, so this compares the two ways, over several chunks.
func TestShortWayAgreesWithLongWay(t *testing.T) {
	var results []*profile.Profile
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		random, f := rand.New(rand.NewPCG(1, 2)), newFake(order, 64, "argspec:b@arg1/c\n")
		var open []uint64
		var records strings.Builder
		for time := range 40000 {
			switch choice := random.IntN(100); {
			case choice == 0:
				f.switched(time-1, perfSwitchOut).switched(time, 0)
			case choice == 1:
				open = open[:len(open)/2]
			case choice == 2:
				f.enter(time, len(open), fnB, 'x')
				open = append(open, fnB)
			case choice < 50 || len(open) == 0:
				open = append(open, fnMain+0x100*random.Uint64N(2))
				f.enter(time, len(open)-1, open[len(open)-1])
			default:
				f.exit(time, len(open)-1, open[len(open)-1])
				open = open[:len(open)-1]
			}
			records.WriteString(f.files["7.dat"])
			f.files["7.dat"] = ""
		}
		f.files["7.dat"] = records.String()
		results = append(results, mustRead(t, f.list()))
	}
	a, b := results[0].Threads[0], results[1].Threads[0]
	if a.Calls.Len() < 15000 || !slices.Equal(a.Calls.End, b.Calls.End) || !slices.Equal(a.Samples.Stack, b.Samples.Stack) ||
		!slices.Equal(a.Markers.End, b.Markers.End) || len(results[0].Notices) > 0 {
		t.Errorf("they differ: %d and %d calls, %q", a.Calls.Len(), b.Calls.Len(), results[0].Notices)
	}
}

func FuzzRead(fuzz *testing.F) {
	f := newFake(binary.LittleEndian, 64, "argspec:a@arg1/s,arg2/e:x;^b@fparg1/80\nretspec:a\n").enter(0, 0, fnMain)
	f.enter(1, 1, fnA, 1, 0, 'x', 0, 1, 0, 0, 0, 0, 0, 0, 0).enter(2, 2, fnFork).record(7, 0, kindLost, 0, 3).exit(5, 1, fnA, 9)
	f.switched(3, perfSwitchOut).switched(4, 0)
	f.files["task.txt"] += "FORK timestamp=1.002 pid=8 ppid=7\nDLOP timestamp=1.003 tid=7 sid=a base=50000 libname=\"/bin/app\"\n"
	fuzz.Add(f.files["info"], f.files["task.txt"], f.files["sid-a.map"], f.files["app.sym"], "F: 200 a\nL: 1 a.c\nR: @retval/c\nE: enum x {A,B}\n",
		f.files["7.dat"], f.files["perf-cpu0.dat"], "-t 1ms")
	fuzz.Fuzz(func(t *testing.T, info, tasks, maps, symbols, debug, records, perf, options string) {
		f := fake{files: map[string]string{
			"info": info, "task.txt": tasks, "sid-a.map": maps, "app.sym": symbols, "app.dbg": debug,
			"7.dat": records, "8.dat": records[len(records)/32*16:], "perf-cpu0.dat": perf, "default.opts": options,
		}}
		if strings.HasPrefix(tasks, "\xce\xfa") {
			f.files["task"] = tasks
			delete(f.files, "task.txt")
		}
		p, err := read(f.list(), input.Options{})
		if err != nil {
			return
		}
		if err := p.Validate(); err != nil {
			t.Fatal(err)
		}
		for _, thread := range p.Threads {
			if slices.ContainsFunc(thread.Samples.Weight, func(w float64) bool { return w < 0 }) {
				t.Fatal("a negative duration")
			}
		}
	})
}
