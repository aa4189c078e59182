package format

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/jsonscan"
)

// readHead returns the first input.HeadSize bytes of a file.
func readHead(file input.File) ([]byte, error) {
	head := make([]byte, input.HeadSize)
	n, err := io.ReadFull(file.Open(), head)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return head[:n], err
}

// asText returns the file as UTF-8 with no byte order mark.
func asText(file input.File, head []byte) (input.File, []byte) {
	decoder := func() transform.Transformer { return unicode.BOMOverride(encoding.Nop.NewDecoder()) }
	text, _, _ := transform.Bytes(decoder(), head)
	if bytes.Equal(text, head) {
		return file, head
	}
	open := func() io.Reader { return transform.NewReader(file.Open(), decoder()) }
	return input.File{Name: file.Name, Size: -1, Open: open}, text
}

// detect finds the format of a file that is not a container. It returns the
// file as that format's reader wants it, or a nil format if none claims it.
func detect(file input.File, head []byte) (*input.Format, input.File, error) {
	text, textHead := asText(file, head)
	var jsonErr error
	if bytes.HasPrefix(bytes.TrimSpace(textHead), []byte("{")) {
		var format *input.Format
		if format, jsonErr = detectObject(text); format != nil {
			return format, text, nil
		}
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
	if jsonErr == nil && len(bytes.TrimSpace(textHead)) == 0 {
		return nil, file, fault.At(fault.Empty, 0, "the file is empty")
	}
	return nil, file, jsonErr
}

// detectObject offers the members of a JSON object to the formats in turn.
func detectObject(file input.File) (*input.Format, error) {
	s := jsonscan.New(file.Open())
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
			if claims := table[i].DetectMember; claims != nil && claims(key, value) {
				return &table[i], nil
			}
		}
		if raw == nil {
			s.Skip()
		}
	}
	return nil, s.Err()
}
