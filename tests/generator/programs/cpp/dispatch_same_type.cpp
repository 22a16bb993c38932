// A branch asks whether two types are the same.
#include <type_traits>
template <class A, class B> int $path(A, B) {
  if constexpr (@pick((std::is_same_v<A, B>), (std::is_same<A, double>::value), sizeof(A) == 8)) return 1;
  return 2;
}
void $run(@real *x, int n) {
  @real left = x[0], right = x[1];
  @exact($path(left, right));
  @next(x, n);
}
