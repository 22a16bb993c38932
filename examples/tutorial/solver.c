#include "solver.h"

#include <math.h>

void start(real *heat, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) heat[i * n + j] = 300 + 50 * sin(0.1 * i) * cos(0.07 * j);
}

void step(const real *heat, real *next, int n) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      int k = i * n + j;
      next[k] = (heat[k - 1] + heat[k + 1] + heat[k - n] + heat[k + n]) / 4;
    }
  for (int i = 1; i < n - 1; i++) {
    next[i] = next[n + i];
    next[(n - 1) * n + i] = next[(n - 2) * n + i];
    next[i * n] = next[i * n + 1];
    next[i * n + n - 1] = next[i * n + n - 2];
  }
}

real total(const real *heat, int n) {
  real sum = 0;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) sum += heat[i * n + j];
  return sum;
}
