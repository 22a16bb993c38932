// Math functions, one of them with a result by address.
#include <math.h>
void $run(@real *x, int n) {
  @real whole, part = modf(5.25, &whole);
  @each(n) x[i] = @pick(sqrt(2 * x[i]), 1 + sin(x[i] * M_PI / 4), fmax(pow(x[i], 0.7), 1.2), 1 + exp(-x[i]));
  @show(whole + part * x[0]);
  @next(x, n);
}
