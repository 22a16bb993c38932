#include "solver.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv) {
  if (argc != 3) {
    fputs("usage: plate CELLS STEPS\n", stderr);
    return 2;
  }
  const int n = atoi(argv[1]);
  const int steps = atoi(argv[2]);
  real *heat = calloc((size_t)n * n, sizeof *heat);
  real *next = calloc((size_t)n * n, sizeof *next);
  start(heat, n);
  step(heat, next, n);
  const real before = total(next, n);

  const clock_t began = clock();
  for (int s = 0; s < steps; s += 2) {
    step(next, heat, n);
    step(heat, next, n);
  }
  printf("solved in %.4f s\n", (double)(clock() - began) / CLOCKS_PER_SEC);

  printf("centre %.9f\n", next[n / 2 * n + n / 2]);
  printf("drift  %.3e\n", (total(next, n) - before) / before);
  free(heat);
  free(next);
  return 0;
}
