// Package uftrace reads the folder that `uftrace record` writes.
package uftrace

import (
	"bufio"
	"bytes"
	"io"
	"math"
	"path"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/calls"
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// Format is the entry for the table of formats.
var Format = input.Format{Name: "uftrace", DetectFolder: detect, ReadFolder: read}

const (
	chunkSize = 256 << 10
	// maxRecordBytes is 50 million calls, which fill 3 of WebAssembly's 4 GiB.
	maxRecordBytes = 50_000_000 * 2 * recordSize
)

// detect accepts a recording that has lost either of the files that mark one.
func detect(files []input.File) bool {
	for _, file := range files {
		magic := map[string]string{"info": infoMagic, "task.txt": "SESS timestamp="}[path.Base(file.Name)]
		if magic == "" || len(files) == 1 {
			continue
		}
		head := make([]byte, len(magic))
		if _, err := io.ReadFull(file.Open(), head); err == nil && bytes.Equal(head, []byte(magic)) {
			return true
		}
	}
	return false
}

// recording is the state of reading one folder.
type recording struct {
	dir     *folder
	info    *info
	builder *profile.Builder
	trace   *calls.Trace
	clock   calls.Clock
	in      *bufio.Reader

	tasks    []*task
	taskByID map[int]*task
	modules  map[[2]string]*module
	spaces   int32 // the latest id
	assumed  *addressSpace
	frames   frameCache
	steps    [1024]calls.Step
	rules    *valueRules
	// eventNames is events.txt.
	eventNames map[uint64]string
	// offCPUFrames holds the two frames plus 1, or 0 until they are needed.
	offCPUFrames [2]int32
	markers      *calls.Markers

	// threshold is the -t option, and tooShort the number of calls it left out.
	threshold int64
	tooShort  int
	// recordless names the files of records that are missing, which is common.
	recordless []string
	// placeholders counts the frames that stand for entries that were not recorded.
	placeholders int
}

func read(files []input.File, options input.Options) (*profile.Profile, error) {
	r := &recording{
		dir: newFolder(files), builder: profile.NewBuilder(profile.New()), in: bufio.NewReaderSize(nil, chunkSize),
		taskByID: map[int]*task{}, modules: map[[2]string]*module{},
	}
	var err error
	if r.info, err = readInfo(r.dir); err != nil {
		return nil, err
	}
	r.trace, r.markers, r.threshold = calls.NewTrace(r.builder), calls.NewMarkers(r.builder), readThreshold(r.dir)
	r.readTasks()
	r.readPerf()
	r.clock = calls.Clock{Base: r.firstTime(), PerMs: 1e6}
	r.addThreads()
	if err := r.choose(options.Keep); err != nil {
		return nil, err
	}
	for _, t := range r.tasks {
		if t.wanted && r.dir.failure == nil {
			r.readRecords(t)
		}
	}
	if r.dir.failure != nil {
		return nil, r.dir.failure
	}
	r.readExternal()
	r.trace.Finish(r.clock)
	r.describe()
	if r.builder.Stacks.Len() == 0 && r.builder.Payloads.Len() == 0 && len(options.Keep.Threads) == 0 {
		return nil, fault.New(fault.Empty, "the recording holds no calls: %s", strings.Join(
			append(r.builder.Notices, "uftrace needs a program built with -pg or -finstrument-functions, or the option -P"), "; "))
	}
	return r.builder.Profile, nil
}

// open returns the one reader, which serves a file at a time.
func (r *recording) open(name string) *bufio.Reader {
	r.in.Reset(r.dir.files[name].Open())
	return r.in
}

func (r *recording) firstTime() int64 {
	first := int64(math.MaxInt64)
	for _, t := range r.tasks {
		first = min(first, t.start)
		if t.start == unknownStart && r.dir.has(t.fileName()) {
			if head, err := r.open(t.fileName()).Peek(8); err == nil && r.info.unsigned(head) > 0 {
				first = min(first, int64(r.info.unsigned(head)&math.MaxInt64))
			}
		}
	}
	return first
}

func (r *recording) addThreads() {
	for _, t := range r.tasks {
		p := t.process
		t.thread = profile.NewThread(r.programName(p, t.start), strconv.Itoa(p.pid), strconv.Itoa(t.tid))
		if t.thread.ProcessName = r.programName(p, math.MaxInt64); t.thread.IsMain {
			t.thread.Name = t.thread.ProcessName
		}
		if t.start != unknownStart {
			t.thread.RegisterTime = r.clock.Ms(t.start)
		}
		if p.parent != nil {
			t.thread.ProcessStartupTime = max(r.clock.Ms(p.forked), 0)
		}
		for _, h := range t.happenings {
			switch h.kind {
			case renamed:
				t.thread.Name = r.builder.Strings.Get(h.name)
			case exited:
				t.thread.UnregisterTime = r.clock.Ms(h.time)
			}
		}
		// The kernel keeps 15 bytes of a program's name.
		if len(t.thread.Name) == 15 && strings.HasPrefix(t.thread.ProcessName, t.thread.Name) {
			t.thread.Name = t.thread.ProcessName
		}
		r.builder.Threads = append(r.builder.Threads, t.thread)
	}
}

func (r *recording) programName(p *process, time int64) string {
	if program := p.spaces[p.spaceIndexAt(time)].program; program != nil && program.path != "" {
		return path.Base(program.path)
	}
	return "task " + strconv.Itoa(p.pid)
}

// choose marks the tasks to read: those asked for, and those whose stacks they
// may have inherited.
func (r *recording) choose(keep input.Keep) error {
	ancestors := map[*process]bool{}
	for _, t := range r.tasks {
		t.wanted = keep.Thread(t.thread.TID, t.thread.Name)
		for p := t.process.parent; t.wanted && t.thread.IsMain && p != nil && !ancestors[p]; p = p.parent {
			ancestors[p] = true
		}
	}
	total := int64(0)
	for _, t := range r.tasks {
		if t.wanted = t.wanted || ancestors[t.process]; t.wanted {
			total += max(r.dir.files[t.fileName()].Size, 0)
		}
	}
	if total > maxRecordBytes {
		return fault.New(fault.OutOfMemory, "the tasks have %d MB of records, and the limit is %d MB; choose some of the threads, or record with -t, -D or -F",
			total/1e6, maxRecordBytes/1_000_000)
	}
	return nil
}

// describe fills in the meta data and the notices.
func (r *recording) describe() {
	meta := &r.builder.Meta
	meta.Product = "uftrace"
	if program := r.info.values["exename"]; program != "" {
		meta.Product = path.Base(program)
	}
	meta.Extra.SetText("importedFrom", "uftrace")
	if command := r.info.values["cmdline"]; command != "" {
		meta.Extra.SetText("arguments", command)
	}
	if seconds, err := strconv.ParseInt(r.info.values["utc_offset"], 10, 40); err == nil {
		meta.StartTime = float64(seconds)*1e3 + float64(r.clock.Base)/1e6
	}
	var notices []string
	for name := range r.dir.matching("kernel-cpu", ".dat") {
		if r.dir.files[name].Size != 0 {
			notices = append(notices, "The kernel records in kernel-cpu*.dat are not read. Time in the kernel counts for the function that entered it.")
			break
		}
	}
	if r.info.features&featureEstimatedReturns != 0 {
		notices = append(notices, "The recording was made with --estimate-return, so the ends of calls are estimates.")
	}
	if r.tooShort > 0 {
		notices = append(notices, "As in uftrace's report, the -t of default.opts leaves out "+strconv.Itoa(r.tooShort)+" shorter calls that were recorded.")
	}
	if n := len(r.recordless); n == 1 {
		notices = append(notices, r.recordless[0]+" is missing; either the task made no recorded call, or the file was lost")
	} else if n > 1 {
		names := strings.Join(r.recordless[:min(n, maxNotices)], ", ")
		if n > maxNotices {
			names += " and " + strconv.Itoa(n-maxNotices) + " more"
		}
		notices = append(notices, names+" are missing; either those tasks made no recorded call, or the files were lost")
	}
	r.builder.Notices = append(append(notices, r.dir.report()...), r.builder.Notices...)
}
