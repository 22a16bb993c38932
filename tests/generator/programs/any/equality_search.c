// A value is copied out, and then looked for.
static int $index_of(const @real *values, int n, @real wanted) {
  @each(n) if (values[i] == wanted) return i;
  return -1;
}
void $run(@real *x, int n) {
  @new(distinct, n);
  @each(n) distinct[i] = x[i] + 3.1 * i;
  @exact($index_of(distinct, n, distinct[n / 2]));
  @real largest = 0;
  @each(n) if (distinct[i] > largest) largest = distinct[i];
  int count = 0;
  @each(n) count += distinct[i] == largest;
  @exact(count);
  free(distinct);
  @next(x, n);
}
