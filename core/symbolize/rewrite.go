package symbolize

import (
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/symbolize/demangle"
)

// maxChain is how many frames one address may have: a depth is one byte.
const maxChain = 256

// rewriter copies the stacks that are in use to new tables, and puts a chain of
// frames in the place of each address that has a symbol.
type rewriter struct {
	old     *profile.Profile
	new     *profile.Builder
	modules []module
	// jit holds the JIT code of the process in hand.
	jit []*module
	// lacksPIDs is set for the default output of perf script, in which each thread
	// looks like a process. Maps lie at random addresses, so any may be tried.
	lacksPIDs bool
	// called marks the frames that stand for a traced call of a whole function.
	called []bool

	// These are indexed by old rows. An index is the new one plus 1, or 0.
	stacks, funcs, symbols []int32
	chains                 []chain

	pending      []int32
	names, files textCache
	symbolIndex  map[symbolKey]int32
}

// chain is the new frames of an old one, outermost first. Their rows are adjacent.
type chain struct {
	first, length int32
}

type symbolKey struct {
	lib, name int32
	start     float64
}

func rewrite(old *profile.Profile, modules []module) *profile.Profile {
	p := *old
	p.Stacks, p.Frames, p.Funcs, p.Symbols = profile.StackTable{}, profile.FrameTable{}, profile.FuncTable{}, profile.SymbolTable{}
	p.Resources.Table().Clip()
	p.Sources.Table().Clip()
	r := rewriter{
		old: old, new: profile.NewBuilder(&p), modules: modules, called: calledFrames(old),
		stacks: make([]int32, old.Stacks.Len()), funcs: make([]int32, old.Funcs.Len()), symbols: make([]int32, old.Symbols.Len()),
		chains:      make([]chain, old.Frames.Len()),
		symbolIndex: map[symbolKey]int32{},
	}
	r.lacksPIDs = old.Format == "perf" && !slices.ContainsFunc(old.Threads, func(t *profile.Thread) bool { return t.PID != t.TID })
	p.Threads = make([]*profile.Thread, len(old.Threads))
	for i, t := range old.Threads {
		p.Threads[i] = r.thread(*t)
	}
	p.Libs = slices.Clone(old.Libs)
	for _, m := range modules {
		if m.layout != nil {
			p.Libs[m.Lib].SetFileOffsets(false)
		}
		// Or else Firefox Profiler would ask its symbol server again.
		p.Meta.Symbolicated = p.Meta.Symbolicated || m.symbols != nil
	}
	return &p
}

func calledFrames(p *profile.Profile) []bool {
	called := make([]bool, p.Frames.Len())
	for _, t := range p.Threads {
		for _, stack := range t.Calls.Stack {
			called[p.Stacks.Frame[stack]] = true
		}
	}
	return called
}

func (r *rewriter) thread(t profile.Thread) *profile.Thread {
	var jit []*module
	for i := len(r.old.Libs); i < len(r.modules); i++ {
		if m := &r.modules[i]; m.pid == t.PID || m.pid == "" {
			jit = append(jit, m)
		}
	}
	if jit == nil && r.lacksPIDs {
		for i := len(r.old.Libs); i < len(r.modules); i++ {
			jit = append(jit, &r.modules[i])
		}
	}
	// Processes share stacks, but one address may be other JIT code in each.
	if !slices.Equal(jit, r.jit) {
		r.jit = jit
		clear(r.stacks)
		for frame, lib := range r.old.Frames.Lib {
			if lib == profile.None {
				r.chains[frame] = chain{}
			}
		}
	}
	for _, table := range t.Tables() {
		for _, c := range table.Columns {
			if c.Ref == profile.StackRef {
				*c.Ints = slices.Clone(*c.Ints)
				for part := range slices.Chunk(*c.Ints, 4096) {
					r.renumber(part)
				}
			}
		}
	}
	return &t
}

func (r *rewriter) renumber(stacks []int32) {
	for i, old := range stacks {
		if old != profile.None {
			if r.stacks[old] == 0 {
				r.addStack(old)
			}
			stacks[i] = r.stacks[old] - 1
		}
	}
}

func (r *rewriter) addStack(old int32) {
	stacks := &r.old.Stacks
	r.pending = r.pending[:0]
	for ; old != profile.None && r.stacks[old] == 0; old = stacks.Prefix[old] {
		r.pending = append(r.pending, old)
	}
	stack := int32(profile.None)
	if old != profile.None {
		stack = r.stacks[old] - 1
	}
	for i := len(r.pending) - 1; i >= 0; i-- {
		old := r.pending[i]
		if !r.isReplacedInline(old) {
			c := r.chain(stacks.Frame[old])
			for frame := c.first; frame < c.first+c.length; frame++ {
				stack = r.new.Stack(stack, frame)
			}
		}
		r.stacks[old] = stack + 1
	}
}

