// C++ names for the patterns of -A and -R, and an exception.
#include <string>

namespace shapes {
namespace {
int twice(int n) { return 2 * n; }
}
template <class T> struct Box {
  T side;
  explicit Box(T side) : side(side) {}
  ~Box() {}
  T operator+(T more) const { return side + more; }
  T area() const { return side * side; }
};
int measure(int n) { return twice(Box<int>(n).area()); }
int measure(const std::string &text) { return Box<int>(1) + text.size(); }
void fail(int n) {
  Box<long> guard(n);
  if (n == 0) throw n;
  fail(n - 1);
}
}

int main() {
  shapes::measure(3);
  shapes::measure("four");
  try {
    shapes::fail(2);
  } catch (int) {
    shapes::measure(5);
  }
}
