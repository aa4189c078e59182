package demangle

import (
	"slices"
	"strconv"
	"strings"
)

// nameInfo is what a function's name says about the rest of its symbol.
type nameInfo struct {
	isTemplate bool
	arguments  argumentList
	// Constructors and destructors have no return type.
	isStructor bool
	qualifiers string
}

// encoding reads a function or a variable. One that only encloses a local name
// is shown without its return type.
func (q *quick) encoding(encloses bool) {
	q.step()
	start, scope, dependent := len(q.out), q.scope, q.dependent
	name := q.name()
	if c := q.peek(0); c == 0 || c == 'E' {
		q.require(name.qualifiers == "")
		return
	}
	nameEnd, element := len(q.out), q.element
	if name.isTemplate {
		q.scope, q.element, dependent = name.arguments, noPack, q.dependent
	}
	if name.isTemplate && !name.isStructor {
		if q.require(q.anyType().isSimple()); encloses {
			q.cut(nameEnd)
		}
	}
	returnEnd := len(q.out)
	q.parameters()
	q.write(name.qualifiers)
	if returnEnd > nameEnd {
		end := len(q.out)
		q.out = append(append(append(q.out, q.out[nameEnd:returnEnd]...), ' '), q.out[start:nameEnd]...)
		q.out = slices.Delete(append(q.out, q.out[returnEnd:end]...), start, end)
	}
	if name.isTemplate {
		q.scope, q.element, q.dependent = scope, element, dependent
	}
}

func (q *quick) name() (info nameInfo) {
	switch {
	case q.accept('N'):
		qualifiers := ""
		if q.accept('K') {
			qualifiers = " const"
		}
		if q.accept('R') {
			qualifiers += " &"
		} else if q.accept('O') {
			qualifiers += " &&"
		}
		info = q.prefix()
		info.qualifiers = qualifiers
		q.require(q.accept('E'))
	case q.accept('Z'):
		q.encoding(true)
		q.require(q.accept('E') && q.peek(0) != 's' && q.peek(0) != 'd' && q.peek(0) != 'Z')
		q.write("::")
		if info = q.name(); q.accept('_') { // tells apart equal names in one function
			q.require(len(q.digits()) == 1)
		}
	default:
		m := q.begin()
		if q.accept('S') {
			q.require(q.accept('t'))
			q.write("std::")
		}
		if q.require(!q.unqualifiedName()); q.peek(0) == 'I' {
			q.remember(m, shape{}, true)
			info = nameInfo{isTemplate: true, arguments: q.templateArguments()}
		}
		q.dependent = q.dependent || m.dependent
	}
	return info
}

// prefix reads the parts of a nested name.
func (q *quick) prefix() (info nameInfo) {
	m := q.begin()
	for first := true; ; first = false {
		q.step()
		isNew := true
		switch c := q.peek(0); {
		case c == 'I':
			q.require(!first && !info.isTemplate)
			info.isTemplate, info.arguments = true, q.templateArguments()
		case first && c == 'S' && q.peek(1) == 't':
			q.at += 2
			q.write("std::")
			q.require(!q.unqualifiedName())
		case first && c == 'S':
			q.at++
			q.require(q.backReference(true) == shape{} && q.peek(0) != 'E')
			isNew = false
		case first && c == 'T':
			q.require(q.templateParameter() == shape{} && q.peek(0) != 'E')
		default:
			if !first {
				q.write("::")
			}
			info = nameInfo{isStructor: q.unqualifiedName()}
			q.require(!first || !info.isStructor)
		}
		if c := q.peek(0); c == 'E' || c == 0 {
			q.dependent = q.dependent || m.dependent
			return info
		}
		if isNew {
			q.remember(m, shape{}, true)
		}
	}
}

func (q *quick) unqualifiedName() (isStructor bool) {
	lastName := ""
	switch c, next := q.peek(0), q.peek(1); {
	case isDigit(c), c == 'L' && isDigit(next):
		local := q.accept('L')
		if lastName = q.identifier(); strings.HasPrefix(lastName, "_GLOBAL_") {
			q.require(strings.HasPrefix(lastName, "_GLOBAL__N"))
			lastName = "(anonymous namespace)"
		}
		q.require(!local || q.peek(0) != '_')
		q.write(lastName)
	case c == 'C' && next >= '1' && next <= '5', c == 'D' && next >= '0' && next <= '5' && next != '3':
		q.require(q.lastName != "")
		if q.at += 2; c == 'D' {
			q.write("~")
		}
		q.write(q.lastName)
		isStructor = true
	case c == 'c' && next == 'v' && q.peek(2) == 'b' && q.peek(3) == 'E':
		q.at += 3
		q.write("operator bool")
	case c == 'U' && next == 'l':
		q.lambda()
	default:
		q.require(next != 0)
		operator := operators[q.in[q.at:q.at+2]]
		q.require(operator != "")
		q.at += 2
		q.write("operator")
		q.write(operator)
	}
	for q.accept('B') {
		q.write("[abi:")
		q.write(q.identifier())
		q.write("]")
	}
	q.lastName = lastName
	return isStructor
}

func (q *quick) identifier() string {
	length := 0
	for ; isDigit(q.peek(0)) && length < maxMangled; q.at++ {
		length = length*10 + int(q.in[q.at]-'0')
	}
	q.require(length > 0 && length <= len(q.in)-q.at)
	q.at += length
	return q.in[q.at-length : q.at]
}

func (q *quick) lambda() {
	q.at += 2
	// A template parameter means "auto" here.
	scope := q.scope
	q.scope = argumentList{}
	q.write("{lambda")
	q.parameters()
	q.require(q.accept('E'))
	q.scope = scope
	q.out = append(strconv.AppendInt(append(q.out, '#'), int64(q.index(10)+1), 10), '}')
}

