// A trait is specialised for double.
template <class T> struct $Code { static constexpr int value = 0; };
template <> struct $Code<double> { static constexpr int value = 8; };
template <class T> constexpr int $rank = 1;
template <> constexpr int $rank<double> = 2;
template <class T> int $describe(const T *) { return @pick($Code<T>::value, $rank<T>); }
void $run(@real *x, int n) {
  @real work[MAX_LENGTH], first = x[0];
  @copy(work, x, n);
  @exact($describe(work) + $Code<decltype(first)>::value);
  @next(work, n);
  @merge(work);
}
