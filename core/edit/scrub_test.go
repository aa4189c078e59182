package edit

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestScrubText(t *testing.T) {
	for text, want := range map[string]string{
		"Load 3: https://a.example/x?y=(1)&z":                              "Load 3: <URL 1>",
		"f (webpack:///./src/a.js:1:2) and wss://b/c,":                     "f (<URL 1>) and <URL 2>,",
		`<script src="//cdn.example/a.js">`:                                `<script src="<path 1>">`,
		"to https%3A%2F%2Fa.example%2F now":                                "to <URL 1> now",
		"img data:text/html,<p>my words</p>":                               "img <URL 1>",
		"open /home/Jane Doe/my (old) file.txt":                            "open <path 1>",
		"(file:///Users/Jane Doe/a.js) then":                               "(<URL 1>) then",
		`C:\Program Files (x86)\a.exe`:                                     "<path 1>",
		`at \\server\share` + "\nnext ~/a\n../b":                           "at <path 1>\nnext <path 2>\n<path 3>",
		"cc -I/opt/x src/a.c --out=/tmp/a":                                 "cc <path 1> <path 2> --out=<path 3>",
		"about:reader?url=https://a.example done":                          "about:reader?<removed> done",
		"chrome://favicon/https://a.example":                               "<URL 1>",
		"http://www.a.example/ img.A.example:80 %2Ca.example%29 b.example": "<URL 1> <host 2>:80 %2C<host 3>%29 b.example",
	} {
		if got := newScrubber().text(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{
		"GC / CC", "text/html", "http/1.1", "I/O", "file:// Content", "metadata: 1", "data::Row", "1.5 ms", "100%",
		"chrome://browser/content/a.js:1", "node:internal/fs", "about:blank", "/* note */",
	} {
		if got := newScrubber().text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestScrubSymbols(t *testing.T) {
	for name, want := range map[string]string{
		"net/http.(*Server).Serve": "", "github.com/a/b/pkg.Run": "", "Vec::operator/(float)": "", "operator/=": "",
		"this.tabs<</get/<": "", "list[0]/each": "",
		"run<(lambda at /home/a b/c.cpp:3:4)>::call": "run<(lambda at <path 1>)>::call",
		"main (app/views.py:10)":                     "main (<path 1>)",
		"</home/a/b>":                                "<<path 1>",
	} {
		if want == "" {
			want = name
		}
		if got := newScrubber().scrub(name, true); got != want {
			t.Errorf("%q became %q, want %q", name, got, want)
		}
	}
}

// FuzzScrub holds that valid JSON stays valid, and that no text hides a URL or a path that follows it.
func FuzzScrub(f *testing.F) {
	f.Add(`{"URL":["a",{"prefValue" : {"b":"}"}}],"\/a\/b":"http:\/\/c"}`)
	f.Add(`about:a?( "%`)
	f.Fuzz(func(t *testing.T, text string) {
		if json.Valid([]byte(text)) {
			if clean := newScrubber().json([]byte(text), nil); !json.Valid(clean) {
				t.Errorf("%s became %s", text, clean)
			}
		}
		for _, secret := range []string{" https://s3cret.example/a", " /home/s3cret/a"} {
			if clean := newScrubber().text(text + secret); strings.Count(clean, "s3cret") > strings.Count(text, "s3cret") {
				t.Errorf("%q became %q", text+secret, clean)
			}
		}
	})
}
