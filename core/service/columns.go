package service

import (
	"bytes"
	"math"
	"slices"

	"github.com/tracefold/tracefold/core/format/processed"
	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/query"
)

// columns replies with the profile as JSON in which each column of numbers is
// {"$": type, "buffer": index}, and with those columns as they lie in memory.
// An optional column that holds nothing has {"nulls": length} for its buffer.
func (s *Service) columns(call Call) (Reply, error) {
	var selection query.Selection
	if err := decode(call, &selection); err != nil {
		return Reply{}, err
	}
	p, err := s.session.Profile(selection)
	if err != nil {
		return Reply{}, err
	}
	b := bulk{nil} // the first is the JSON
	var outline bytes.Buffer
	err = processed.Encode(&outline, p, processed.Layout{
		Private: true,
		Column:  b.column,
		Strings: func(w *jsonwrite.Writer) bool { w.Raw("null"); return true },
	})
	if err != nil {
		return Reply{}, err
	}
	b[0] = outline.Bytes()
	texts := Texts{Strings: b.texts(&p.Strings.Texts), Payloads: b.texts(p.Payloads)}
	encoded, err := texts.MarshalMsg(nil)
	return Reply{encoded, b}, err
}

type bulk [][]byte

func (b *bulk) add(data []byte) int {
	*b = append(*b, data)
	return len(*b) - 1
}

func (b *bulk) column(w *jsonwrite.Writer, _ string, c *profile.Column) bool {
	var kind string
	var data []byte
	switch {
	case c.Is(profile.Inline):
		return false
	case c.Ints != nil:
		kind, data = "i32", profile.MemoryOf(*c.Ints)
	case c.Floats != nil:
		kind, data = "f64", profile.MemoryOf(*c.Floats)
	default:
		kind, data = "u8", *c.Bytes
	}
	w.Raw("{").Key("$").String(kind)
	if c.Floats != nil && c.Is(profile.Optional) && !slices.ContainsFunc(*c.Floats, func(v float64) bool { return !math.IsNaN(v) }) {
		w.Key("nulls").Int(int64(c.Len()))
	} else if len(data) > 0 {
		w.Key("buffer").Int(int64(b.add(data)))
	}
	w.Raw("}")
	return true
}

func (b *bulk) texts(t *profile.Texts) []int {
	places := []int{b.add(profile.MemoryOf(t.Spans()))}
	for _, chunk := range t.Chunks() {
		places = append(places, b.add(chunk))
	}
	return places
}
