package format

import (
	"github.com/tracefold/tracefold/core/format/gecko"
	"github.com/tracefold/tracefold/core/format/processed"
	"github.com/tracefold/tracefold/core/input"
)

var processedFormats = []input.Format{
	{Name: "gecko", DetectMember: gecko.DetectMember, Read: gecko.Read},
	{Name: "firefox", Write: processed.Write},
}
