package demangle

import (
	"strconv"
	"strings"
	"testing"
)

var names = map[string]string{
	"_ZN3geo4areaEi":        "geo::area(int)",
	"_ZN3geo4areaEd":        "geo::area(double)",
	"_ZNK3geo3BoxIfE3getEv": "geo::Box<float>::get() const",
	"__ZN3geo4areaEi":       "geo::area(int)",
	"_Znwm@plt":             "operator new(unsigned long)@plt",
	"_Z4workv.cold":         "work() [clone .cold]",

	"_RNvNtCs1234_4demo5inner4work":                                      "demo::inner::work",
	"_ZN4demo4work17h0123456789abcdefE":                                  "demo::work",
	"_ZN4demo4work17h0123456789abcdefE.llvm.42":                          "demo::work",
	"_ZN3std12__rust_begin17h0123456789abcdefE":                          "std::__rust_begin",
	"_ZN33_$LT$a..B$u20$as$u20$c..Trait$GT$4call17h0123456789abcdefE":    "<a::B as c::Trait>::call",
	"_ZN4demo28_$u7b$$u7b$closure$u7d$$u7d$7$u4e16$17h0123456789abcdefE": "demo::{{closure}}::世",
}

func TestName(t *testing.T) {
	for symbol, want := range names {
		if got := Name(symbol); got != want {
			t.Errorf("Name(%q) = %q, want %q", symbol, got, want)
		}
	}
}

// doubling returns a C++ symbol in which each parameter holds the one before it twice.
func doubling(levels int) string {
	symbol := "_Z1f1AIiiE"
	for i := range levels {
		last := "S" + strings.ToUpper(strconv.FormatInt(int64(i), 36)) + "_"
		symbol += "S_I" + last + last + "E"
	}
	return symbol
}

func TestOtherNamesStay(t *testing.T) {
	if got, want := Name(doubling(1)), "f(A<int, int>, A<A<int, int>, A<int, int> >)"; got != want {
		t.Fatalf("doubling(1) spells %q, want %q", got, want)
	}
	for _, symbol := range []string{
		"", "main", "_start", "_Z", "_R", "_Run", "__Reset", "_ZN3geo", "geo::area(int)", "main.(*T).run", "_ZN99999999999999999999a17hE",
		doubling(60),
		"_Z1f" + strings.Repeat("P", 1<<20) + "i",
		"_Z1f" + strings.Repeat("P", maxMangled-10),
		"_Z1f" + strings.Repeat("1AI", maxMangled/3-10),
		"_R" + strings.Repeat("I", maxMangled-10),
		"_RIC1a" + strings.Repeat("S", maxMangled-10),
	} {
		if got := Name(symbol); got != symbol {
			t.Errorf("Name(%.40q) = %.40q, want it unchanged", symbol, got)
		}
	}
}

func FuzzName(f *testing.F) {
	for symbol := range names {
		f.Add(symbol)
	}
	f.Fuzz(func(t *testing.T, symbol string) {
		if name := Name(symbol); symbol != "" && name == "" {
			t.Errorf("Name(%q) is empty", symbol)
		}
	})
}
