#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { n = 64 };
static double stock[n], inflow[n], bins[4], running[n], smooth[n];

int main(void) {
  double dt = atof("0.5"), clock = 0;
  for (int i = 0; i < n; i++) stock[i] = 40.5, inflow[i] = 0.01 + 0.001 * i;
  for (int s = 0; s < 500; s++) {
    clock += dt;                                          // sum: clock
    double tide = sin(0.01 * clock);                      // phase: clock
    for (int i = 0; i < n; i++) stock[i] += dt * inflow[i]; // sum: stock
    bins[s % 4] += 1;                                     // counter: bins
    for (int i = 0; i < n - 4; i++) {
      double window = 0;
      for (int k = 0; k < 4; k++) window += inflow[i + k];
      smooth[i] = window * tide;
    }
  }
  running[0] = inflow[0];
  for (int i = 1; i < n; i++) running[i] = running[i - 1] + inflow[i]; // sum: running
  double now = 0, step = 0.7;
  while (now < 300) {
    if (now + step > 300) step = 300 - now;
    now = now + step; // sum: now
  }
  printf("%g %g %g %g %g\n", stock[1], bins[1], running[9], smooth[3], now);
}
