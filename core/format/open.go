package format

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/edit"
	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/container"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// Open reads the profiles in the files, and in the containers among them, as
// one valid profile. It also returns the binaries and symbol files that it came
// across, for the caller to symbolize with; options.Symbols is not among them.
//
// A file that is no profile is an error if the user named it. Of several files,
// those with "/" in their names are taken to come from a folder, and like the
// members of an archive they may be anything.
func Open(files []input.File, options input.Options) (*profile.Profile, []input.File, error) {
	s, err := surveyOf(files)
	if err != nil {
		return nil, nil, err
	}
	chosen, err := s.choose(options.Member)
	if err != nil {
		return nil, nil, err
	}
	for _, c := range chosen { // before the long work of reading the others
		if c.err != nil {
			return nil, nil, c.err
		}
	}
	options.Symbols = slices.Concat(options.Symbols, s.symbols)
	profiles := make([]*profile.Profile, len(chosen))
	for i, c := range chosen {
		profiles[i], err = c.read(options)
		if err = s.walker.Verify(err); err != nil {
			return nil, nil, fault.InFile(err, c.name)
		}
	}
	mixed, err := checkWeights(profiles, options.Weight)
	if err != nil {
		return nil, nil, err
	}
	if i := slices.IndexFunc(profiles, func(p *profile.Profile) bool { return p.Meta.InTicks() != profiles[0].Meta.InTicks() }); i >= 0 {
		return nil, nil, fault.New(fault.Mismatch, "%s and %s cannot be opened as one: only one of them counts time in ticks", chosen[0].name, chosen[i].name)
	}
	p, err := combine(profiles, options.Keep)
	if err != nil {
		return nil, nil, err
	}
	if len(mixed) > 1 {
		p.Notices = append(p.Notices, "The inputs weigh different things, which add up where their unit is the same: "+strings.Join(mixed, ", ")+".")
	}
	if options.Member == "" {
		s.noteUnconverted(p)
	}
	return p, s.symbols, nil
}

func (c candidate) read(options input.Options) (p *profile.Profile, err error) {
	span := options.Keep.Range
	if span != nil && !c.format.KeepsRange {
		options.Keep = input.Keep{} // the first event may be in any thread
	}
	if c.folder {
		p, err = c.format.ReadFolder(c.files, options)
	} else {
		p, err = c.format.Read(c.files[0], options)
	}
	if err != nil {
		return nil, err
	}
	p.Format = cmp.Or(p.Format, c.format.Name)
	if err = p.Validate(); err != nil || span == nil {
		return p, err
	}
	var first float64
	if !c.format.KeepsRange {
		first, _ = p.Span()
	}
	return edit.Range(p, first+span[0], first+span[1]), nil
}

// checkWeights refuses a wanted weight that no reader has looked for, unless it
// is just the unit. It returns the kinds of weight that are in use.
func checkWeights(profiles []*profile.Profile, wanted string) (kinds []string, err error) {
	isUnit := false
	for _, p := range profiles {
		if len(p.Weights) > 0 && !slices.Contains(kinds, p.Weights[0]) {
			kinds = append(kinds, p.Weights[0])
		}
		isUnit = isUnit || slices.ContainsFunc(p.Threads, func(t *profile.Thread) bool { return t.Samples.WeightType == wanted })
	}
	if wanted != "" && kinds == nil && !isUnit {
		return nil, fault.New(fault.NotFound, "no weight is named %q: the %s format has no kinds of weight to choose from", wanted, profiles[0].Format)
	}
	return kinds, nil
}

func (s *survey) noteUnconverted(p *profile.Profile) {
	const shown = 5
	for _, err := range s.unconverted[:min(len(s.unconverted), shown)] {
		p.Notices = append(p.Notices, "Left out "+err.Error())
	}
	if more := len(s.unconverted) - shown; more > 0 {
		p.Notices = append(p.Notices, "Left out "+strconv.Itoa(more)+" more files that may be recordings.")
	}
}

// Entry is one profile among the inputs.
type Entry struct {
	// Name is its path, and the value of Options.Member that opens it alone.
	Name string
	// Format is "" for a file that cannot be read; opening it tells why.
	Format string
}

// List returns the profiles that Open would read as one, without reading them.
func List(files []input.File) ([]Entry, error) {
	s, err := surveyOf(files)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(s.candidates))
	for i, c := range s.candidates {
		entries[i].Name = c.name
		if c.format != nil {
			entries[i].Format = c.format.Name
		}
	}
	return entries, nil
}

// Unpack returns the files with each container replaced by what it holds. A
// compressed file loses the ending of its name that says so.
func Unpack(files []input.File) (unpacked []input.File, err error) {
	walker := container.Walker{File: func(leaf container.Leaf) {
		unpacked, err = append(unpacked, plainFile(leaf)), cmp.Or(err, leaf.Err)
	}}
	if walker.Walk(files); err != nil {
		return nil, err
	}
	return unpacked, nil
}

// combine merges the profiles, and drops the threads that are not wanted. It
// chooses first, since merging renames the ids that several inputs have.
func combine(profiles []*profile.Profile, keep input.Keep) (*profile.Profile, error) {
	if len(keep.Threads) == 0 {
		return edit.Merge(profiles), nil
	}
	var known []string
	for i, p := range profiles {
		var wanted []*profile.Thread
		for _, t := range p.Threads {
			if known = append(known, t.TID, t.Name); keep.Thread(t.TID, t.Name) {
				wanted = append(wanted, t)
			}
		}
		if len(wanted) < len(p.Threads) {
			profiles[i] = edit.Compact(edit.KeepThreads(p, wanted))
		}
	}
	for _, name := range keep.Threads {
		if !slices.Contains(known, name) {
			return nil, fault.Unknown(fault.NotFound, "thread", name, slices.Values(known))
		}
	}
	return edit.Merge(profiles), nil
}
