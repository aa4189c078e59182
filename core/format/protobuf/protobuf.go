// Package protobuf reads and writes the wire format of Protocol Buffers one
// field at a time, so that a file of any size needs no tree of messages.
package protobuf

import (
	"encoding/binary"
	"errors"
)

// The wire types.
const (
	Varint    = 0
	fixed64   = 1
	Delimited = 2
	fixed32   = 5
)

// errSyntax is the error of bytes that are no message.
var errSyntax = errors.New("a protobuf message is damaged")

// Message reads the fields of a message in memory.
//
//	m := protobuf.Parse(data)
//	for m.Next() {
//		switch m.Field { ... }
//	}
//	return m.Err
type Message struct {
	Field, Type int
	// Int is the value of a number, and Bytes that of a delimited field. The
	// other one is empty.
	Int   uint64
	Bytes []byte
	Err   error
	// Short is set with Err if more data would have completed the field.
	Short bool

	rest []byte
}

// Parse returns a reader of data.
func Parse(data []byte) Message { return Message{rest: data} }

// Rest returns the data after the current field.
func (m *Message) Rest() []byte { return m.rest }

// Next moves to the next field, or returns false at the end or on an error.
func (m *Message) Next() bool {
	if len(m.rest) == 0 || m.Err != nil {
		return false
	}
	tag := m.varint()
	m.Field, m.Type, m.Int, m.Bytes = int(tag>>3), int(tag&7), 0, nil
	switch {
	case m.Err != nil:
	case m.Field == 0:
		m.Err = errSyntax
	case m.Type == Varint:
		m.Int = m.varint()
	case m.Type == Delimited:
		m.Bytes = m.take(m.varint())
	case m.Type == fixed64:
		m.take(8)
	case m.Type == fixed32:
		m.take(4)
	default:
		m.Err = errSyntax
	}
	return m.Err == nil
}

func (m *Message) varint() uint64 {
	if len(m.rest) > 0 && m.rest[0] < 0x80 {
		value := m.rest[0]
		m.rest = m.rest[1:]
		return uint64(value)
	}
	value, n := binary.Uvarint(m.rest)
	if n <= 0 {
		m.Err, m.Short = errSyntax, n == 0
		return 0
	}
	m.rest = m.rest[n:]
	return value
}

func (m *Message) take(n uint64) (data []byte) {
	if n > uint64(len(m.rest)) {
		m.Err, m.Short = errSyntax, true
		return nil
	}
	data, m.rest = m.rest[:n], m.rest[n:]
	return data
}

// Ints appends the current field's numbers, whether they are packed or not.
func (m *Message) Ints(dst []uint64) []uint64 {
	if m.Type == Varint {
		return append(dst, m.Int)
	}
	for packed := Parse(m.Bytes); len(packed.rest) > 0 && m.Err == nil; m.Err = packed.Err {
		dst = append(dst, packed.varint())
	}
	return dst
}

// Numbers reads the current field as a message of numbers: field i goes to
// into[i]. Those that it lacks stay as they are.
func (m *Message) Numbers(into []uint64) {
	inner := Parse(m.Bytes)
	for inner.Next() {
		if inner.Field < len(into) {
			into[inner.Field] = inner.Int
		}
	}
	m.Err = inner.Err
}

// AppendInt appends a field that is a number, unless it is 0, the default.
func AppendInt(dst []byte, field int, value uint64) []byte {
	if value == 0 {
		return dst
	}
	return binary.AppendUvarint(binary.AppendUvarint(dst, uint64(field)<<3|Varint), value)
}

// AppendBytes appends a field that is a string, a message or packed numbers.
func AppendBytes(dst []byte, field int, value []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(field)<<3|Delimited)
	return append(binary.AppendUvarint(dst, uint64(len(value))), value...)
}

// AppendNumbers appends a field that is a message of numbers: values[i] is its field i.
func AppendNumbers(dst []byte, field int, values []uint64) []byte {
	message := make([]byte, 0, 128)
	for i, value := range values {
		message = AppendInt(message, i, value)
	}
	return AppendBytes(dst, field, message)
}
