package edit_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tracefold/tracefold/core/edit"
	"github.com/tracefold/tracefold/core/profile"
	"github.com/tracefold/tracefold/core/profile/profiletest"
)

// leaky has the word "secret" in every place that can hold private data.
func leaky() *profile.Profile {
	const url, path = "https://secret.example/secret?secret", "/home/secret/a secret/secret.txt"
	b := profile.NewBuilder(profiletest.FromStacks("main work", "main mail.secret.example"))
	t := b.Threads[0]
	for _, script := range []string{url, url + "2", "secret.js"} {
		fn := profile.FuncNamed(b.Strings.Intern("(root scope) " + url + fmt.Sprint(len(script))))
		source := profile.SourceNamed(b.Strings.Intern(script))
		source.Content, source.SourceMapURL = b.Strings.Intern("let secret"), b.Strings.Intern("secret.map")
		fn.Source, fn.Resource = b.Source(source), b.URLResource(script)
		t.Samples.Time, t.Samples.Stack = append(t.Samples.Time, 2), append(t.Samples.Stack, b.Stack(0, b.Frame(profile.FrameOf(b.Func(fn)))))
	}
	frame := b.AddressFrame(b.Lib(profile.Lib{
		Name: "/secret/lib.so", Path: `C:\secret\lib.so`, DebugName: "lib.so", DebugPath: "/secret/lib.so", BreakpadID: "AB0", Extra: object(`{"from":"` + url + `"}`),
	}), 16)
	frame.Symbol = b.Symbols.Add(frame.Lib, b.Strings.Intern("f((lambda at "+path+":1:2))"), 0, 1)
	t.Samples.Time, t.Samples.Stack = append(t.Samples.Time, 3), append(t.Samples.Stack, b.Stack(0, b.Frame(frame)))
	b.Strings.Intern("an unused secret")

	profiletest.AddSchemas(b.Profile,
		`{"name":"T","description":"see `+url+`","fields":[{"key":"a","format":"url"},{"key":"b","format":"file-path"},{"key":"c","format":"sanitized-string"},
			{"key":"d","format":"unique-string"},{"key":"e","format":"string","containsPII":["preference-value"]},{"key":"ok"}]}`,
		`{"name":"Preference","fields":[{"key":"prefName","format":"unique-string"},{"key":"prefValue","format":"unique-string"}]}`)
	profiletest.AddMarkers(b.Profile, t,
		`t 1 {"type":"T","a":"secret","b":"secret","c":"secret","d":$(got `+url+`),"e":"secret","ok":"public","innerWindowID":1}`,
		`p 1 {"type":"Preference","prefName":$(dom.enabled),"prefValue":$(secret)}`,
		`p 1 {"type":"PreferenceRead","prefValue":"secret"}`,
		`Load 1: `+url+` 1..2 {"type":"Network","URI":"secret","RedirectURI":"`+url+`"}`,
		`bare 1 {"args":{"list":[["https:\/\/secret.example"],"\u002fsecret/a"],"`+path+`":1,"fileName":"secret","headers":[{"name":"secret"}]}}`,
		`Screenshot 1 {"type":"Trace","snapshot":"c2VjcmV0secret"}`,
		`lookup 1 {"type":"DNS","what":"secret.example:443"}`,
		`CompositorScreenshot 1 {"type":"CompositorScreenshot","url":$(data:image/jpeg;base64,secret)}`)
	t.Name, t.ProcessName = "Worker "+url, path
	t.Extra = object(`{"eTLD+1":"secret","tracedValuesBuffer":"secret","tracedObjectShapes":[["secret"]],"other":"` + path + `"}`)
	b.Counters = []*profile.Counter{{Name: path, Description: url, Extra: object(`{"other":"` + url + `"}`)}}
	b.Meta.Product, b.Notices = path, []string{"Left out " + path}
	b.Meta.Category(url, "blue")
	b.Meta.Extra = object(`{"arguments":"run --in=` + path + `","sourceURL":"` + url + `","extensions":{"baseURL":["moz-extension://secret/"],"length":1},
		"extra":[{"entries":[{"value":"` + path + `"}]}]}`)
	b.Extra = object(`{"pages":[{"innerWindowID":1,"url":"` + url + `","favicon":"secret"}],"profilingLog":{"1":{"events":[[1,"` + path + `"]]}}}`)
	return b.Profile
}

func TestSanitizeLeavesNoSecret(t *testing.T) {
	p := leaky()
	out := edited(t, func() *profile.Profile { return edit.Sanitize(p) }, p)
	text := written(t, out) + fmt.Sprint(out.Notices)
	for _, leak := range regexp.MustCompile(`.{0,40}secret.{0,20}`).FindAllString(text, -1) {
		t.Errorf("leak: %s", leak)
	}
	for _, public := range []string{"public", "dom.enabled", `"lib.so"`, "AB0", `"work"`, "Load 1: <URL"} {
		expect(t, public, strings.Contains(text, public), true)
	}
	expect(t, "distinct stacks", len(profiletest.Fold(out)), len(profiletest.Fold(p)))
	expect(t, "markers", out.Threads[0].Markers.Len(), p.Threads[0].Markers.Len()-1)
	expect(t, "interned", out.Strings.Find("work") != profile.None, true)
}

func TestSanitizeLeavesNoSecretOfRealProfiles(t *testing.T) {
	private := regexp.MustCompile(`(?i)(https?|file|wss?|moz-extension):\\?/\\?/[^ "]|127\.0\.0\.1|github\.com|data:image|` +
		`/(home|Users|tmp|usr|var|opt|Applications)/|[A-Z]:\\\\|"prefValue":"[^<]`)
	leaks := 0
	corpus(t, func(t *testing.T, p *profile.Profile) {
		leaks += len(private.FindAllString(written(t, p), 10))
		out := edit.Sanitize(p)
		text := written(t, out)
		for _, at := range private.FindAllStringIndex(text, 10) {
			t.Errorf("leak: %s", text[max(0, at[0]-40):min(len(text), at[1]+40)])
		}
		for i, thread := range p.Threads {
			expect(t, "samples", out.Threads[i].Samples.Len(), thread.Samples.Len())
		}
	}, "other/chromium/js*", "other/clang/*", "other/node/*", "other/perf/c*.txt.gz", "other/pprof/go-cpu.pb.gz", "uftrace/dlopen/data.tar.gz")
	if leaks == 0 {
		t.Error("the pattern finds nothing in the inputs")
	}
}
