// Package fault defines the errors that reach users: a code for programs, and
// the cause and the place in words for people.
package fault

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Code classifies an error. The values are part of the public API.
type Code string

// The codes that the core raises.
const (
	Empty         Code = "empty"          // the input holds nothing to show
	UnknownFormat Code = "unknown-format" // the input is no profile that we read
	Truncated     Code = "truncated"      // the input ends too early
	Malformed     Code = "malformed"      // the input breaks the rules of its format
	Unsupported   Code = "unsupported"    // a version or variant that we do not handle
	Limit         Code = "limit"          // the input is past a documented limit
	OutOfMemory   Code = "out-of-memory"  // the input cannot fit, though a part of it may
	Mismatch      Code = "mismatch"       // inputs that do not belong together
	NotFound      Code = "not-found"      // a name that no profile involved has
	Usage         Code = "usage"          // an option or step that makes no sense
	IO            Code = "io"             // the host could not read or write
	Internal      Code = "internal"       // a fault of ours
)

// NoOffset is the Offset of an error that has no place in a file.
const NoOffset = -1

// Error is an error with a code and, where known, a place.
type Error struct {
	Code Code
	File string
	// Offset counts bytes of the file after any decompression.
	Offset int64
	cause  error
}

// New formats a cause as fmt.Errorf does.
func New(code Code, format string, args ...any) error {
	return At(code, NoOffset, format, args...)
}

// At is New with a byte offset.
func At(code Code, offset int64, format string, args ...any) error {
	return &Error{Code: code, Offset: offset, cause: fmt.Errorf(format, args...)}
}

func (e *Error) Error() string {
	text := e.cause.Error()
	if e.Offset != NoOffset {
		text += " (at byte " + strconv.FormatInt(e.Offset, 10) + ")"
	}
	if e.File != "" {
		text = e.File + ": " + text
	}
	return text
}

func (e *Error) Unwrap() error { return e.cause }

// From returns a copy of the *Error in err, or err itself under the given code
// if it holds none. Text that was wrapped around an *Error is kept.
func From(err error, otherwise Code) *Error {
	inner, ok := errors.AsType[*Error](err)
	if !ok {
		return &Error{Code: otherwise, Offset: NoOffset, cause: err}
	}
	found := *inner
	if before, after, ok := strings.Cut(err.Error(), inner.Error()); ok {
		found.cause = fmt.Errorf("%s%w%s", before, inner.cause, after)
	}
	return &found
}

// InFile names the file that err is about, unless it names one already. An
// error without a code, such as a library's, counts as malformed input.
func InFile(err error, file string) error {
	if err == nil {
		return nil
	}
	found := From(err, Malformed)
	if found.File == "" {
		found.File = file
	}
	return found
}
