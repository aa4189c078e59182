package format

import (
	"github.com/tracefold/tracefold/core/format/art"
	"github.com/tracefold/tracefold/core/format/dhat"
	"github.com/tracefold/tracefold/core/format/folded"
	"github.com/tracefold/tracefold/core/format/perf"
	"github.com/tracefold/tracefold/core/format/pprof"
	"github.com/tracefold/tracefold/core/format/simpleperf"
	"github.com/tracefold/tracefold/core/format/speedscope"
	"github.com/tracefold/tracefold/core/input"
)

var samplerFormats = []input.Format{
	{Name: "speedscope", DetectMember: speedscope.DetectMember, Read: speedscope.Read, Write: speedscope.Write},
	{Name: "dhat", DetectMember: dhat.DetectMember, Read: dhat.Read},
	{Name: "simpleperf", Binary: true, Detect: simpleperf.Detect, Read: simpleperf.Read},
	{Name: "art", Binary: true, Detect: art.Detect, Read: art.Read},
	{Name: "pprof", Binary: true, Detect: pprof.Detect, Read: pprof.Read, Write: pprof.Write},
	{Name: "perf", Detect: perf.Detect, Read: perf.Read},
	{Name: "folded", Detect: folded.Detect, Read: folded.Read, Write: folded.Write},
}
