// A function returns one of its arguments by reference.
template <class T> const T &$larger(const T &a, const T &b) { return a < b ? b : a; }
static const @real &$smaller(const @real &a, const @real &b) { return a < b ? a : b; }
void $run(@real *x, int n) {
  @real floor = 1.2, ceiling = 1.8;
  @each(n) {
    const @pick(auto, @real) &raised = $larger(x[i], floor);
    const @real &capped = $smaller(raised, ceiling);
    x[i] = capped;
  }
  @next(x, n);
}
