package format

import (
	"bytes"

	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/jsonscan"
)

// detect finds the format of a file that is not a container, and returns the
// file as that format's reader wants it. If no format claims it, the error is
// nil or says how the file fails to be JSON.
func detect(file input.File, head []byte) (*input.Format, input.File, error) {
	text, textHead := file.AsText(head)
	var jsonErr error
	if startsObject(textHead) {
		// The head nearly always decides, and is in memory.
		format, err := detectObject(jsonscan.FromBytes(textHead))
		if err != nil && len(head) == input.HeadSize {
			if format = detectLongMember(textHead); format == nil {
				format, err = detectObject(jsonscan.New(text.Open()))
			}
		}
		if format != nil {
			return format, text, nil
		}
		jsonErr = err
	}
	for i := range table {
		switch format := &table[i]; {
		case format.Detect == nil:
		case format.Binary && format.Detect(head):
			return format, file, nil
		case !format.Binary && format.Detect(textHead):
			return format, text, nil
		}
	}
	return nil, file, jsonErr
}

// detectLongMember asks the JSON formats that can tell from the start of a
// member, which saves reading all of it twice.
func detectLongMember(head []byte) *input.Format {
	for i := range table {
		if format := &table[i]; format.DetectMember != nil && format.Detect != nil && !format.Binary && format.Detect(head) {
			return format
		}
	}
	return nil
}

// startsObject tells JSON from text that merely starts with a brace, such as
// the folded stacks of PHP's {main}.
func startsObject(text []byte) bool {
	rest, ok := bytes.CutPrefix(bytes.TrimSpace(text), []byte("{"))
	rest = bytes.TrimSpace(rest)
	return ok && (len(rest) == 0 || rest[0] == '"')
}

// detectObject offers the members of a JSON object to the formats in turn.
func detectObject(s *jsonscan.Scanner) (*input.Format, error) {
	for s.Object(); s.NextKey(); {
		key := string(s.Key)
		var raw []byte
		value := func() []byte {
			if raw == nil {
				raw = s.Raw()
			}
			return raw
		}
		for i := range table {
			if claims := table[i].DetectMember; claims != nil && claims(key, value) && s.Err() == nil {
				return &table[i], nil
			}
		}
		if raw == nil {
			s.Skip()
		}
	}
	return nil, s.Err()
}

// detectFolder finds the format of a directory, or nil.
func detectFolder(files []input.File) *input.Format {
	for i := range table {
		if claims := table[i].DetectFolder; claims != nil && claims(files) {
			return &table[i]
		}
	}
	return nil
}
