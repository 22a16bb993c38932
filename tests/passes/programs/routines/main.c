// BLAS, LAPACK and FFTW, by their headers and by prototypes written here.
#include <cblas.h>
#include <complex.h>
#include <fftw3.h>
#include <lapacke.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 6 };

extern double dnrm2_(const int *n, const double *x, const int *step);

static void fill(double *a) {
  for (int i = 0; i < N * N; i++) a[i] = 1.0 / (1 + abs(i / N - i % N));
}

static void multiply(void) {
  double a[N * N], x[N] = {1, 2, 3, 4, 5, 6}, y[N], scale = 0.7;
  const int n = N, one = 1;
  fill(a);
  cblas_dgemv(CblasRowMajor, CblasNoTrans, N, N, scale, a, N, x, 1, 0.0, y, 1);
  printf("%.9g %.9g %d\n", cblas_ddot(N, x, 1, y, 1), dnrm2_(&n, y, &one), (int)cblas_idamax(N, y, 1));
}

static void diagonalise(void) {
  double a[N * N], values[N], wanted;
  fill(a);
  LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'N', 'U', N, a, N, values, &wanted, -1);
  double *work = malloc((size_t)wanted * sizeof *work);
  LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'N', 'U', N, a, N, values, work, (int)wanted);
  printf("%.9g %.9g\n", values[0], values[N - 1]);
  free(work);
}

static void solve(void) {
  lapack_complex_double a[4] = {3, I, -I, 2}, b[2] = {1, 2 + I};
  double complex sum, half = 0.5;
  lapack_int pivots[2];
  LAPACKE_zgesv(LAPACK_COL_MAJOR, 2, 1, a, 2, pivots, b, 2);
  cblas_zscal(2, &half, b, 1);
  cblas_zdotu_sub(2, b, 1, b, 1, &sum);
  printf("%.9g %.9g\n", creal(sum), cblas_dznrm2(2, b, 1));
}

static void transform(void) {
  double *signal = fftw_malloc(16 * sizeof(double));
  fftw_complex *spectrum = fftw_alloc_complex(9), kept[9];
  fftw_plan plan = fftw_plan_dft_r2c_1d(16, signal, spectrum, FFTW_ESTIMATE);
  for (int i = 0; i < 16; i++) signal[i] = 1.0 / (1 + i);
  fftw_execute(plan);
  memcpy(kept, spectrum, sizeof kept);
  printf("%.9g %.9g\n", cabs(kept[1] * cexp(0.3 * I)), cimag(conj(kept[2])));
  fftw_destroy_plan(plan);
  fftw_free(signal);
  fftw_free(spectrum);
}

int main(void) {
  multiply();
  diagonalise();
  solve();
  transform();
  return 0;
}
