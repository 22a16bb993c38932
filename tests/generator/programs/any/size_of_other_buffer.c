// A buffer is sized and cleared by the element of another.
void $run(@real *x, int n) {
  @real *sums = @from_void@alloc(n * sizeof *x);
  memset(sums, 0, n * @pick(sizeof *x, sizeof *sums));
  @each(n) sums[i] += 0.5 * (x[i] + x[n - 1 - i]);
  @next(sums, n);
  @merge(sums);
  free(sums);
}
