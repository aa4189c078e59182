package container

import (
	"archive/zip"
	"bufio"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
)

const zipEncrypted = 1 // a bit of a member's flags

func (w *Walker) listZip(file input.File, room *allowance) ([]input.File, error) {
	if file.At == nil {
		var whole spool
		if err := w.hold(&whole, file.Open(), math.MaxInt64); err != nil {
			return nil, err
		}
		file = input.FromReaderAt(file.Name, &whole, whole.size)
	}
	archive, err := zip.NewReader(file.At, file.Size)
	if errors.Is(err, zip.ErrFormat) {
		return nil, fault.At(fault.Truncated, file.Size, "the zip file is cut off or damaged: it does not end in a list of its files")
	} else if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, damaged("zip", file.Size, err)
	}
	archive.RegisterDecompressor(zip.Deflate, func(packed io.Reader) io.ReadCloser {
		return flate.NewReader(bufio.NewReaderSize(packed, readSize))
	})
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor(zstd.WithDecoderMaxWindow(maxZstdWindow)))

	var members []input.File
	var total uint64
	for _, entry := range archive.File {
		// Some Windows tools separate the parts of a path with backslashes.
		inner := strings.ReplaceAll(entry.Name, `\`, "/")
		if !entry.Mode().IsRegular() || strings.HasSuffix(inner, "/") {
			continue
		}
		name, err := w.memberName(file, inner)
		if err != nil {
			return nil, err
		}
		total += min(entry.UncompressedSize64, maxExpansion+1)
		if err := room.check(total); err != nil {
			return nil, err
		}
		member := w.decoded(name, "zip", room, func() (io.Reader, error) { return openZipEntry(entry) })
		member.Size = int64(entry.UncompressedSize64)
		members = append(members, member)
	}
	return members, nil
}

func openZipEntry(entry *zip.File) (io.Reader, error) {
	if entry.Flags&zipEncrypted != 0 {
		return nil, fault.New(fault.Unsupported, "the file is encrypted; unpack the archive first")
	}
	content, err := entry.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, fault.New(fault.Unsupported, "zip method %d is not supported, only store, deflate and zstd; unpack the archive first", entry.Method)
	}
	if errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	}
	return content, err
}