// isReplacedInline reports whether a stack ends in an inlined frame of an earlier
// symbolizing, which the new chain of its outer frame stands for.
func (r *rewriter) isReplacedInline(stack int32) bool {
	frames, frame, prefix := &r.old.Frames, r.old.Stacks.Frame[stack], r.old.Stacks.Prefix[stack]
	if frames.InlineDepth[frame] == 0 || prefix == profile.None {
		return false
	}
	outer := r.old.Stacks.Frame[prefix]
	if frames.Lib[outer] != frames.Lib[frame] || frames.Address[outer] != frames.Address[frame] || frames.InlineDepth[outer] >= frames.InlineDepth[frame] {
		return false
	}
	_, symbol := r.lookUp(int(frame))
	return symbol != nil
}

// lookUp returns a frame with its final address, and its symbol if it has one.
func (r *rewriter) lookUp(frame int) (profile.Frame, *Symbol) {
	f := r.old.Frames.Row(int32(frame))
	if isNative(r.old, frame) {
		m := &r.modules[f.Lib]
		i := m.indexOf(uint64(f.Address))
		if f.Address = float64(m.address(i)); r.called[frame] && m.had[i] != nothing {
			return f, nil // a tracer knows best what it called
		}
		return f, m.symbol(i)
	}
	if address, ok := bareAddress(r.old, frame); ok {
		for _, m := range r.jit {
			if symbol := m.symbol(m.indexOf(address)); symbol != nil {
				return f, symbol
			}
		}
	}
	return f, nil
}

func (r *rewriter) chain(frame int32) chain {
	c := &r.chains[frame]
	if c.length == 0 {
		c.first = int32(r.new.Frames.Len())
		switch f, symbol := r.lookUp(int(frame)); {
		case symbol == nil:
			r.keep(f, f.Address != r.old.Frames.Address[frame])
		case r.called[frame]:
			r.expand(f, symbol, 1)
		default:
			r.expand(f, symbol, maxChain)
		}
		c.length = int32(r.new.Frames.Len()) - c.first
	}
	return *c
}

// keep adds a frame that has no new symbol.
func (r *rewriter) keep(f profile.Frame, moved bool) {
	if moved && profile.IsAddressName(r.old.FuncName(f.Func)) {
		f.Func = r.new.AddressFrame(f.Lib, uint64(f.Address)).Func
	} else {
		if r.funcs[f.Func] == 0 {
			r.funcs[f.Func] = r.new.Func(r.old.Funcs.Row(f.Func)) + 1
		}
		f.Func = r.funcs[f.Func] - 1
	}
	if old, t := f.Symbol, &r.old.Symbols; old != profile.None {
		if r.symbols[old] == 0 {
			start := t.Address[old]
			if l := r.modules[t.Lib[old]].layout; l != nil {
				start = float64(l.relative(uint64(start)))
			}
			r.symbols[old] = r.nativeSymbol(symbolKey{t.Lib[old], t.Name[old], start}, t.Size[old]) + 1
		}
		f.Symbol = r.symbols[old] - 1
	}
	r.new.Frames.Add(f)
}

// expand adds the outermost frames of a symbol. They keep the category of f.
func (r *rewriter) expand(f profile.Frame, symbol *Symbol, limit int) {
	resource := r.old.Funcs.Resource[f.Func]
	if resource == profile.None && f.Lib != profile.None {
		resource = r.new.LibraryResource(r.old.Libs[f.Lib].Name)
	}
	f.Symbol, f.Column, f.Location = profile.None, profile.None, profile.None
	if symbol.Start != nil && f.Lib != profile.None {
		size := math.NaN()
		if symbol.Size > 0 {
			size = float64(symbol.Size)
		}
		f.Symbol = r.nativeSymbol(symbolKey{f.Lib, r.name(symbol.outer().Function), float64(*symbol.Start)}, size)
	}
	depth := 0
	for _, frame := range slices.Backward(symbol.Frames) {
		if frame.Function == "" || depth == limit {
			continue
		}
		fn := profile.FuncNamed(r.name(frame.Function))
		fn.Resource, fn.Source = resource, r.file(frame.File)
		if f.Func, f.InlineDepth, f.Line = r.new.Func(fn), uint8(depth), frame.Line; f.Line <= 0 {
			f.Line = profile.None
		}
		r.new.Frames.Add(f)
		depth++
	}
}

func (r *rewriter) name(mangled string) int32 {
	return r.names.get(mangled, func() int32 { return r.new.Strings.Intern(demangle.Name(mangled)) })
}

func (r *rewriter) file(name string) int32 {
	return r.files.get(name, func() int32 { return r.new.File(name) })
}

func (r *rewriter) nativeSymbol(key symbolKey, size float64) int32 {
	return profile.Remember(r.symbolIndex, key, func() int32 { return r.new.Symbols.Add(key.lib, key.name, key.start, size) })
}

// textCache is profile.Remember for long texts, which Go's maps hash slowly in WebAssembly.
type textCache struct {
	keys   profile.Strings
	values []int32
}

func (c *textCache) get(key string, create func() int32) int32 {
	i := c.keys.Intern(key)
	if int(i) == len(c.values) {
		c.values = append(c.values, create())
	}
	return c.values[i]
}
