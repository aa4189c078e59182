package symbolize

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/symbolize/demangle"
)

// WriteSyms writes the symbols found so far as a .syms.json. Attaching that to
// the same input gives the same profile. It is samply's format, with members that
// samply passes over for what it lacks: file offsets and JIT code. With no
// symbols to write, it fails before it writes anything.
func (s *Session) WriteSyms(out io.Writer) error {
	modules := s.snapshot()
	if !slices.ContainsFunc(modules, func(m module) bool { return m.symbols != nil }) {
		code, why := fault.NotFound, s.current.Notices[len(s.opened.Notices):]
		if slices.ContainsFunc(modules, func(m module) bool { return m.refusal.mismatch }) {
			code = fault.Mismatch
		}
		return fault.New(code, "%s", strings.Join(append([]string{"no address of the profile got a symbol, so there is nothing to write."}, why...), " "))
	}
	var w symsWriter
	w.strings.Intern("UNKNOWN") // samply has this first
	libraries, jit := w.modules(modules[:len(s.opened.Libs)]), w.modules(modules[len(s.opened.Libs):])
	// The strings come first, since they tell the format.
	text := []byte(`{"string_table":[`)
	for i := range int32(w.strings.Len()) {
		text = jsonwrite.AppendString(separate(text), w.strings.Get(i))
	}
	text = append(append(text, `],"data":`...), libraries...)
	if len(modules) > len(s.opened.Libs) {
		text = append(append(text, `,"jit_data":`...), jit...)
	}
	_, err := out.Write(append(text, "}\n"...))
	return err
}

type symsWriter struct {
	strings profile.Strings
	names   textCache
}

// separate puts a comma after an element, but not after the start of a list.
func separate(list []byte) []byte {
	if list[len(list)-1] == '[' {
		return list
	}
	return append(list, ',')
}

func appendNumbers(list []byte, numbers ...uint64) []byte {
	list = append(separate(list), '[')
	for _, n := range numbers {
		list = strconv.AppendUint(separate(list), n, 10)
	}
	return append(list, ']')
}

func (w *symsWriter) modules(modules []module) []byte {
	list := []byte("[")
	for i := range modules {
		if m := &modules[i]; m.symbols != nil || m.layout != nil {
			list = append(separate(list), w.module(m).JSON()...)
		}
	}
	return append(list, ']')
}

func (w *symsWriter) module(m *module) (o profile.Object) {
	id := cmp.Or(m.id, m.adopted)
	o.SetText("debug_name", cmp.Or(m.DebugName, m.Name))
	o.SetText("debug_id", debugID(id.breakpad))
	o.SetText("code_id", id.code)
	if !m.id.known() && m.Path != "" { // to tell apart modules of one name
		o.SetText("path", m.Path)
	}
	if m.needsLayout() {
		o.SetBool("file_offsets", true)
	} else if m.layout != nil {
		segments := []byte("[")
		for _, s := range m.layout {
			segments = appendNumbers(segments, s.offset, s.size, s.relative)
		}
		o.Set("segments", append(segments, ']'))
	}
	// An entry has one chain of frames, so a function has as many as it has chains.
	table, known, entries := []byte("["), []byte("["), map[string]int{}
	for i, symbol := range m.symbols {
		if symbol != nil {
			entry := w.symbol(symbol, m.address(i))
			known = appendNumbers(known, m.address(i), uint64(profile.Remember(entries, string(entry), func() int {
				table = append(separate(table), entry...)
				return len(entries)
			})))
		}
	}
	o.Set("symbol_table", append(table, ']'))
	o.Set("known_addresses", append(known, ']'))
	return o
}

// debugID spells a Breakpad id as a UUID, followed by the age unless that is 0.
func debugID(breakpad string) string {
	if breakpad == "" {
		breakpad = strings.Repeat("0", 33)
	}
	id := strings.ToLower(breakpad)
	if len(id) < 33 {
		return id
	}
	return strings.TrimSuffix(strings.Join([]string{id[:8], id[8:12], id[12:16], id[16:20], id[20:32], id[32:]}, "-"), "-0")
}

func (w *symsWriter) name(mangled string) int64 {
	return int64(w.names.get(mangled, func() int32 { return w.strings.Intern(demangle.Name(mangled)) }))
}

func (w *symsWriter) symbol(s *Symbol, address uint64) []byte {
	text := strconv.AppendUint([]byte(`{"rva":`), *cmp.Or(s.Start, &address), 10)
	if s.Start == nil {
		text = append(text, `,"rva_unknown":true`...)
	}
	if s.Size > 0 {
		text = strconv.AppendUint(append(text, `,"size":`...), s.Size, 10)
	}
	text = jsonwrite.AppendInt(append(text, `,"symbol":`...), w.name(s.outer().Function))
	if s.detail() == nameOnly && s.outer().File == "" {
		return append(text, '}')
	}
	text = append(text, `,"frames":[`...)
	for _, f := range s.Frames {
		text = jsonwrite.AppendInt(append(separate(text), `{"function":`...), w.name(f.Function))
		if f.File != "" {
			text = jsonwrite.AppendInt(append(text, `,"file":`...), int64(w.strings.Intern(f.File)))
		}
		if f.Line > 0 {
			text = jsonwrite.AppendInt(append(text, `,"line":`...), int64(f.Line))
		}
		text = append(text, '}')
	}
	return append(text, "]}"...)
}
