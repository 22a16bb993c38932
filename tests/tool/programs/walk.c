// Random walks. A step of 0.03 is too small to move a float that holds `offset`, so narrowing `drifting` shifts its mean.
// The "time" that it prints follows from the arrays' widths, so that tests do not depend on a clock.
#include <stdio.h>
#include <stdlib.h>

enum { size = 256, steps = 100 };

static double plain[size];
static double drifting[size];

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  srand(atoi(argv[1]));
  const int offset = 1 << 20;
  for (int i = 0; i < size; i++) drifting[i] = offset;
  for (int s = 0; s < steps; s++)
    for (int i = 0; i < size; i++) {
      plain[i] += rand() % 100 / 99.0;
      drifting[i] += rand() % 2 + 0.03;
    }
  printf("plain %.12e\n", plain[7]);
  printf("drifting %.12e\n", drifting[7] - offset);
  printf("time 0.0000%02d000\n", (int)(sizeof plain[0] + sizeof drifting[0]));
}
