// flags: -lfftw3 -lfftw3f
// A transform there and back, with FFTW's plans, types and allocators.
#include <fftw3.h>
#include <math.h>
void $run(@real *x, int n) {
  @real *signal = @pick(fftw_alloc_real(n), @from_void fftw_malloc(n * @size(signal)));
  fftw_complex *modes = @pick(fftw_alloc_complex(n), (fftw_complex *)fftw_malloc(n * sizeof(fftw_complex)));
  fftw_plan there = fftw_plan_dft_r2c_1d(n, signal, modes, FFTW_ESTIMATE);
  fftw_plan back = fftw_plan_dft_c2r_1d(n, modes, signal, FFTW_ESTIMATE);
  @copy(signal, x, n);
  fftw_execute(there);
  @pick(fftw_execute(back), fftw_execute_dft_c2r(back, modes, signal));
  @each(n) signal[i] = fmin(2, fmax(1, signal[i] / n));
  @next(signal, n);
  @merge(signal);
  fftw_destroy_plan(there);
  fftw_destroy_plan(back);
  fftw_free(modes);
  fftw_free(signal);
}
