// Sweeps over 8 MiB for some 50 ms. Each pass gives the same result, so a patch to `passes` changes only the time.
#include <stdio.h>
#include <time.h>

enum { passes = 18 };
enum { size = 1 << 20 };

static double field[size];
static volatile double decay = 0.5;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

static void sweep(void) {
  const double factor = decay;
  for (int i = 1; i < size; i++) field[i] = field[i - 1] * factor + i % 8;
}

int main(void) {
  sweep();
  const double start = now();
  for (int pass = 0; pass < passes; pass++) sweep();
  printf("time %.6f\n", now() - start);
  printf("result %.12e\n", field[size - 1]);
}
