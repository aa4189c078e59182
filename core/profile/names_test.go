package profile

import "testing"

func TestOrigins(t *testing.T) {
	for script, want := range map[string][2]string{
		"https://example.org/a%.js":         {"https://example.org", "example.org"},
		"HTTPS://me:pw@Example.org:443?x=@": {"https://example.org", "example.org"},
		"http://example.org:443/a.js":       {"http://example.org:443", "example.org:443"},
		"http://[::1]:80/a.js":              {"http://[::1]", "[::1]"},
		"moz-extension://1-2/a.js":          {"moz-extension://1-2", "1-2"},
		"http://example.org:port/a.js":      {"http://example.org:port/a.js"},
		"http://two words/a.js":             {"http://two words/a.js"},
		"http://[::1/a.js":                  {"http://[::1/a.js"},
		"http:///a.js":                      {"http:///a.js"},
		"file:///a.js":                      {"file:///a.js"},
	} {
		if origin, host := originOf(script); [2]string{origin, host} != want {
			t.Errorf("%s: got %q and %q, want %q", script, origin, host, want)
		}
	}
}
