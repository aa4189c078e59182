package input

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// AsText returns the file and its head as UTF-8 with no byte order mark.
func (f File) AsText(head []byte) (File, []byte) {
	if len(head) == 0 || head[0] < 0xef { // the lowest first byte of a mark
		return f, head
	}
	decoder := func() transform.Transformer { return unicode.BOMOverride(encoding.Nop.NewDecoder()) }
	text, _, _ := transform.Bytes(decoder(), head)
	if bytes.Equal(text, head) {
		return f, head
	}
	// The decoder asks for 4 KiB at a time, too little for a call to the host.
	open := func() io.Reader {
		return transform.NewReader(bufio.NewReaderSize(f.Open(), HeadSize), decoder())
	}
	return File{Name: f.Name, Size: -1, Open: open}, text
}