var operators = map[string]string{
	"nw": " new", "na": " new[]", "dl": " delete", "da": " delete[]",
	"ps": "+", "ng": "-", "ad": "&", "de": "*", "co": "~", "nt": "!", "pp": "++", "mm": "--",
	"pl": "+", "mi": "-", "ml": "*", "dv": "/", "rm": "%", "an": "&", "or": "|", "eo": "^", "ls": "<<", "rs": ">>",
	"pL": "+=", "mI": "-=", "mL": "*=", "dV": "/=", "rM": "%=", "aN": "&=", "oR": "|=", "eO": "^=", "lS": "<<=", "rS": ">>=",
	"eq": "==", "ne": "!=", "lt": "<", "gt": ">", "le": "<=", "ge": ">=", "ss": "<=>", "aa": "&&", "oo": "||",
	"aS": "=", "pt": "->", "cl": "()", "ix": "[]",
}

// parameters reads those of a function, up to an "E" or the end.
func (q *quick) parameters() {
	q.write("(")
	if next := q.peek(1); q.peek(0) == 'v' && (next == 'E' || next == 0) {
		q.at++
	} else {
		q.require(q.peek(0) != 'E' && q.peek(0) != 0)
		for start := len(q.out); q.peek(0) != 'E' && q.peek(0) != 0; {
			before := q.separate(start)
			q.listedType()
			q.dropEmpty(start, before)
		}
	}
	q.write(")")
}

// separate begins an item of a list whose text begins at start.
func (q *quick) separate(start int) (before int) {
	if len(q.out) > start {
		q.out = append(q.out, ',', ' ')
	}
	return len(q.out)
}

// dropEmpty takes back the comma before a pack that has no elements.
func (q *quick) dropEmpty(start, before int) {
	if len(q.out) == before && before > start {
		q.out = q.out[:before-len(", ")]
	}
}

func (q *quick) templateArguments() argumentList {
	q.at++
	lastName := q.lastName
	if q.lastByte() == '<' {
		q.write(" ")
	}
	q.out = append(q.out, '<')
	own := q.argumentsToEnd()
	if q.require(len(own) > 0); q.lastByte() == '>' {
		q.out = append(q.out, ' ')
	}
	q.out = append(q.out, '>')
	q.lastName = lastName
	q.arguments = append(q.arguments, own...)
	return argumentList{len(q.arguments) - len(own), len(own)}
}

// argumentsToEnd returns a list that lasts until more is read.
func (q *quick) argumentsToEnd() (own []piece) {
	first := len(q.unfinished)
	for start := len(q.out); !q.accept('E'); {
		before := q.separate(start)
		argument := q.templateArgument()
		q.unfinished = append(q.unfinished, argument)
		q.dropEmpty(start, before)
	}
	own, q.unfinished = q.unfinished[first:], q.unfinished[:first]
	return own
}

func (q *quick) templateArgument() piece {
	q.step()
	p := piece{start: len(q.out)}
	switch {
	case q.accept('L'):
		q.literal()
		p.kind = value
	case q.accept('X'):
		q.member()
		p.kind = value
	case q.accept('J'):
		own := q.argumentsToEnd()
		q.elements = append(q.elements, own...)
		return piece{len(q.elements) - len(own), len(q.elements), shape{kind: pack}}
	default:
		p.shape = q.listedType()
	}
	p.end = len(q.out)
	return p
}

// member reads the one expression that is common: Trait<T>::value.
func (q *quick) member() {
	q.require(q.accept('s') && q.accept('r'))
	if c := q.peek(0); c == 'S' || c == 'T' {
		q.require(q.anyType() == shape{})
		q.write("::")
	} else {
		for q.require(isDigit(c)); !q.accept('E'); q.write("::") {
			m := q.begin()
			if q.require(isDigit(q.peek(0)) && !q.unqualifiedName()); q.peek(0) == 'I' {
				q.remember(m, shape{}, true)
				q.templateArguments()
			}
			q.dependent = q.dependent || m.dependent
		}
	}
	q.write(q.identifier())
	q.require(q.accept('E'))
}

var literalSuffixes = [128]string{'j': "u", 'l': "l", 'm': "ul", 'x': "ll", 'y': "ull"}

func (q *quick) literal() {
	suffix := ""
	switch c := q.peek(0); {
	case c == 'b':
		q.at++
		if q.accept('1') {
			q.write("true")
		} else {
			q.require(q.accept('0'))
			q.write("false")
		}
		q.require(q.accept('E'))
		return
	case c == 'i' || literalSuffixes[c&0x7f] != "":
		q.require(c < 0x80)
		q.at++
		suffix = literalSuffixes[c]
	default:
		q.require(isDigit(c) || strings.IndexByte("NScahst", c) >= 0)
		q.write("(")
		q.require(q.anyType() == shape{})
		q.write(")")
	}
	if q.accept('n') {
		q.write("-")
	}
	q.write(q.digits())
	q.write(suffix)
	q.require(q.accept('E'))
}

func (q *quick) templateParameter() shape {
	q.at++
	index := q.index(10)
	q.require(index < q.scope.count)
	p := q.arguments[q.scope.first+index]
	if q.dependent, q.lastName = true, ""; p.kind == pack {
		q.require(q.element != noPack && (q.packSize == noPack || q.packSize == p.end-p.start))
		if q.packSize = p.end - p.start; q.packSize == 0 {
			q.write("?") // the caller takes it back
			return shape{}
		}
		p = q.elements[p.start+q.element]
	}
	q.require(p.kind < value)
	q.out = append(q.out, q.out[p.start:p.end]...)
	return p.shape
}
