#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { n = 500 };
static double in[n], echo[n], grid[n];

int main(void) {
  double keep = exp(-1 / atof("20")), omega = atof("1.6"), gain = atof("0.9");
  double smooth = 0, scaled = 0;
  for (int i = 0; i < n; i++) in[i] = grid[i] = 2 + sin(i);
  for (int i = 0; i < n; i++) {
    smooth = keep * smooth + (1 - keep) * in[i]; // filter: smooth keep
    scaled = gain * in[i] + 1;
  }
  for (int i = 1; i < n; i++) echo[i] = in[i] + gain * echo[i - 1]; // filter: echo gain
  for (int i = 1; i < n - 1; i++) grid[i] = (1 - omega) * grid[i] + omega * 0.5 * (grid[i - 1] + grid[i + 1]);
  printf("%g %g %g %g\n", smooth, scaled, echo[n - 1], grid[9]);
}
