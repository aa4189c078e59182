package format

import "github.com/tracefold/tracefold/core/input"

var samplerFormats = []input.Format{}
