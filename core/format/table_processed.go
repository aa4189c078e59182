package format

import "github.com/tracefold/tracefold/core/input"

var processedFormats = []input.Format{}
