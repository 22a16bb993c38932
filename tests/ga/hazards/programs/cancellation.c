#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { n = 200 };
static double east[n], gap[n], now[n], next[n];

static double curve(double at) { return at * at * at; }

int main(void) {
  double origin = atof("0"), h = atof("0.01"), level = atof("1.5");
  for (int i = 0; i < n; i++) east[i] = origin + 0.37 * i, now[i] = level + i * 37 % 11 * 0.1;
  for (int i = 1; i < n - 1; i++) {
    gap[i] = east[i] - east[i - 1]; // cancellation: east origin
    next[i] = now[i] + 0.2 * (now[i - 1] + now[i + 1] - 2 * now[i]);
  }
  for (int pass = 0; pass < 4; pass++) {
    double sum = 0, squares = 0;
    for (int i = 0; i < n; i++) {
      double square = next[i] * next[i];
      sum += next[i];    // sum: sum
      squares += square; // sum: squares
    }
    double mean = sum / n;
    printf("%g\n", squares / n - mean * mean); // cancellation: sum squares square mean
  }
  printf("%g %g\n", gap[4], (curve(2 + h) - curve(2)) / h); // cancellation: at return h
}
