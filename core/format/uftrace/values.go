package uftrace

import (
	"bytes"
	"math"
	"strconv"

	"github.com/tracefold/tracefold/core/symbolize/demangle"
)

func (r *recording) specs(f *function, s side) []valueSpec {
	if f.symbol == nil {
		return nil
	}
	if f.specs == nil {
		if r.rules == nil {
			r.rules = newValueRules(r.info)
		}
		f.specs = &[2][]valueSpec{r.rules.specsOf(f, arguments), r.rules.specsOf(f, returnValue)}
	}
	return f.specs[s]
}

// appendValues appends the values in data as `uftrace replay` shows them, and
// returns their size, or -1 if data is too short.
func (r *recording) appendValues(dst []byte, specs []valueSpec, data []byte, rec *record) ([]byte, int) {
	at := 0
	for i := range specs {
		spec := &specs[i]
		end := at + spec.size
		if isString := spec.format == 's' || spec.format == 'S'; isString && at+2 <= len(data) {
			at, end = at+2, at+2+int(r.info.unsigned(data[at:at+2]))
		}
		if end > len(data) {
			return dst, -1
		}
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst, at = r.appendValue(dst, spec, data[at:end], rec), roundUp(end, 4)
	}
	if at = roundUp(at, 8); at > len(data) {
		return dst, -1
	}
	return dst, at
}

func (r *recording) appendValue(dst []byte, spec *valueSpec, data []byte, rec *record) []byte {
	switch spec.format {
	case 's':
		return append(append(append(dst, '"'), data...), '"')
	case 'S':
		return append(append(append(dst, '"'), data...), `"s`...)
	case 't':
		if dst = append(dst, spec.typeName...); spec.size == 0 {
			return append(dst, "{}"...)
		}
		return append(dst, "{...}"...)
	case 'f':
		return r.appendFloat(dst, data)
	}
	bits := r.info.unsigned(data)
	signed := int64(bits<<(64-8*len(data))) >> (64 - 8*len(data))
	// uftrace takes a large number with no format for an address or a mask.
	const largest = 100000
	switch spec.format {
	case 'c':
		if c := byte(bits); c >= ' ' && c <= '~' {
			return append(dst, '\'', c, '\'')
		}
		return strconv.AppendQuoteRuneToASCII(dst, rune(byte(bits)))
	case 'e':
		members := rec.function.module.enums[spec.typeName]
		if members == nil {
			members = r.rules.enums[spec.typeName]
		}
		return appendEnum(dst, members, bits)
	case 'p':
		return r.appendSymbol(dst, rec.space, bits)
	case 'o':
		return strconv.AppendUint(append(dst, '0'), bits, 8)
	case 'x':
		return appendHex(dst, bits)
	case 'u':
		if bits > largest {
			return appendHex(dst, bits)
		}
		signed = int64(bits)
	case 'd':
		if bits > 0xffff0000 && bits <= 0xffffffff { // a small negative int in a wide register
			signed = int64(int32(bits))
		} else if signed > largest || signed < -largest {
			return appendHex(dst, bits)
		}
	}
	return strconv.AppendInt(dst, signed, 10)
}

func (r *recording) appendSymbol(dst []byte, space *addressSpace, address uint64) []byte {
	if at := r.locate(space, address); at.symbol != nil {
		return append(append(dst, '&'), demangle.Name(at.symbol.name)...)
	}
	return appendHex(dst, address)
}

func appendHex(dst []byte, bits uint64) []byte {
	if bits == 0 {
		return append(dst, '0')
	}
	return strconv.AppendUint(append(dst, "0x"...), bits, 16)
}

// appendFloat uses uftrace's six decimals unless they would change the value.
func (r *recording) appendFloat(dst, data []byte) []byte {
	value, size := math.NaN(), 64
	switch len(data) {
	case 4:
		value, size = float64(math.Float32frombits(uint32(r.info.unsigned(data)))), 32
	case 8:
		value = math.Float64frombits(r.info.unsigned(data))
	case 10: // the extended precision of x86
		head := r.info.unsigned(data[8:])
		value = math.Ldexp(float64(r.info.unsigned(data[:8])), int(head&0x7fff)-16383-63)
		if head>>15 != 0 {
			value = -value
		}
	}
	var buffer [32]byte
	shortest := strconv.AppendFloat(buffer[:0], value, 'g', -1, size)
	if _, decimals, _ := bytes.Cut(shortest, []byte(".")); len(decimals) > 6 || bytes.IndexByte(shortest, 'e') >= 0 {
		return append(dst, shortest...)
	}
	return strconv.AppendFloat(dst, value, 'f', 6, size)
}
