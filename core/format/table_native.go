package format

import (
	"github.com/tracefold/tracefold/core/format/uftrace"
	"github.com/tracefold/tracefold/core/format/xray"
	"github.com/tracefold/tracefold/core/input"
)

var nativeFormats = []input.Format{uftrace.Format, xray.Format}
