// Package format holds the table of formats, and opens files by their content.
package format

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// table lists every format. Detection asks in this order, so formats with
// loose signatures come last.
var table = slices.Concat([]input.Format{}, processedFormats, nativeFormats, tracerFormats, samplerFormats)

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
