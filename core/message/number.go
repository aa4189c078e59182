// Package message holds what the requests of several packages have in common.
package message

import "github.com/tinylib/msgp/msgp"

// Number is a float64 that also decodes from an integer, which is how
// JavaScript encodes a whole number.
type Number float64

// MarshalMsg implements msgp.Marshaler.
func (n Number) MarshalMsg(b []byte) ([]byte, error) { return msgp.AppendFloat64(b, float64(n)), nil }

// Msgsize implements msgp.Sizer.
func (Number) Msgsize() int { return msgp.Float64Size }

// UnmarshalMsg implements msgp.Unmarshaler.
func (n *Number) UnmarshalMsg(b []byte) ([]byte, error) {
	if kind := msgp.NextType(b); kind == msgp.IntType || kind == msgp.UintType {
		whole, rest, err := msgp.ReadInt64Bytes(b)
		*n = Number(whole)
		return rest, err
	}
	value, rest, err := msgp.ReadFloat64Bytes(b)
	*n = Number(value)
	return rest, err
}
