package uftrace

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
)

// maxNotices keeps a recording of thousands of tasks from burying its reader.
const maxNotices = 40

// folder holds the files of a recording by their base names, and collects what
// is wrong with them. Damage to one file never costs the records of another.
type folder struct {
	files map[string]input.File
	// names is sorted, so that the result does not depend on the host's order.
	names   []string
	notices []string
	noticed map[string]bool
	// failure is the first failure of the host to read a file.
	failure error
}

func newFolder(files []input.File) *folder {
	dir := &folder{files: map[string]input.File{}, noticed: map[string]bool{}}
	for _, file := range files {
		dir.files[path.Base(file.Name)] = file
		dir.names = append(dir.names, path.Base(file.Name))
	}
	slices.Sort(dir.names)
	return dir
}

func (d *folder) has(name string) bool {
	_, ok := d.files[name]
	return ok
}

func (d *folder) path(name string) string { return d.files[name].Name }

// matching yields the names with a prefix and a suffix, and what is between.
func (d *folder) matching(prefix, suffix string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		first, _ := slices.BinarySearch(d.names, prefix)
		for _, name := range d.names[first:] {
			rest, hasPrefix := strings.CutPrefix(name, prefix)
			middle, hasSuffix := strings.CutSuffix(rest, suffix)
			if !hasPrefix || hasSuffix && !yield(name, middle) {
				return
			}
		}
	}
}

// notice says something about a file, once.
func (d *folder) notice(name, format string, args ...any) {
	text := name + " " + fmt.Sprintf(format, args...)
	if !d.noticed[text] {
		d.noticed[text] = true
		d.notices = append(d.notices, text)
	}
}

// report returns the notices for the profile.
func (d *folder) report() []string {
	if more := len(d.notices) - maxNotices; more > 1 {
		return append(d.notices[:maxNotices], fmt.Sprintf("and %d more notices about the files of this recording", more))
	}
	return d.notices
}

// failed handles an error from reading a file. What was read before a damaged
// place in an archive is kept, but a failure of the host ends the reading.
func (d *folder) failed(name string, err error) {
	if found := fault.From(err, fault.Malformed); found.Code == fault.Truncated || found.Code == fault.Malformed {
		d.notice(name, "could not be read to its end: %v", err)
	} else if d.failure == nil {
		d.failure = fault.InFile(err, d.path(name))
	}
}

// read returns the content of an optional file.
func (d *folder) read(name string) (data []byte, found bool) {
	file, found := d.files[name]
	if !found {
		return nil, false
	}
	data, err := file.ReadAll()
	if err != nil {
		d.failed(name, err)
	}
	return data, true
}

// need is read for a file whose absence has a consequence.
func (d *folder) need(name, consequence string) (data []byte, found bool) {
	if data, found = d.read(name); !found {
		d.notice(name, "is missing; %s", consequence)
	}
	return data, found
}

// wholeLines yields the lines of a file that uftrace wrote. It ends every
// line, so a last one with no end was cut and cannot be trusted.
func (d *folder) wholeLines(name string, data []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(string(data)) {
			if !strings.HasSuffix(line, "\n") {
				d.notice(name, "is cut off at byte %d; its whole lines are kept", len(data))
			} else if !yield(strings.TrimRight(line, "\r\n")) {
				return
			}
		}
	}
}
