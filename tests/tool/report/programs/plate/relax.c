#include "plate.h"

void relax(const double *from, double *to, double rate) {
  for (int i = 1; i < CELLS - 1; i++) {
    const double a_long_name_that_pushes_the_next_one_off_a_small_screen = from[i - 1] + from[i + 1], flux = rate * from[i];
    to[i] = from[i] + rate * a_long_name_that_pushes_the_next_one_off_a_small_screen - 2 * flux;
#ifdef DAMPED
    to[i] *= 0.999;
#endif
  }
}
