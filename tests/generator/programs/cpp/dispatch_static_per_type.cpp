// Each instance of a template has a counter of its own.
template <class T> int $count(T) {
  static int calls;
  return ++calls;
}
void $run(@real *x, int n) {
  @real first = x[0], second = x[1];
  $count(first);
  @exact($count(second));
  @next(x, n);
}
