#include <stdio.h>

enum { n = 100 };
static double u[n], weight[n], safe[n];

int main(void) {
  for (int i = 0; i < n; i++) u[i] = 0.5 + i % 7;
  for (int i = 0; i < n; i++) {
    double rough = u[i] * u[i];
    double square = (1e-30 + rough) * (1e-30 + rough); // underflow: square
    weight[i] = 1 / square;
    safe[i] = 1 / ((1e-6 + rough) * (1e-6 + rough));
  }
  printf("%g %g\n", weight[1], safe[1]);
}
