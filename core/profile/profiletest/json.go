package profiletest

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/profile"
)

// At returns the part of a JSON document that a path such as "threads.0.name"
// leads to, with sorted keys, or "absent". An element of a list of objects can
// also be picked by its "name".
func At(t testing.TB, document []byte, path string) string {
	t.Helper()
	var value any
	if err := json.Unmarshal(document, &value); err != nil {
		t.Fatalf("invalid JSON: %v", err)
	}
	for step := range strings.FieldsFuncSeq(path, func(c rune) bool { return c == '.' }) {
		var found bool
		if value, found = child(value, step); !found {
			return "absent"
		}
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(text.String())
}

func child(parent any, step string) (value any, found bool) {
	if object, ok := parent.(map[string]any); ok {
		value, found = object[step]
		return value, found
	}
	list, _ := parent.([]any)
	for i, element := range list {
		if name, _ := child(element, "name"); strconv.Itoa(i) == step || name == step {
			return element, true
		}
	}
	return nil, false
}

// With returns a JSON object with the given members, written without braces, in
// place of its own. Members that are objects on both sides are joined likewise.
func With(object, members string) string {
	joined := profile.ParseObject([]byte(object))
	for _, m := range profile.ParseObject([]byte("{" + members + "}")) {
		if own := joined.Get(m.Key); bytes.HasPrefix(own, []byte("{")) && m.Value[0] == '{' {
			m.Value = []byte(With(string(own), string(m.Value[1:len(m.Value)-1])))
		}
		joined.Set(m.Key, m.Value)
	}
	return string(joined.JSON())
}

// Resolved lists the markers of a thread, each as "name phase start end category
// payload", with "-" for no time. Indexes are replaced by what they stand for.
func Resolved(t testing.TB, p *profile.Profile, thread *profile.Thread) (rows []string) {
	t.Helper()
	time := func(ms float64) string { return strings.Replace(strconv.FormatFloat(ms, 'f', -1, 64), "NaN", "-", 1) }
	for i := range thread.Markers.Len() {
		m, payload := thread.Markers.Row(i), "null"
		if m.Payload != profile.None {
			data := profile.ParseObject(p.Payloads.Bytes(m.Payload))
			for _, key := range p.Meta.StringFields(p.Strings.Get(m.Type)) {
				if index := data.Float(key); index >= 0 {
					data.SetText(key, p.Strings.Get(int32(index)))
				}
			}
			if m.Cause != profile.None {
				cause := profile.ParseObject(data.Get("cause"))
				cause.SetText("stack", Path(p, m.Cause))
				data.Set("cause", cause.JSON())
			}
			payload = At(t, data.JSON(), "")
		}
		rows = append(rows, strings.Join([]string{
			p.Strings.Get(m.Name), [...]string{"instant", "interval", "start", "end"}[m.Phase],
			time(m.Start), time(m.End), p.Meta.Categories[m.Category].Name, payload,
		}, " "))
	}
	return rows
}

// Frames lists what is known of each frame of a stack, root first.
func Frames(p *profile.Profile, stack int32) string {
	if stack == profile.None {
		return ""
	}
	f := p.Frames.Row(p.Stacks.Frame[stack])
	text := p.FuncName(f.Func)
	add := func(has bool, key string, value func() string) {
		if has {
			text += " " + key + value()
		}
	}
	number := func(key string, n int32) { add(n != profile.None, key, func() string { return strconv.Itoa(int(n)) }) }
	fn, none := p.Funcs.Row(f.Func), func() string { return "" }
	add(fn.IsJS, "js", none)
	add(fn.RelevantForJS, "relevant", none)
	add(fn.Resource != profile.None, "in=", func() string { return p.ResourceName(f.Func) })
	add(fn.Source != profile.None, "file=", func() string { return p.FileName(f.Func) })
	number("funcLine=", fn.Line)
	number("funcColumn=", fn.Column)
	number("line=", f.Line)
	number("column=", f.Column)
	add(f.Lib != profile.None, "lib=", func() string { return p.Libs[f.Lib].DebugName })
	add(f.Address != profile.None, "address=", func() string { return strconv.FormatFloat(f.Address, 'f', -1, 64) })
	add(f.InlineDepth > 0, "inline=", func() string { return strconv.Itoa(int(f.InlineDepth)) })
	add(f.Symbol != profile.None, "symbol=", func() string { return p.Strings.Get(p.Symbols.Name[f.Symbol]) })
	add(f.Category != profile.None, "category=", func() string { return p.Meta.Categories[f.Category].Name })
	add(f.Subcategory > 0, "sub=", func() string { return p.Meta.Categories[f.Category].Subcategories[f.Subcategory] })
	if above := Frames(p, p.Stacks.Prefix[stack]); above != "" {
		return above + "; " + text
	}
	return text
}
