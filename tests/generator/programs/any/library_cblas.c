// flags: -lopenblas
// Buffers that meet in BLAS, and results that come back from it.
#include <cblas.h>
void $run(@real *x, int n) {
  @new(scaled, n);
  @real ones[MAX_LENGTH], weight = 0.25;
  @each(n) ones[i] = 1;
  @pick(cblas_dcopy(n, x, 1, scaled, 1), @copy(scaled, x, n));
  @next(scaled, n);
  cblas_dscal(n, 1 - weight, scaled, 1);
  cblas_daxpy(n, weight, ones, 1, scaled, 1);
  @show(@pick(cblas_ddot(n, scaled, 1, ones, 1), cblas_dnrm2(n, scaled, 1), cblas_dasum(n - 1, &scaled[1], 1)));
  @merge(scaled);
  free(scaled);
}
