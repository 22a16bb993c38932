// flags: -lopenblas
// Fortran's BLAS, through prototypes of the program's own, with scalars passed by address.
void dscal_(const int *n, const double *alpha, double *x, const int *stride);
double ddot_(const int *, const double *, const int *, const double *, const int *);
void $run(@real *x, int n) {
  const int one = 1;
  @real half = 0.5;
  @new(work, n);
  @each(n) work[i] = 2 * x[i];
  dscal_(&n, &half, work, &one);
  @show(ddot_(&n, work, &one, @pick(work, x), &one));
  @next(work, n);
  @merge(work);
  free(work);
}
