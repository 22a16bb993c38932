/* A program with a float build of its own, whose result cancels most of the digits of `level`. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#if PRECISION == 1
typedef float real;
#define WORD 4
#else
typedef double real;
#define WORD 8
#endif

static void drift(const real *restrict from, real *restrict to, int n, real rate) {
  to[0] = from[0];
  for (int i = 1; i < n; i++) to[i] = from[i] + rate * (from[i - 1] - from[i]);
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 2;
  real *now = malloc((size_t)n * WORD), *next = malloc((size_t)n * WORD);
  for (int i = 0; i < n; i++) now[i] = (real)(1 + i % 100) / 700;
  for (int step = 0; step < 20; step++) drift(now, next, n, 0.3f), drift(next, now, n, 0.3f);
  const float gauge = 1.1f * n;
  real level = 10000 * sqrtf(2.0f * n);
  level += now[n / 2] * 0.7f + now[1] * 0.1;
  level -= 10000 * sqrtf(2.0f * n);
  printf("level %.17g\ngauge %.17g\n", (double)level, (double)gauge);
  free(now), free(next);
}
