package demangle

import "sync"

// quick demangles the common part of the Itanium C++ ABI's grammar straight to
// text, and gives up on the rest. The library builds a tree and walks it again
// for each back reference, which in WebAssembly takes longer than all the rest
// of symbolizing a C++ program. Both spell a name alike.
type quick struct {
	in  string
	at  int
	out []byte
	// steps bounds the work, since back references can be read again and again.
	steps int

	substitutions []substitution
	// arguments holds those of each template that has been read, elements those
	// of each pack, and unfinished the lists that are still being read. A
	// template parameter refers to an argument in scope.
	arguments, elements, unfinished []piece
	scope                           argumentList
	// replaying is set while text is read a second time, and adds no substitutions.
	replaying bool
	// dependent is set by each template parameter.
	dependent bool
	// element is the place in a pack that is being expanded, and packSize its length.
	element, packSize int
	// lastName is what a constructor would be called.
	lastName string
}

// piece is the text of a type or a template argument. For a pack, start and end
// count elements instead.
type piece struct {
	start, end int
	shape
}

type argumentList struct{ first, count int }

// substitution is a type or a prefix of a name that a back reference may repeat.
type substitution struct {
	piece
	from, to int // in the symbol
	isPrefix bool
	// reread is set if the text has been changed, or depends on where it is used.
	reread   bool
	lastName string
}

const (
	noPack = -1
	// The library takes what is longer or more work.
	maxQuickText  = 32 << 10
	maxQuickSteps = 4000
)

type giveUp struct{}

var quickPool = sync.Pool{New: func() any { return new(quick) }}

func viaQuick(mangled string) (name string, ok bool) {
	if len(mangled) < 3 || mangled[:2] != "_Z" {
		return "", false
	}
	q := quickPool.Get().(*quick)
	defer func() {
		quickPool.Put(q)
		if problem := recover(); problem != nil && problem != (giveUp{}) {
			panic(problem)
		}
	}()
	*q = quick{
		in: mangled, at: 2, element: noPack,
		out: q.out[:0], substitutions: q.substitutions[:0],
		arguments: q.arguments[:0], elements: q.elements[:0], unfinished: q.unfinished[:0],
	}
	q.encoding(false)
	q.require(q.at == len(q.in))
	return string(q.out), true
}

func (q *quick) require(condition bool) {
	if !condition {
		panic(giveUp{})
	}
}

func (q *quick) step() {
	q.steps++
	q.require(q.steps < maxQuickSteps && len(q.out) < maxQuickText)
}

func (q *quick) peek(ahead int) byte {
	if q.at+ahead < len(q.in) {
		return q.in[q.at+ahead]
	}
	return 0
}

func (q *quick) accept(c byte) bool {
	if q.at < len(q.in) && q.in[q.at] == c {
		q.at++
		return true
	}
	return false
}

func (q *quick) write(text string) { q.out = append(q.out, text...) }

func (q *quick) lastByte() byte { return q.out[len(q.out)-1] }

func isDigit(c byte) bool { return c-'0' <= 9 }

// digits reads a decimal number as it is written.
func (q *quick) digits() string {
	from := q.at
	for isDigit(q.peek(0)) {
		q.at++
	}
	q.require(q.at > from)
	return q.in[from:q.at]
}

// index reads "_" as 0, "0_" as 1 and so on.
func (q *quick) index(base int) (index int) {
	if q.accept('_') {
		return 0
	}
	for ; !q.accept('_'); q.at++ {
		c := q.peek(0)
		digit := int(c - '0')
		if !isDigit(c) {
			digit = int(c-'A') + 10
		}
		q.require(digit < base && index < maxMangled)
		index = index*base + digit
	}
	return index + 1
}

// mark is where a type or name begins, and whether what came before was dependent.
type mark struct {
	from, start int
	dependent   bool
}

func (q *quick) begin() mark {
	m := mark{q.at, len(q.out), q.dependent}
	q.dependent = false
	return m
}

// remember adds what has been read since m to the substitutions.
func (q *quick) remember(m mark, s shape, isPrefix bool) {
	if !q.replaying {
		q.substitutions = append(q.substitutions, substitution{piece{m.start, len(q.out), s}, m.from, q.at, isPrefix, q.dependent, q.lastName})
	}
}

// disturb is called before the text from some place on is moved or removed.
func (q *quick) disturb(place int) {
	for i := range q.substitutions {
		if s := &q.substitutions[i]; s.end > place {
			s.reread = true
		}
	}
}

func (q *quick) cut(place int) {
	q.disturb(place)
	q.out = q.out[:place]
}

// backReference reads what follows an "S", other than "t".
func (q *quick) backReference(inPrefix bool) shape {
	if c := q.peek(0); c >= 'a' {
		q.abbreviation(inPrefix)
		return shape{}
	}
	index := q.index(36)
	q.require(index < len(q.substitutions))
	s := &q.substitutions[index]
	if q.lastName = s.lastName; !s.reread {
		q.out = append(q.out, q.out[s.start:s.end]...)
		return s.shape
	}
	in, at, replaying, result := q.in, q.at, q.replaying, shape{}
	if q.in, q.at, q.replaying = in[:s.to], s.from, true; s.isPrefix {
		q.prefix()
	} else {
		result = q.anyType()
	}
	q.require(q.at == len(q.in))
	q.in, q.at, q.replaying = in, at, replaying
	return result
}

func (q *quick) abbreviation(inPrefix bool) {
	const stream = "<char, std::char_traits<char> >"
	var short, arguments string
	switch q.peek(0) {
	case 'a':
		q.lastName = "allocator"
	case 'b':
		q.lastName = "basic_string"
	case 's':
		q.lastName, short, arguments = "basic_string", "string", "<char, std::char_traits<char>, std::allocator<char> >"
	case 'i':
		q.lastName, short, arguments = "basic_istream", "istream", stream
	case 'o':
		q.lastName, short, arguments = "basic_ostream", "ostream", stream
	case 'd':
		q.lastName, short, arguments = "basic_iostream", "iostream", stream
	default:
		q.require(false)
	}
	q.at++
	q.write("std::")
	if next := q.peek(0); short == "" || (inPrefix && (next == 'C' || next == 'D')) {
		q.write(q.lastName)
		q.write(arguments)
	} else {
		q.write(short)
	}
}
