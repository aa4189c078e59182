package format

import (
	"github.com/tracefold/tracefold/core/format/gecko"
	"github.com/tracefold/tracefold/core/format/processed"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

const processedName = "firefox"

var processedFormats = []input.Format{
	{Name: "gecko", DetectMember: gecko.DetectMember, Read: readGecko},
	{Name: processedName, DetectMember: processed.DetectMember, Read: processed.Read, Write: processed.Write},
	{Name: "jslb", Binary: true, Detect: processed.DetectSlabs, Read: processed.ReadSlabs, Write: processed.WriteSlabs},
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
