// A loop calls functions that glibc has for vectors.
#include <math.h>
void $run(@real *x, int n) {
  for (int i = 0; i < n; i++) x[i] = 1.5 + 0.3 * @pick(sin, cos, log, tanh)(x[i]) + 0.1 * pow(x[i], @pick(0.3, -1));
  @next(x, n);
}
