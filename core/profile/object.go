package profile

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/jsonwrite"
)

// Object holds the members of a small JSON object in order, each value as
// text. It carries what the model has no field for from input to output.
// Changing an Object never changes a copy of it.
type Object []Member

// Member is one member of an Object. Value is valid JSON.
type Member struct {
	Key   string
	Value []byte
}

// ReadObject reads the next value, an object. Null gives an empty one.
func ReadObject(s *jsonscan.Scanner) Object {
	if s.Null() {
		return nil
	}
	text, members := s.Members()
	text = bytes.Clone(text)
	object := make(Object, len(members))
	for i, m := range members {
		object[i] = Member{string(m.Key(text)), slices.Clip(m.Value(text))}
	}
	return object
}

// ParseObject reads an object from text. Any other value gives an empty one.
func ParseObject(text []byte) Object { return ReadObject(jsonscan.FromBytes(text)) }

// ParseList returns the elements of an array. Any other value has none.
func ParseList(text []byte) (elements [][]byte) {
	s := jsonscan.FromBytes(text)
	for s.Array(); s.More(); {
		elements = append(elements, bytes.Clone(s.Raw()))
	}
	return elements
}

// Get returns the text of a member's value, or nil.
func (o Object) Get(key string) []byte {
	for _, m := range slices.Backward(o) {
		if m.Key == key {
			return m.Value
		}
	}
	return nil
}

// Has reports whether there is such a member and it is not null.
func (o Object) Has(key string) bool {
	value := o.Get(key)
	return value != nil && value[0] != 'n'
}

// Text returns a string member, another value as it is written, or "" for none.
func (o Object) Text(key string) string {
	if !o.Has(key) {
		return ""
	}
	return string(jsonscan.Unquote(o.Get(key)))
}

// Float returns a numeric member, or NaN.
func (o Object) Float(key string) float64 {
	if value, err := strconv.ParseFloat(AsString(o.Get(key)), 64); err == nil {
		return value
	}
	return math.NaN()
}

// FloatOr returns a numeric member, or otherwise.
func (o Object) FloatOr(key string, otherwise float64) float64 {
	if value := o.Float(key); !math.IsNaN(value) {
		return value
	}
	return otherwise
}

// Bool reports whether a member is true or a positive number.
func (o Object) Bool(key string) bool { return string(o.Get(key)) == "true" || o.Float(key) > 0 }

// Set adds or replaces a member. A nil value deletes it.
func (o *Object) Set(key string, value []byte) {
	i := slices.IndexFunc(*o, func(m Member) bool { return m.Key == key })
	if i < 0 {
		i = len(*o)
	}
	*o = o.Without(key)
	if value != nil {
		*o = slices.Insert(*o, i, Member{key, value})
	}
}

// SetText sets a member to a string.
func (o *Object) SetText(key, text string) { o.Set(key, jsonwrite.AppendString(nil, text)) }

// SetFloat sets a member to a number, or to null for NaN.
func (o *Object) SetFloat(key string, v float64) { o.Set(key, jsonwrite.AppendFloat(nil, v)) }

// SetBool sets a member to true or false.
func (o *Object) SetBool(key string, set bool) { o.Set(key, strconv.AppendBool(nil, set)) }

// SetDefault sets a member to the given JSON unless it exists.
func (o *Object) SetDefault(key, value string) {
	if o.Get(key) == nil {
		o.Set(key, []byte(value))
	}
}

// Without returns the object without the given members.
func (o Object) Without(keys ...string) Object {
	return slices.DeleteFunc(slices.Clone(o), func(m Member) bool { return slices.Contains(keys, m.Key) })
}

// Only returns the object with none but the given members.
func (o Object) Only(keys ...string) Object {
	return slices.DeleteFunc(slices.Clone(o), func(m Member) bool { return !slices.Contains(keys, m.Key) })
}

// AppendMembers appends the members to an object that is being written.
func (o Object) AppendMembers(dst []byte) []byte {
	for _, m := range o {
		dst = append(jsonwrite.AppendKey(dst, m.Key), m.Value...)
	}
	return dst
}

// JSON returns the object as text.
func (o Object) JSON() []byte { return append(o.AppendMembers([]byte{'{'}), '}') }

// ListJSON returns an array with the text of each item.
func ListJSON[T any](items []T, text func(T) []byte) []byte {
	list := []byte{'['}
	for i, item := range items {
		if i > 0 {
			list = append(list, ',')
		}
		list = append(list, text(item)...)
	}
	return append(list, ']')
}

// ParseEach converts each object of an array.
func ParseEach[T any](list []byte, convert func(Object) T) (items []T) {
	for _, element := range ParseList(list) {
		items = append(items, convert(ParseObject(element)))
	}
	return items
}

// textField ties a member to a string field of a struct.
type textField struct {
	key      string
	field    *string
	required bool
}

// takeTexts moves the members that are strings other than "" into their fields
// and returns the rest. So "", null and no member at all stay apart.
func (o Object) takeTexts(fields []textField) Object {
	for _, f := range fields {
		if value := o.Get(f.key); len(value) > len(`""`) && value[0] == '"' {
			*f.field = o.Text(f.key)
			o = o.Without(f.key)
		}
	}
	return o
}

// withTexts undoes takeTexts.
func (o Object) withTexts(fields []textField) Object {
	var texts Object
	for _, f := range fields {
		if *f.field != "" || (f.required && o.Get(f.key) == nil) {
			texts.SetText(f.key, *f.field)
			o = o.Without(f.key)
		}
	}
	return append(texts, o...)
}

func textsJSON(texts []string) []byte {
	return ListJSON(texts, func(text string) []byte { return jsonwrite.AppendString(nil, text) })
}

func parseTexts(list []byte) (texts []string) {
	for _, element := range ParseList(list) {
		texts = append(texts, string(jsonscan.Unquote(element)))
	}
	return texts
}

// Edit changes the object in one member, if there is one.
func (o *Object) Edit(key string, change func(*Object)) {
	if value := o.Get(key); bytes.HasPrefix(value, []byte("{")) {
		inner := ParseObject(value)
		change(&inner)
		o.Set(key, inner.JSON())
	}
}

// NumbersJSON returns an array of numbers, with null for NaN.
func NumbersJSON(numbers []float64) []byte {
	return ListJSON(numbers, func(number float64) []byte { return jsonwrite.AppendFloat(nil, number) })
}
