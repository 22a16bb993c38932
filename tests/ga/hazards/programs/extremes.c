#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { n = 40 };
static double x[n], out[5][n], masked[n];

int main(void) {
  double metres = atof("1e5"), mass = atof("1e-16"), heat = atof("15");
  double product = 1;
  for (int i = 0; i < n; i++) x[i] = 1 + i / 40.0, masked[i] = 0.5 * i;
  if (heat < 0) masked[0] = 1e30;
  for (int i = 0; i < n; i++) {
    double r2 = x[i] * metres * metres;
    double r6 = r2 * r2 * r2; // overflow: r6
    out[0][i] = sqrt(r6);
    double boltzmann = exp(heat * x[i]); // overflow: boltzmann
    out[1][i] = log(boltzmann);
    double p2 = mass * x[i] * mass; // underflow: p2
    out[2][i] = p2 / mass;
    out[3][i] = exp(-40 * (x[i] - 1) * x[i]) + 1 / (1 + exp(heat * x[i]));
    product *= x[i];                    // overflow: product
    out[4][i] = masked[i] * masked[i];  // overflow: masked
  }
  printf("%g %g\n", out[0][1], log(product));
}
