// Variables that share their names. With an argument, it also prints a residual that only rounding makes.
#include <stdio.h>

#define SQUARE(a) ((a) * (a))

enum { size = 64 };

struct Row {
  double values[size];
  double &operator[](int i) { return values[i]; }
};
struct Box {
  double x[size];
};
struct Near {
  double x[size];
};
struct Count {
  int x;
};

static Box boxes[2];
static Near near;
static Row row;

static double half(double x) { return x / 2; }

int main(int argc, char **) {
  const Box *other = &boxes[1];
  const Count count = {1};
  double x = 0.1;
  for (int p = 0; p < size; p++) boxes[1].x[p] = row[p] = 1 + p * x;
  for (int step = 0; step < 500; step++)
    for (int p = 0; p < size; p++) {
      /* é x */ near.x[p * count.x] = other->x[p] / 3 + x; // x
      (&near)->x[p] += half(x) * SQUARE(other->x[p]) / row[p];
    }
  printf("x %.12e\n", near.x[5]);
  if (argc > 1) printf("residual %.12e\n", x + x + x + x + x + x + x + x + x + x - 1);
}
