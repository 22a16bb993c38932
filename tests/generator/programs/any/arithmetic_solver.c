// flags: -lopenblas
// A system is solved, and a factor is read afterwards.
#ifdef __cplusplus
extern "C"
#endif
void dgesv_(int *, int *, double *, int *, int *, double *, int *, int *);
void $run(@real *x, int n) {
  double matrix[MAX_LENGTH * MAX_LENGTH], side[MAX_LENGTH];
  int one = 1, info, pivots[MAX_LENGTH];
  @each(n * n) matrix[i] = i % (n + 1) == 0 ? 0.9 : 0.1 / n;
  @each(n) side[i] = 0.5 * x[i] + 0.7;
  dgesv_(&n, &one, matrix, &n, pivots, side, &n, &info);
  @exact(info);
  @show(matrix[n + 1]);
  @merge(side);
  @next(x, n);
}
