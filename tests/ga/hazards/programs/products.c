#include <math.h>
#include <stdio.h>

enum { n = 40 };
static double weight[n], damped[n], odds[n];

int main(void) {
  for (int i = 0; i < n; i++) weight[i] = 1, damped[i] = 500 + i;
  for (int step = 0; step < 10; step++)
    for (int i = 0; i < n; i++) {
      weight[i] *= 0.3 + 0.1 * sin(i + step); // underflow: weight
      damped[i] *= 1 + 0.001 * sin(i + step);
    }
  for (int i = 0; i < n; i++) odds[i] = log(weight[i]) + damped[i];
  printf("%g\n", odds[3]);
}
