#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned state = 1;
static double draw(void) { return (state = state * 1664525u + 1013904223u) / 4294967296.0; }
static double path[900], wait[900], noise[900];

int main(void) {
  for (int i = 0; i < 900; i++) {
    path[i] = -log(1 - draw()); // random: return
    double u = drand48();
    wait[i] = 1 / (1 - u); // random: u
    double harmless = drand48();
    noise[i] = 2 * harmless + 1;
  }
  printf("%g %g %g\n", path[1], wait[1], noise[1]);
}
