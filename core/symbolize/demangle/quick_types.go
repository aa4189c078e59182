package demangle

import "slices"

// shape is what it takes to build another type on the text of one.
type shape struct {
	kind kind
	// tail is the length of the text that follows the place of a "*", as the
	// parameters of a function do.
	tail int32
}

type kind uint8

const (
	plain kind = iota
	pointer
	constant
	lvalue
	rvalue
	function
	array
	// The rest are template arguments that nothing is built on.
	value
	pack
	expansion
)

func (s shape) isSimple() bool { return s.tail == 0 }

var builtins = [256]string{
	'v': "void", 'w': "wchar_t", 'b': "bool", 'c': "char", 'a': "signed char", 'h': "unsigned char",
	's': "short", 't': "unsigned short", 'i': "int", 'j': "unsigned int", 'l': "long", 'm': "unsigned long",
	'x': "long long", 'y': "unsigned long long", 'n': "__int128", 'o': "unsigned __int128",
	'f': "float", 'd': "double", 'e': "long double", 'g': "__float128", 'z': "...",
}

// longBuiltins are those that follow a "D".
var longBuiltins = [256]string{
	'n': "decltype(nullptr)", 'i': "char32_t", 's': "char16_t", 'u': "char8_t", 'a': "auto", 'c': "decltype(auto)",
}

func (q *quick) anyType() (s shape) {
	q.step()
	c := q.peek(0)
	if name := builtins[c]; name != "" {
		q.at++
		q.write(name)
		q.lastName = ""
		return s
	}
	m, isNew := q.begin(), true
	switch {
	case c == 'S' && q.peek(1) != 't':
		q.at++
		if s, isNew = q.backReference(false), q.peek(0) == 'I'; isNew {
			q.require(s == shape{})
			q.templateArguments()
		}
	case c == 'N' || c == 'S' || c == 'Z' || isDigit(c):
		info := q.name()
		q.require(info.qualifiers == "" && !info.isStructor)
	case c == 'T':
		s = q.templateParameter()
		q.require(q.peek(0) != 'I')
	case c == 'D':
		name := longBuiltins[q.peek(1)]
		q.require(name != "")
		q.at += 2
		q.write(name)
		isNew = false
	default:
		q.at++
		s, q.lastName = q.compoundType(c), ""
	}
	if isNew {
		q.remember(m, s, false)
	}
	q.dependent = q.dependent || m.dependent
	return s
}

func (q *quick) compoundType(code byte) shape {
	switch code {
	case 'P':
		inner := q.anyType()
		q.require(inner.kind != lvalue && inner.kind != rvalue)
		return q.declare(inner, "*", pointer)
	case 'R', 'O':
		return q.reference(code)
	case 'K':
		q.require(q.peek(0) != 'K')
		inner := q.anyType()
		if inner.kind == constant {
			return inner
		}
		q.require(inner.kind < function)
		if inner.kind == lvalue || inner.kind == rvalue {
			q.require(inner.isSimple())
			q.write(" const")
			return shape{kind: expansion}
		}
		return q.declare(inner, " const", constant)
	case 'F':
		q.require(q.anyType().isSimple())
		q.write(" ")
		start := len(q.out)
		q.parameters()
		q.require(q.accept('E'))
		return shape{function, int32(len(q.out) - start)}
	case 'A':
		size := q.digits()
		q.require(q.accept('_') && q.anyType().isSimple())
		q.write(" [")
		q.write(size)
		q.write("]")
		return shape{array, int32(len(size) + len(" []"))}
	}
	panic(giveUp{})
}

// reference collapses a reference to a reference, as C++ does.
func (q *quick) reference(code byte) shape {
	next := q.peek(0)
	inner := q.anyType()
	// Only a template parameter leads to one.
	q.require((inner.kind != lvalue && inner.kind != rvalue) || (q.dependent && (next == 'T' || next == 'S')))
	switch {
	case inner.kind == lvalue || (inner.kind == rvalue && code == 'O'):
		return inner
	case inner.kind == rvalue:
		q.require(inner.isSimple())
		q.cut(len(q.out) - 1)
		return shape{kind: lvalue}
	case code == 'R':
		return q.declare(inner, "&", lvalue)
	default:
		return q.declare(inner, "&&", rvalue)
	}
}

// declare adds a "*" or the like to the type that has just been written.
func (q *quick) declare(inner shape, text string, result kind) shape {
	q.require(inner.kind < value)
	if inner.isSimple() {
		q.write(text)
		return shape{kind: result}
	}
	place := len(q.out) - int(inner.tail)
	switch inner.kind {
	case function:
		text, inner.tail = "("+text+")", inner.tail+1
	case array:
		text, inner.tail = " ("+text+")", inner.tail+1
	}
	q.disturb(place)
	q.out = slices.Insert(q.out, place, []byte(text)...)
	return shape{result, inner.tail}
}

// listedType reads a parameter or an argument. If that is the expansion of a
// pack, it reads the pattern once for each element.
func (q *quick) listedType() shape {
	if q.peek(0) != 'D' || q.peek(1) != 'p' {
		return q.anyType()
	}
	q.require(q.element == noPack)
	m, replaying, packSize := q.begin(), q.replaying, q.packSize
	q.packSize = noPack
	for q.element = 0; q.element == 0 || q.element < q.packSize; q.element++ {
		q.at = m.from + len("Dp")
		q.separate(m.start)
		q.anyType()
		q.replaying = true
	}
	if q.require(q.packSize != noPack); q.packSize == 0 {
		q.cut(m.start)
	}
	q.element, q.replaying, q.packSize = noPack, replaying, packSize
	q.remember(m, shape{kind: expansion}, false)
	return shape{kind: expansion}
}
