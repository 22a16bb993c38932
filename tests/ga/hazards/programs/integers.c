#include <stdio.h>
#include <stdlib.h>

enum { n = 500 };
static double record[2 * n], position[n], weight[n];
static int cells[10];

int main(void) {
  double span = atof("3"), step = atof("0.25");
  for (int i = 0; i < n; i++) {
    record[2 * i] = 1000 + i;
    position[i] = (i + 0.5) / n;
    weight[i] = i % 7;
  }
  int steps = span / step; // integer: span step
  for (int i = 0; i < n; i++) {
    cells[(int)(position[i] * 10)]++; // integer: position
    long id = record[2 * i];          // integer: record
    weight[i] = weight[i] * 0.3 / (id + steps);
  }
  printf("%d %g\n", cells[3], weight[5]);
}
