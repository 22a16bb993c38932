// Two sources, four results, a pin, two long sums and some namesakes.
#include "plate.h"

#include <stdio.h>
#include <stdlib.h>

double heat[CELLS];
static double next[CELLS];

int main(int argc, char **argv) {
  const int steps = argc > 1 ? atoi(argv[1]) : 1;
  union {
    double mark;
    long bits;
  } tagged = {1.5};
  double rate = 0.2, total = 0, squares = 0;
  for (int i = 0; i < CELLS; i++) heat[i] = next[i] = 1 + i % 7;
  for (int step = 0; step < steps; step++) {
    relax(heat, next, rate);
    relax(next, heat, rate);
    for (int i = 0; i < CELLS; i += 16) {
      const double flux = rate * heat[i];
      total += flux;
      squares += flux * flux;
    }
  }
  printf("left %.12e\nright %.12e\ntotal %.12e\nsquares %.12e\n", heat[3], heat[CELLS - 3], total, squares);
  return tagged.bits == 0;
}
