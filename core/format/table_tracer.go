package format

import "github.com/tracefold/tracefold/core/input"

var tracerFormats = []input.Format{}
