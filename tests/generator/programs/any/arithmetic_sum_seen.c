// A sum is read through a pointer, or its loop ends early.
void $run(@real *x, int n) {
  double sum = 1, other = 0, *seen = &sum;
  for (int i = 0; i < 9 * n; i++) sum += x[i % n] / *seen;
  for (int i = 0; i < 9 * n; i++) {
    if (i == 5 * n) break;
    other += x[i % n];
  }
  @show(sum);
  @show(other);
  @next(x, n);
}
