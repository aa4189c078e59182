package query

import "github.com/tracefold/tracefold/core/message"

// Number is a float64 that also decodes from an integer.
type Number = message.Number
