// A function makes several passes over a buffer that must stay wide, and may return early.
static @pick(int, double) $relax(double *v, const double *source, int n, int passes) {
  if (n < 2) return 0;
  for (int pass = 0; pass < passes; pass++) {
    for (int i = 1; i < n - @pick(0, 1); i++) v[i] = 0.25 * (v[i - 1] + source[i]) + 0.5 * v[i];
    if (pass == 2) return 1;
  }
  return 2;
}
void $run(@real *x, int n) {
  double *kept = (double *)malloc(8 * n), *other = (double *)malloc(8 * n);
  @each(n) kept[i] = other[i] = x[i];
  @exact($relax(kept, @pick(other, kept), n, @pick(0, 2, 5)));
  @exact($relax(@pick(kept + n - 1, NULL), other, 1, 3));
  @merge(kept);
  free(kept);
  free(other);
  @next(x, n);
}
