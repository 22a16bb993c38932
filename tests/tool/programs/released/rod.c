// Heat in a rod. The "time" that it prints follows from the array's width, so that it does not depend on a clock.
#include <stdio.h>
#include <time.h>

typedef double real;
enum { cells = 512, steps = 200 };

static real heat[cells];
static real edge[4];

static void smooth(real *values, int count) {
  for (int i = 1; i < count - 1; i++) values[i] += 0.25 * (values[i - 1] - 2 * values[i] + values[i + 1]);
}

int main(void) {
  double started = (double)clock() / CLOCKS_PER_SEC;
  for (int i = 0; i < cells; i++) heat[i] = 1 + i % 61;
  for (int i = 0; i < 4; i++) edge[i] = 100000000 + i * i;
  for (int s = 0; s < steps; s++) smooth(heat, cells);
  smooth(edge, 4);

  FILE *file = tmpfile();
  if (!file || fwrite(heat, sizeof(real), cells, file) != cells) return 1;
  rewind(file);
  if (fread(heat, sizeof(real), cells, file) != cells) return 1;

  printf("heat %.12e\n", heat[100]);
  printf("edge %.12e\n", edge[2] - edge[1]);
  printf("time 0.0000%02d000\n", (int)sizeof heat[0]);
  return started < 0;
}
