// Package gecko reads the raw profiles that Firefox writes.
//
// One pass streams every process into columns, whatever the order of its keys.
// Samples and markers take their final form at once, but keep the indexes of
// their own thread until all tables are known; see assemble.
package gecko

import (
	"bytes"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

const (
	oldestVersion = 3
	newestVersion = 36
	// wrapperKey holds the profile in files that the developer tools saved.
	wrapperKey = "profile"
)

// DetectMember recognizes a raw profile by its meta object.
func DetectMember(key string, value func() []byte) bool {
	switch key {
	case "meta":
		meta := profile.ParseObject(value())
		return meta.Float("version") >= 0 && !meta.Has("preprocessedProfileVersion") && (meta.Has("interval") || meta.Has("startTime"))
	case wrapperKey:
		if text := value(); bytes.HasPrefix(text, []byte("{")) {
			meta, wrapped := findMeta(jsonscan.FromBytes(text))
			return !wrapped && meta != nil && DetectMember("meta", meta.JSON)
		}
	}
	return false
}

// reader holds what the processes of one profile share.
type reader struct {
	*profile.Builder
	keep    input.Keep
	version int
	root    *process
	// unknownPIDs counts the threads that were given a pid.
	unknownPIDs int
	// threadStrings holds the string tables of all threads, one after another.
	threadStrings profile.Texts
	tables        tableReader
	markers       markerReader
}

// Read converts a raw profile to a processed one.
func Read(file input.File, options input.Options) (*profile.Profile, error) {
	// Everything depends on the root's meta, which Firefox writes near the start.
	s := jsonscan.New(file.Open())
	meta, wrapped := findMeta(s)
	if s.Err() != nil {
		return nil, s.Err()
	}
	r := &reader{Builder: profile.NewBuilder(profile.New()), keep: options.Keep, root: &process{meta: meta}}
	if err := r.start(meta); err != nil {
		return nil, err
	}
	s = jsonscan.New(file.Open())
	if wrapped {
		r.readWrapper(s)
	} else {
		r.readProcess(s, r.root)
	}
	if err := s.End(); err != nil {
		return nil, err
	}
	return r.Profile, r.assemble()
}

// findMeta reads as far as the root's meta, and reports whether the profile is
// inside a wrapper.
func findMeta(s *jsonscan.Scanner) (meta profile.Object, wrapped bool) {
	for s.Object(); s.NextKey(); {
		switch key := string(s.Key); {
		case key == "meta":
			return profile.ReadObject(s), wrapped
		case key == wrapperKey && !wrapped && s.Accept('{'):
			wrapped = true
		default:
			s.Skip()
		}
	}
	return nil, wrapped
}

func (r *reader) start(meta profile.Object) error {
	version := meta.Float("version")
	switch {
	case version > newestVersion:
		return fault.New(fault.Unsupported, "this Gecko profile has version %v, and the newest that Tracefold reads is %d", version, newestVersion)
	case !(version >= oldestVersion):
		return fault.New(fault.Unsupported, "this Gecko profile has version %v, and the oldest that Tracefold reads is %d", version, oldestVersion)
	}
	r.version = int(version)
	r.Meta = convertMeta(meta)
	if err := r.addSchemas(meta); err != nil {
		return err
	}
	r.upgradeMeta()
	r.markers = markerReader{p: r.Profile, recent: new(jsonscan.RecentObjects)}
	return nil
}

func (r *reader) readWrapper(s *jsonscan.Scanner) {
	for s.Object(); s.NextKey(); {
		if string(s.Key) == wrapperKey {
			r.readProcess(s, r.root)
		} else {
			s.Skip()
		}
	}
}
