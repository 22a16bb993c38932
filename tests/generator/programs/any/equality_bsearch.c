// bsearch is given a key of its own.
static int $compare(const void *a, const void *b) {
  @real left = *(const @real *)a, right = *(const @real *)b;
  return left == right ? 0 : left < right ? -1 : 1;
}
void $run(@real *x, int n) {
  @real knots[MAX_LENGTH];
  @each(n) knots[i] = x[i] + 2.3 * (n - i);
  @real key = knots[2];
  qsort(knots, n, @size(knots), $compare);
  @real *found = @from_void bsearch(&key, knots, n, @size(knots), $compare);
  @exact(found ? found - knots : -1);
  @next(x, n);
}
