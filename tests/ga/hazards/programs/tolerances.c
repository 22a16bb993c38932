#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double root[50];

int main(void) {
  double tolerance = atof("1e-4"), limit = atof("2.5");
  int large = 0;
  for (int i = 0; i < 50; i++) {
    double x = 1.5, before;
    do {
      before = x;
      x = 0.5 * (x + (i + 2) / x);
    } while (fabs(x - before) > tolerance); // tolerance: x before
    root[i] = x;
    large += root[i] - 1 > limit;
  }
  double level = 1, volume;
  do {
    level += 0.01 * (500 - level * level);
    volume = level * level;
  } while (fabs(volume - 500) > 1e-5); // tolerance: level volume
  double gap = 1;
  do gap = 0.3 * (gap + 1);
  while (fabs(gap - 3.0 / 7) > 1e-3);
  printf("%d %g %g\n", large, level, gap);
}
