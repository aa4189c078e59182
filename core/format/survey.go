package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/container"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/symbolize"
)

// candidate is a profile among the inputs, or a damaged file that may be one.
type candidate struct {
	name   string
	format *input.Format // nil if err is set
	// files is the directory if folder is set, or else one file.
	files  []input.File
	folder bool
	err    error
}

// survey is what the inputs hold.
type survey struct {
	walker     container.Walker
	candidates []candidate
	// doubtful holds the files of folders and archives that may be other text.
	doubtful []candidate
	symbols  []input.File
	// unread holds the files of folders and archives that are no profiles for
	// us, and unconverted those among them that another tool could make one of.
	unread, unconverted []error
}

// surveyOf sorts the inputs. It fails if they hold no profile.
func surveyOf(files []input.File) (*survey, error) {
	if len(files) == 0 {
		return nil, fault.New(fault.Empty, "there are no files to open")
	}
	s := new(survey)
	s.walker = container.Walker{Folder: s.claimFolder, File: s.sortFile}
	s.walker.Walk(files)
	if len(s.candidates) == 0 {
		s.candidates, s.doubtful = s.doubtful, nil
	}
	for _, c := range s.doubtful {
		s.unconverted = append(s.unconverted, fault.InFile(fault.New(fault.UnknownFormat,
			"this may be a profile in the %s format, or other text; name it to open it", c.format.Name), c.name))
	}
	switch {
	case len(s.candidates) > 0:
		return s, nil
	case len(s.unconverted) > 0:
		return nil, s.unconverted[0]
	case len(s.symbols) > 0:
		return nil, fault.InFile(fault.At(fault.UnknownFormat, 0,
			"this is a binary or symbol file, not a profile; open a profile, and add this file for its symbols"), s.symbols[0].Name)
	case len(s.unread) == 1:
		return nil, s.unread[0]
	case len(s.unread) > 1:
		first := fault.From(s.unread[0], fault.UnknownFormat)
		first.Code = fault.UnknownFormat
		return nil, fmt.Errorf("none of the %d files is a profile; for example, %w", len(s.unread), first)
	}
	return nil, fault.InFile(fault.New(fault.Empty, "the archive holds no files"), files[0].Name)
}

func (s *survey) claimFolder(name string, files []input.File) bool {
	format := detectFolder(files)
	if format != nil {
		s.candidates = append(s.candidates, candidate{name: name, format: format, files: files, folder: true})
	}
	return format != nil
}

func (s *survey) sortFile(leaf container.Leaf) {
	if leaf.Err != nil {
		s.candidates = append(s.candidates, candidate{name: leaf.Name, err: leaf.Err})
		return
	}
	_, textHead := leaf.AsText(leaf.Head)
	if isSymbolFile(textHead) {
		s.symbols = append(s.symbols, plainFile(leaf))
		return
	}
	format, file, err := detect(leaf.File, leaf.Head)
	if format != nil {
		c := candidate{name: leaf.Name, format: format, files: []input.File{file}}
		if !leaf.Named && format.Doubt != nil && format.Doubt(textHead) {
			s.doubtful = append(s.doubtful, c)
		} else {
			s.candidates = append(s.candidates, c)
		}
		return
	}
	// JSON that is cut off, or whose container fails, may well be a profile. JSON
	// that breaks the syntax is more often a settings file with comments.
	damaged, recording := false, true
	if err == nil {
		recording, err = unknown(textHead)
	} else if failure := fault.From(err, fault.IO); failure.Code != fault.Malformed || failure.File != "" {
		damaged = true
	}
	switch err = fault.InFile(err, leaf.Name); {
	case leaf.Named || damaged:
		s.candidates = append(s.candidates, candidate{name: leaf.Name, err: err})
	case recording:
		s.unconverted = append(s.unconverted, err)
	default:
		s.unread = append(s.unread, err)
	}
}

// plainFile returns a leaf under the name that a profile would know it by.
func plainFile(leaf container.Leaf) input.File {
	leaf.Name = leaf.PlainName()
	return leaf.File
}

// choose returns the candidates that Options.Member names.
func (s *survey) choose(member string) ([]candidate, error) {
	if member == "" {
		return s.candidates, nil
	}
	var names, tails []string
	var chosen []candidate
	for _, c := range slices.Concat(s.candidates, s.doubtful) {
		if c.name == member {
			return []candidate{c}, nil
		}
		if strings.HasSuffix(c.name, "/"+member) {
			chosen, tails = append(chosen, c), append(tails, c.name)
		}
		names = append(names, c.name)
	}
	switch len(chosen) {
	case 0:
		return nil, fault.Unknown(fault.NotFound, "profile among the inputs", member, slices.Values(names))
	case 1:
		return chosen, nil
	}
	return nil, fault.New(fault.Usage, "%d profiles are named %q, such as %s and %s; give more of the path", len(chosen), member, tails[0], tails[1])
}

// isSymbolFile also knows the YAML that `llvm-xray extract` writes.
func isSymbolFile(head []byte) bool { return symbolize.IsSymbolFile(head) || symbolize.IsXRayMap(head) }
