package demangle

import (
	"math/rand/v2"
	"strings"
	"testing"
)

var common = map[string]string{
	"_ZNKSt6vectorIiSaIiEE4sizeEv":                 "std::vector<int, std::allocator<int> >::size() const",
	"_ZNK1AcvbEv":                                  "A::operator bool() const",
	"_Z1fIiEN2ifIXsr3std2isIT_EE5valueEE4typeES2_": "if<std::is<int>::value>::type f<int>(int)",
	"_Z1fIiEN2ifIXsrSt2isIT_E5valueEE4typeES3_":    "if<std::is<int>::value>::type f<int>(std::is<int>)",
	"_ZNSsC1EPKc":                                  "std::basic_string<char, std::char_traits<char>, std::allocator<char> >::basic_string(char const*)",
	"_ZN12_GLOBAL__N_11AIiED2Ev":                   "(anonymous namespace)::A<int>::~A()",
	"_ZL4nameB5cxx11RSo":                           "name[abi:cxx11](std::ostream&)",
	"_Z1fIRiEvOT_":                                 "void f<int&>(int&)",
	"_Z1fIJiRKcEEvDpOT_":                           "void f<int, char const&>(int&&, char const&)",
	"_Z1fIiJEEvT_DpT0_":                            "void f<int>(int)",
	"_Z1fPFviES0_RA5_Kc":                           "f(void (*)(int), void (*)(int), char const (&) [5])",
	"_Z1fILb1ELm8ELin3EL1E2EEvv":                   "void f<true, 8ul, -3, (E)2>()",
	"_ZZ1fIiEPT_S1_ENKUlcE0_clEc":                  "f<int>(int*)::{lambda(char)#2}::operator()(char) const",
	"_ZStlsIcERSoS0_T_":                            "std::ostream& std::operator<< <char>(std::ostream&, char)",
	"_Z1gIZ1fIiEvPT_E1AEvS2_":                      "void g<f<int>(int*)::A>(f<int>(int*)::A*)",
	"_ZNO1A1fIcEENT_4typeES1_S2_":                  "char::type A::f<char>(char, char::type) &&",
	"_ZNSt8functionIFvRK1AEEC2IiEEOT_":             "std::function<void (A const&)>::function<int>(int&&)",
}

func TestCommonNamesTakeTheQuickWay(t *testing.T) {
	for symbol, want := range common {
		if got, _ := viaQuick(symbol); got != want {
			t.Errorf("%s: quickly %q, want %q", symbol, got, want)
		}
		if got, _ := viaLibrary(symbol); got != want {
			t.Errorf("%s: by the library %q, want %q", symbol, got, want)
		}
	}
}

// The library takes the parameter of the outer template here; c++filt does not.
func TestLocalTypeHasItsOwnParameters(t *testing.T) {
	if got, want := Name("_Z1fIcEvZ1hIiEvT_E1GT_"), "void f<char>(h<int>(int)::G, char)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// checkQuick reports whether both ways read the symbol. They must then agree,
// except on a type that is local to a template: see TestLocalTypeHasItsOwnParameters.
func checkQuick(t *testing.T, symbol string) bool {
	t.Helper()
	got, ok := viaQuick(symbol)
	if !ok || strings.Contains(symbol[3:], "Z") {
		return false
	}
	want, ok := viaLibrary(symbol)
	if ok && got != want {
		t.Fatalf("%s:\n got %s\nwant %s", symbol, got, want)
	}
	return ok
}

func TestQuickAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices string) string {
		list := strings.Fields(choices)
		return list[random.IntN(len(list))]
	}
	compared := 0
	for range 50_000 {
		// Each "#" stands for a type.
		symbol := pick("_Z1fI#J##EE### _ZN1AI#E1fI#JEEE### _ZNK1A1fE### _ZN1AI##EC1I#EE## _ZZ1fI#E##EN1B1gE##")
		for depth := 0; strings.Contains(symbol, "#"); depth++ {
			choices := "i c 1C Ss T_ T_ S_ S0_ S1_ S2_ S3_"
			if depth < 10 {
				choices += " P# R# O# RK# 1DI#E N1E1FI##EE PF##E RA2_# 1IIXsr1JI#EE1vEE 1IIXsrSt1JI#E1vEE DpT0_ DpOT0_"
			}
			symbol = strings.Replace(symbol, "#", pick(choices), 1)
		}
		if checkQuick(t, symbol) {
			compared++
		}
	}
	if compared < 2000 {
		t.Errorf("only %d symbols were compared", compared)
	}
}

func FuzzQuick(f *testing.F) {
	for symbol := range common {
		f.Add(symbol)
	}
	f.Fuzz(func(t *testing.T, symbol string) { checkQuick(t, symbol) })
}
