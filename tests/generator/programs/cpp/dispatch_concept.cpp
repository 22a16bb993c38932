// flags: -std=c++20
// A concept admits only double.
#include <concepts>
template <class T> concept $Wide = std::same_as<T, double>;
template <$Wide T> T $damp(T value) { return value / 2 + T(0.6); }
template <class T> T $damp(T) { return 1; }
void $run(@real *x, int n) {
  @each(n) {
    @real value = x[i];
    x[i] = $damp(value);
  }
  @show(x[0]);
  @next(x, n);
}
