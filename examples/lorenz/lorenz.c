// An ensemble of Lorenz trajectories. Float would be twice as fast, but chaos amplifies every rounding, so nothing in
// the hot loop tolerates it if single trajectories must match. ensemble.toml asks only for their statistics.
#include <stdio.h>
#include <stdlib.h>

enum { MEMBERS = 1024 };

int main(int argc, char **argv) {
  if (argc != 2 && argc != 3) {
    fputs("usage: lorenz STEPS [START]\n", stderr);
    return 2;
  }
  static double x[MEMBERS], y[MEMBERS], z[MEMBERS];
  for (int m = 0; m < MEMBERS; m++) x[m] = y[m] = z[m] = (argc == 3 ? atof(argv[2]) : 1.0) + m / 1000.0;

  const double dt = 0.001;
  for (int step = atoi(argv[1]); step > 0; step--)
    for (int m = 0; m < MEMBERS; m++) {
      const double dx = 10.0 * (y[m] - x[m]);
      const double dy = x[m] * (28.0 - z[m]) - y[m];
      const double dz = x[m] * y[m] - 8.0 / 3.0 * z[m];
      x[m] += dt * dx;
      y[m] += dt * dy;
      z[m] += dt * dz;
    }
  printf("first %.12e\nlast %.12e\n", z[0], z[MEMBERS - 1]);
}
