package format

import (
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// Open reads the files as one valid profile.
func Open(files []input.File, options input.Options) (*profile.Profile, error) {
	if len(files) != 1 {
		return nil, fault.New(fault.Usage, "expected one input, got %d", len(files))
	}
	p, err := openFile(files[0], options)
	return p, fault.InFile(err, files[0].Name)
}

func openFile(file input.File, options input.Options) (*profile.Profile, error) {
	head, err := readHead(file)
	if err != nil {
		return nil, err
	}
	format, file, err := detect(file, head)
	if err != nil {
		return nil, err
	}
	if format == nil {
		return nil, fault.At(fault.UnknownFormat, 0, "this is not a profile in any format that Tracefold reads")
	}
	p, err := format.Read(file, options)
	if err != nil {
		return nil, err
	}
	p.Format = format.Name
	return p, p.Validate()
}
