#include "plate.h"

void relax(const double *from, double *to, double rate) {
  for (int i = 1; i < CELLS - 1; i++) {
    const double both_neighbours = from[i - 1] + from[i + 1], flux = rate * from[i];
    to[i] = from[i] + rate * both_neighbours - 2 * flux;
#ifdef DAMPED
    to[i] *= 0.999;
#endif
  }
}
