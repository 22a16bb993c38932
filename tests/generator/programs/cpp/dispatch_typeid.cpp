// typeid tells types apart.
#include <typeinfo>
template <class T> int $code(const T &) { return typeid(T) == typeid(double); }
void $run(@real *x, int n) {
  @real first = x[0], second = x[1];
  @exact(@pick($code(first), typeid(first) == typeid(second), *typeid(second).name()));
  @next(x, n);
}
