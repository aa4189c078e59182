package symbolize

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/tracefold/tracefold/core/input"
	"github.com/tracefold/tracefold/core/profile"
)

// breakpadFile is a Breakpad symbol file. It is read as a stream, and only what
// the addresses need is kept, apart from the names of files and inlined functions.
type breakpadFile struct{ file input.File }

func openBreakpad(file input.File, head []byte) source {
	line, _, _ := bytes.Cut(head, []byte("\n"))
	module := strings.SplitN(strings.TrimSpace(string(line)), " ", 5) // MODULE os arch id name
	s := source{resolver: breakpadFile{file}, arch: module[2], name: strings.Join(module[4:], "")}
	code := ""
	if _, rest, ok := bytes.Cut(head, []byte("\nINFO CODE_ID ")); ok && module[1] != "windows" {
		// On Windows it is only a time and a size, and the debug id decides.
		code = string(rest[:max(bytes.IndexAny(rest, " \r\n"), 0)])
	}
	s.identity = newIdentity(module[3], code)
	return s
}

// breakpadPlace is a line of a file.
type breakpadPlace struct{ file, line int32 }

var nowhere = breakpadPlace{file: profile.None}

// breakpadHit is what the records say of one address.
type breakpadHit struct {
	function *function
	place    breakpadPlace
	// calls has the inlined calls, outermost first.
	calls []breakpadCall
}

type breakpadCall struct {
	origin int32
	place  breakpadPlace
}

type breakpadReader struct {
	addresses []uint64
	hits      []breakpadHit
	// names holds those of files and of inlined functions, by kind and number.
	names     profile.Texts
	nameIndex profile.PairIndex
	// publics has, at the index of an address, the last PUBLIC or FUNC that starts
	// between it and the address before.
	publics []function

	functions, lines claims
	depths           []claims
	// wanted is the function in hand, if it holds any address.
	wanted *function
}

const (
	fileName = iota
	originName
)

func (b breakpadFile) resolve(addresses []uint64) ([]*Symbol, error) {
	n := len(addresses)
	r := breakpadReader{
		addresses: addresses, hits: make([]breakpadHit, n), publics: make([]function, n),
		functions: newClaims(n), lines: newClaims(n),
	}
	if err := eachLine(b.file, "Breakpad symbol file", r.read); err != nil {
		return nil, err
	}
	symbols := make([]*Symbol, n)
	var public function
	for i, hit := range r.hits {
		if r.publics[i] != (function{}) {
			public = r.publics[i]
		}
		if hit.function != nil {
			symbols[i] = r.symbol(hit)
		} else if public.name != "" {
			symbols[i] = &Symbol{Frames: []Frame{{Function: public.name}}, Start: new(public.start)}
		}
	}
	return symbols, nil
}

func (r *breakpadReader) symbol(hit breakpadHit) *Symbol {
	name := func(kind, number int32) string { return r.names.Get(r.nameIndex.Find(kind, number)) }
	var frames []Frame
	place := hit.place
	for _, call := range slices.Backward(hit.calls) {
		frames = append(frames, Frame{name(originName, call.origin), name(fileName, place.file), place.line})
		place = call.place
	}
	frames = append(frames, Frame{hit.function.name, name(fileName, place.file), place.line})
	for i := range frames { // so that the names of the whole file can be freed
		frames[i].Function, frames[i].File = strings.Clone(frames[i].Function), strings.Clone(frames[i].File)
	}
	return &Symbol{frames, new(hit.function.start), hit.function.size}
}

func (f *fields) decimal() int32 { return int32(min(f.number(10), math.MaxInt32)) }

func (r *breakpadReader) read(line []byte) bool {
	f := fields{rest: line}
	switch first := line[0]; {
	case (first >= '0' && first <= '9') || (first >= 'a' && first <= 'f'):
		if r.wanted != nil {
			r.readLine(&f)
		}
	case f.word("INLINE "):
		if r.wanted != nil {
			r.readInline(&f)
		}
	case f.word("FUNC "):
		r.readFunction(&f)
	case f.word("PUBLIC "):
		f.word("m ")
		start, _ := f.number(16), f.number(16)
		r.noteStart(start, f.rest)
	case f.word("FILE "):
		r.readName(fileName, &f)
	case f.word("INLINE_ORIGIN "):
		r.readName(originName, &f)
	default: // MODULE, INFO, STACK and whatever the format may gain
		return first >= 'A' && first <= 'Z'
	}
	return !f.bad
}

func (r *breakpadReader) readName(kind int32, f *fields) {
	number := f.decimal()
	r.nameIndex.Intern(kind, number, r.names.Add(f.rest))
}

// noteStart notes a PUBLIC, or with no name a FUNC, which ends the PUBLIC before it.
func (r *breakpadReader) noteStart(start uint64, name []byte) {
	if i, _ := slices.BinarySearch(r.addresses, start); i < len(r.addresses) {
		if last := &r.publics[i]; start > last.start || *last == (function{}) || (start == last.start && name == nil) {
			*last = function{name: string(name), start: start, limit: math.MaxUint64}
		}
	}
}

func (r *breakpadReader) readFunction(f *fields) {
	f.word("m ")
	start, size, _ := f.number(16), f.number(16), f.number(16)
	r.noteStart(start, nil)
	r.wanted = nil
	low, high := within(r.addresses, start, size)
	r.functions.take(low, high, func(i int) {
		if r.wanted == nil {
			r.wanted = &function{name: string(f.rest), start: start, size: size}
		}
		r.hits[i] = breakpadHit{function: r.wanted, place: nowhere}
	})
}

func (r *breakpadReader) readLine(f *fields) {
	start, size, line, file := f.number(16), f.number(16), f.decimal(), f.decimal()
	r.take(r.lines, start, size, func(hit *breakpadHit) { hit.place = breakpadPlace{file, line} })
}

func (r *breakpadReader) readInline(f *fields) {
	depth, line, file, origin := int(f.decimal()), f.decimal(), f.decimal(), f.decimal()
	if depth == len(r.depths) && depth < maxChain {
		r.depths = append(r.depths, newClaims(len(r.addresses)))
	}
	for len(f.rest) > 0 && !f.bad && depth < len(r.depths) {
		r.take(r.depths[depth], f.number(16), f.number(16), func(hit *breakpadHit) {
			if len(hit.calls) == depth {
				hit.calls = append(hit.calls, breakpadCall{origin, breakpadPlace{file, line}})
			}
		})
	}
}

// take visits the addresses in a piece of the function in hand.
func (r *breakpadReader) take(c claims, start, size uint64, visit func(*breakpadHit)) {
	low, high := within(r.addresses, start, size)
	c.take(low, high, func(i int) {
		if r.hits[i].function == r.wanted {
			visit(&r.hits[i])
		}
	})
}
