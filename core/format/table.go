// Package format holds the table of formats, and opens files by their content.
package format

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/edit"
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/art"
	"github.com/tracefold/tracefold/core/format/depthtrace"
	"github.com/tracefold/tracefold/core/format/dhat"
	"github.com/tracefold/tracefold/core/format/folded"
	"github.com/tracefold/tracefold/core/format/gecko"
	"github.com/tracefold/tracefold/core/format/perf"
	"github.com/tracefold/tracefold/core/format/pprof"
	"github.com/tracefold/tracefold/core/format/processed"
	"github.com/tracefold/tracefold/core/format/simpleperf"
	"github.com/tracefold/tracefold/core/format/speedscope"
	"github.com/tracefold/tracefold/core/format/traceevent"
	"github.com/tracefold/tracefold/core/format/uftrace"
	"github.com/tracefold/tracefold/core/format/v8profile"
	"github.com/tracefold/tracefold/core/format/xray"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// table lists every format. Detection asks in this order, so formats with
// loose signatures come last.
var table = []input.Format{
	{Name: "gecko", DetectMember: gecko.DetectMember, Read: readGecko},
	{Name: processedName, DetectMember: processed.DetectMember, Read: processed.Read, Write: forViewer(processed.Write)},
	{Name: "jslb", Binary: true, Detect: processed.DetectSlabs, Read: processed.ReadSlabs, Write: forViewer(processed.WriteSlabs)},
	uftrace.Format,
	xray.Format,
	traceevent.Format,
	v8profile.CPU,
	v8profile.Heap,
	depthtrace.Report,
	{Name: "speedscope", DetectMember: speedscope.DetectMember, Read: speedscope.Read, Write: speedscope.Write},
	{Name: "dhat", DetectMember: dhat.DetectMember, Read: dhat.Read},
	{Name: "simpleperf", Binary: true, Detect: simpleperf.Detect, Read: simpleperf.Read},
	{Name: "art", Binary: true, Detect: art.Detect, Read: art.Read},
	{Name: "pprof", Binary: true, Detect: pprof.Detect, Read: pprof.Read, Write: pprof.Write},
	{Name: "perf", Detect: perf.Detect, Read: perf.Read},
	{Name: "folded", Detect: folded.Detect, Doubt: folded.Doubt, Read: folded.Read, Write: folded.Write},
}

const processedName = "firefox"

// forViewer makes a writer give only payloads that Firefox Profiler can show.
func forViewer(write func(io.Writer, *profile.Profile) error) func(io.Writer, *profile.Profile) error {
	return func(w io.Writer, p *profile.Profile) error { return write(w, edit.QuoteObjects(p)) }
}

// readGecko also gets the first processed profiles, whose meta is a raw one.
func readGecko(file input.File, options input.Options) (*profile.Profile, error) {
	if !processed.IsUnversioned(file) {
		return gecko.Read(file, options)
	}
	p, err := processed.Read(file, options)
	if err == nil {
		p.Format = processedName
	}
	return p, err
}

// Writer returns the function that writes the named format.
func Writer(name string) (func(io.Writer, *profile.Profile) error, error) {
	var names []string
	for _, format := range table {
		if format.Write == nil {
			continue
		}
		if format.Name == name {
			return format.Write, nil
		}
		names = append(names, format.Name)
	}
	return nil, fmt.Errorf("%w (the formats are %s)", fault.Unknown(fault.Usage, "output format", name, slices.Values(names)), strings.Join(names, ", "))
}
