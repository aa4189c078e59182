package format

import (
	"github.com/tracefold/tracefold/core/format/depthtrace"
	"github.com/tracefold/tracefold/core/format/traceevent"
	"github.com/tracefold/tracefold/core/format/v8profile"
	"github.com/tracefold/tracefold/core/input"
)

var tracerFormats = []input.Format{traceevent.Format, v8profile.CPU, v8profile.Heap, depthtrace.Report}
