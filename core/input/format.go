package input

import (
	"io"

	"github.com/tracefold/tracefold/core/profile"
)

// Options are the user's choices for reading.
type Options struct {
	// Weight picks a kind of weight where the input has several. "" is the one
	// that the format's own tool shows.
	Weight string
	// Symbols are the binaries and symbol files that came with the input,
	// unpacked. Only a format that cannot name its frames later needs them.
	Symbols []File
	// Member picks one of the profiles in archives and folders, by its path or
	// the last parts of it. "" opens all of them as one.
	Member string
	// Keep limits what is loaded, for inputs that are too large for memory.
	Keep Keep
}

// Format is one entry of the format table. It sets the functions that apply.
// A reader need not validate its profile or name the file in its errors.
type Format struct {
	// Name is the format's name in options and in output.
	Name string

	// Binary formats see the bytes as they are. The others see UTF-8 with no
	// byte order mark, whatever the file's encoding; line ends stay as they are.
	Binary bool
	// Detect recognizes the format by the first HeadSize bytes, or all if fewer.
	Detect func(head []byte) bool
	// Doubt says that a head which Detect took may as well be other text. Beside
	// other profiles in a folder, such a file opens only if the user names it.
	Doubt func(head []byte) bool
	// DetectMember recognizes a JSON object by one of its top-level members. It
	// is offered each in turn until some format claims one, so it must claim only
	// what no other format has. Calling value reads the whole value.
	DetectMember func(key string, value func() []byte) bool
	Read         func(file File, options Options) (*profile.Profile, error)
	// KeepsRange says that time 0 is the first event of the input, even where
	// the reader has left that event out for Options.Keep.
	KeepsRange bool

	// DetectFolder and ReadFolder take the place of the above for a format that
	// is a folder. They get the files of one directory, and Name is a full path.
	DetectFolder func(files []File) bool
	ReadFolder   func(files []File, options Options) (*profile.Profile, error)

	// Write streams a valid profile, which it must not change.
	Write func(w io.Writer, p *profile.Profile) error
}

// HeadSize is how much of a file Detect sees.
const HeadSize = 64 << 10
