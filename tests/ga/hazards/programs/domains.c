#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { n = 300 };
static double x[n], y[n], out[4][n];

int main(void) {
  double guard = atof("1e-12");
  for (int i = 0; i < n; i++) x[i] = cos(0.01 * i), y[i] = sin(0.01 * i);
  for (int i = 1; i < n; i++) {
    double cosine = x[i] * x[i - 1] + y[i] * y[i - 1];
    out[0][i] = acos(cosine); // domain: cosine x y
    double rest = 1 - x[i] * x[i];
    out[1][i] = sqrt(rest);                   // domain: x
    out[2][i] = 1 / (y[i] * y[i] + guard);    // domain: guard
    out[3][i] = sqrt(2 - y[i]) / (3 + x[i]);
  }
  printf("%g\n", out[0][1]);
}
