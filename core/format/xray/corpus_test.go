package xray

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

func load(t *testing.T, path string) input.File {
	return input.FromBytes(strings.TrimSuffix(path, ".gz"), profiletest.ReadFile(t, path))
}

func TestCorpus(t *testing.T) {
	for _, path := range profiletest.Corpus(t, "xray/*/log.xray") {
		dir := filepath.Dir(path)
		binaries, _ := filepath.Glob(dir + "/xray-*.gz")
		for _, symbols := range []string{binaries[0], dir + "/instr-map.yaml"} {
			t.Run(filepath.Base(dir)+" "+filepath.Base(symbols), func(t *testing.T) {
				if strings.HasSuffix(dir, "header-only") {
					checkRefused(t, load(t, path), fault.Empty, "no records")
					return
				}
				p := mustRead(t, load(t, path), load(t, symbols))
				if len(p.Notices) > 0 {
					t.Errorf("notices: %q", p.Notices)
				}
				checkRecords(t, p, string(profiletest.ReadFile(t, dir+"/log.yaml.gz")))
				if account, err := os.ReadFile(dir + "/account.csv"); err == nil {
					checkAccount(t, p, string(account))
				}
			})
		}
	}
}

func TestCorpusMapOfAnotherProgram(t *testing.T) {
	log := profiletest.Corpus(t, "xray/fdr-simple/log.xray")[0]
	for _, other := range []string{"instr-map.yaml", "xray-deepexit.gz"} {
		checkRefused(t, load(t, log), fault.Mismatch, "cannot belong", load(t, filepath.Dir(log)+"/../basic-deep-exit/"+other))
	}
}

func nameOf(p *profile.Profile, stack int32) string {
	return p.FuncName(p.Frames.Func[p.Stacks.Frame[stack]])
}

var yamlRecord = regexp.MustCompile(`function: '?(.*?)'?, (?:args: \[ (.*) \], )?cpu: \d+, thread: (\d+), .* kind: ([a-z-]+), tsc: (\d+), data: (.*) }`)

// checkRecords wants a call or a marker that starts, or a stack that ends, at each record.
func checkRecords(t *testing.T, p *profile.Profile, yaml string) {
	records := yamlRecord.FindAllStringSubmatch(yaml, -1)
	base := int64(math.MaxInt64)
	for _, r := range records {
		ticks, _ := strconv.ParseInt(r[5], 10, 64)
		base = min(base, ticks)
	}
	expected := 0
	for _, r := range records {
		name, arguments, kind, data := r[1], r[2], r[4], r[6]
		ticks, _ := strconv.ParseInt(r[5], 10, 64)
		time := float64(ticks-base) / 1e6
		thread := p.Threads[slices.IndexFunc(p.Threads, func(t *profile.Thread) bool { return t.TID == r[3] })]
		marker := func(key string) string {
			expected++
			return profile.ParseObject(p.Payloads.Bytes(thread.Markers.Payload[slices.Index(thread.Markers.Start, time)])).Text(key)
		}
		var ok bool
		switch kind {
		case "function-enter", "function-enter-arg":
			expected++
			call := slices.Index(thread.Calls.Start, time)
			ok = call >= 0 && nameOf(p, thread.Calls.Stack[call]) == name && (arguments == "" || marker("arguments") == arguments)
		case "custom-event":
			ok = marker("text") == strings.NewReplacer(`\0`, "\x00", `\"`, `"`, `"`, "").Replace(data)
		default:
			// The frame that ended is the child of the stack that follows.
			sample := slices.Index(thread.Samples.Time, time)
			ok = sample == 0 // nothing precedes the first record of a wrapped log
			for stack := thread.Samples.Stack[max(sample-1, 0)]; sample > 0 && stack != profile.None; stack = p.Stacks.Prefix[stack] {
				isLast := sample == thread.Samples.Len()-1 // where the calls that are still open end too
				ok = ok || (isLast || p.Stacks.Prefix[stack] == thread.Samples.Stack[sample]) && nameOf(p, stack) == name
			}
		}
		if !ok {
			t.Fatalf("nothing agrees with %s", r[0])
		}
	}
	for _, thread := range p.Threads {
		expected -= thread.Calls.Len() + thread.Markers.Len()
	}
	if expected != 0 || len(records) == 0 {
		t.Errorf("%d calls or markers too few for %d records", expected, len(records))
	}
}

func checkAccount(t *testing.T, p *profile.Profile, account string) {
	rows, err := csv.NewReader(strings.NewReader(account)).ReadAll()
	if err != nil || len(rows) < 2 {
		t.Fatal(rows, err)
	}
	for _, row := range rows[1:] {
		count, seconds := 0, 0.0
		for _, thread := range p.Threads {
			for i, stack := range thread.Calls.Stack {
				if nameOf(p, stack) == row[9] {
					count, seconds = count+1, seconds+(thread.Calls.End[i]-thread.Calls.Start[i])/1e3
				}
			}
		}
		if want, _ := strconv.ParseFloat(row[7], 64); strconv.Itoa(count) != row[1] || math.Abs(seconds-want) > want*1e-6 {
			t.Errorf("got %d calls in %g s, want %q", count, seconds, row)
		}
	}
}
