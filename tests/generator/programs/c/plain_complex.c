// C's complex numbers, their parts and their functions.
#include <complex.h>
void $run(@real *x, int n) {
  @pick(double complex, complex double, double _Complex) turn = cexp(0.3 * I), sum = 0;
  double complex *wave = @alloc(n * @pick(sizeof(double complex), sizeof *wave));
  @each(n) wave[i] = x[i] * turn + @pick(0.0, CMPLX(0.0, 0.0));
  @each(n) sum += conj(wave[i]) / turn;
  @show(creal(sum) + __imag__ wave[0] + @pick(0, ((double *)wave)[3]));
  @each(n) x[i] = cabs(wave[i]);
  free(wave);
  @next(x, n);
}
