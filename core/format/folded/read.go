// Package folded reads and writes folded stacks: lines of "root;...;leaf weight".
package folded

import (
	"bytes"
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
	end := len(line)
	for end > 0 && sampled.IsBlank(line[end-1]) {
		end--
	}
	start := end
	for start > 0 && !sampled.IsBlank(line[start-1]) {
		start--
	}
	if start == 0 {
		return nil, 0, false
	}
	stack, number := sampled.Trim(line[:start]), line[start:end]
	if whole := sampled.Decimal(number); whole >= 0 {
		return stack, float64(whole), true
	}
	if number[0] > '9' || len(number) > 32 {
		return nil, 0, false
	}
	weight, err := strconv.ParseFloat(string(number), 64)
	return stack, weight, err == nil && !math.IsInf(weight, 0)
}

type reader struct {
	*profile.Builder
	frames []int32 // by the string index of a name
	// The stack of the line before, and where each of its frames ends.
	previous []byte
	ends     []frameEnd
}

type frameEnd struct{ offset, stack int32 }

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
				unit = sampled.UnitNamed(string(sampled.Trim(name)))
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

// stack looks up only the frames that the line before did not start with. Most
// files are sorted, and so those are few.
func (r *reader) stack(text []byte) int32 {
	start, kept, stack := 0, 0, int32(profile.None)
	for same := sampled.CommonPrefix(text, r.previous); kept < len(r.ends) && int(r.ends[kept].offset) < same; kept++ {
		start, stack = int(r.ends[kept].offset)+1, r.ends[kept].stack
	}
	r.previous, r.ends = append(r.previous[:start], text[start:]...), r.ends[:kept]
	for start <= len(text) {
		end := start + sampled.Index(text[start:], ';')
		// Some tools end each frame with the separator, the last one too.
		if start < len(text) || start == 0 {
			name := r.Strings.InternBytes(text[start:end])
			if int(name) >= len(r.frames) || r.frames[name] == profile.None {
				r.addFrame(name)
			}
			stack = r.Stack(stack, r.frames[name])
			r.ends = append(r.ends, frameEnd{int32(end), stack})
		}
		start = end + 1
	}
	return stack
}

func (r *reader) addFrame(name int32) {
	for int(name) >= len(r.frames) {
		r.frames = profile.Push(r.frames, profile.None)
	}
	text := r.Strings.Bytes(name)
	if len(text) == 0 {
		unknown := r.Strings.Intern(sampled.Unknown)
		if int(unknown) >= len(r.frames) || r.frames[unknown] == profile.None {
			r.addFrame(unknown)
		}
		r.frames[name] = r.frames[unknown]
		return
	}
	frame := profile.FrameOf(r.Funcs.Add(profile.FuncNamed(name)))
	// These are the annotations of FlameGraph.
	if bytes.HasSuffix(text, []byte("_[k]")) {
		frame.Category, frame.Subcategory = r.Meta.Category("Kernel", "orange"), 0
	} else if bytes.HasSuffix(text, []byte("_[j]")) {
		frame.Category, frame.Subcategory = r.Meta.Category("JIT", "green"), 0
	}
	r.frames[name] = r.Frames.Add(frame)
}
