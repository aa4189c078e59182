// Package folded reads and writes folded stacks: lines of "root;...;leaf weight".
package folded

import (
	"bytes"
	"cmp"
	"math"
	"strconv"

	"github.com/tracefold/tracefold/core/format/sampled"
	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// unitComment starts the line by which our own files keep their unit.
const unitComment = "# unit: "

// Detect wants nearly all lines to end in a weight. Text in which no line has
// two frames must have no other lines at all.
func Detect(head []byte) bool {
	if !sampled.IsText(head) {
		return false
	}
	stacks, others, nested, ours := 0, 0, false, bytes.HasPrefix(head, []byte(unitComment))
	for line := range bytes.Lines(head) {
		if len(head) == input.HeadSize && line[len(line)-1] != '\n' {
			// The first stack may be longer than the head.
			if stacks+others == 0 && bytes.Count(line, []byte(";")) >= 16 && bytes.Count(line, []byte(`"`)) < 16 {
				return true
			}
			break
		}
		line = bytes.TrimRight(line, "\r\n")
		switch stack, _, ok := split(line); {
		case isComment(line):
		case ok:
			stacks, nested = stacks+1, nested || bytes.Contains(stack, []byte(";"))
		default:
			others++
		}
	}
	return (others == 0 && (stacks > 0 || ours)) || (nested && stacks >= others)
}

// Doubt is for text that reads like prose: no line has two frames, and the one
// frame of some line has several words, as in "Recorded with version 2".
func Doubt(head []byte) bool {
	if bytes.Contains(head, []byte(";")) || bytes.HasPrefix(head, []byte(unitComment)) {
		return false
	}
	for line := range bytes.Lines(head) {
		line = bytes.TrimRight(line, "\r\n")
		if stack, _, ok := split(line); ok && !isComment(line) && bytes.Contains(stack, []byte(" ")) {
			return true
		}
	}
	return false
}

// isComment tells blank lines and remarks from a stack whose root is a name
// such as the private method #run.
func isComment(line []byte) bool {
	if len(line) > 0 && line[0] != '#' && line[0] != '/' {
		return sampled.IsBlank(line[0]) && len(sampled.Trim(line)) == 0
	}
	if len(line) > 0 && line[0] == '/' && !bytes.HasPrefix(line, []byte("//")) {
		return false
	}
	stack, _, ok := split(line)
	root := stack[:sampled.Index(stack, ';')]
	return !ok || bytes.ContainsAny(root, " \t") || len(bytes.Trim(root, "#/")) == 0
}

// split takes the weight off the end of a line.
func split(line []byte) (stack []byte, weight float64, ok bool) {
	stack, number := sampled.CutLastField(line)
	if len(stack) == 0 {
		return nil, 0, false
	}
	stack = sampled.Trim(stack)
	if whole := sampled.Decimal(number); whole >= 0 {
		return stack, float64(whole), true
	}
	if number[0] > '9' || len(number) > 32 {
		return nil, 0, false
	}
	weight, err := strconv.ParseFloat(string(number), 64)
	return stack, weight, err == nil && !math.IsInf(weight, 0)
}

// reader gives a name one index as a string, as a function and as a frame.
type reader struct{ *profile.Builder }

// Read returns one thread with one sample for each line.
func Read(file input.File, _ input.Options) (*profile.Profile, error) {
	r := reader{Builder: sampled.NewBuilder("Folded stacks")}
	unit := sampled.UnitNamed("")
	var stacks profile.Growing[int32]
	var weights profile.Growing[float64]
	lines := sampled.NewLines(file.Open())
	for lines.Next() {
		if isComment(lines.Line) {
			if name, ok := bytes.CutPrefix(lines.Line, []byte(unitComment)); ok && stacks.Len() == 0 {
				unit = sampled.AdoptUnit(r.Profile, string(sampled.Trim(name)))
			}
		} else if stack, weight, ok := split(lines.Line); ok {
			stacks.Add(r.stack(stack))
			weights.Add(weight)
		} else {
			lines.Skip()
		}
	}
	lines.NoteSkipped(r.Profile, "a stack with a weight")
	thread := profile.NewThread("main", "0", "0")
	thread.Samples = sampled.Untimed(stacks.Take(), weights.Take(), unit)
	r.Threads = append(r.Threads, thread)
	return r.Profile, lines.Err()
}

func (r *reader) stack(text []byte) int32 {
	stack := int32(profile.None)
	// Some tools end each frame with the separator, the last one too.
	for start := 0; start < len(text) || start == 0; {
		// The likeliest callee is the first that the stack had, and needs no search.
		if next := int(stack + 1); next < r.Stacks.Len() && r.Stacks.Prefix[next] == stack {
			name := r.Strings.Get(r.Stacks.Frame[next])
			if end := start + len(name); end < len(text) && text[end] == ';' && profile.SameText(name, profile.AsString(text[start:end])) {
				stack, start = stack+1, end+1
				continue
			}
		}
		end := start + sampled.Index(text[start:], ';')
		name := r.Strings.Intern(cmp.Or(profile.AsString(text[start:end]), sampled.Unknown))
		if int(name) == r.Frames.Len() {
			r.addFrame(name)
		}
		stack, start = sampled.Child(r.Builder, stack, name), end+1
	}
	return stack
}

func (r *reader) addFrame(name int32) {
	text := r.Strings.Bytes(name)
	frame := profile.FrameOf(r.Funcs.Add(profile.FuncNamed(name)))
	// These are the annotations of FlameGraph.
	if bytes.HasSuffix(text, []byte("_[k]")) {
		frame.Category, frame.Subcategory = r.Meta.Category("Kernel", "orange"), 0
	} else if bytes.HasSuffix(text, []byte("_[j]")) {
		frame.Category, frame.Subcategory = r.Meta.Category("JIT", "green"), 0
	}
	r.Frames.Add(frame)
}
