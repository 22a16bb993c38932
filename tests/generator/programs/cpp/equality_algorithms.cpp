// Algorithms compare with a value that they are given.
#include <algorithm>
void $run(@real *x, int n) {
  @real levels[MAX_LENGTH], marker = 0.3;
  @each(n) levels[i] = x[i] + 2.1 * i;
  levels[2] = marker;
  levels[5] = marker;
  @real wanted = levels[4];
  @exact(std::find(levels, levels + n, wanted) - levels);
  @exact(@pick(std::count(levels, levels + n, marker), std::remove(levels, levels + n, marker) - levels));
  @next(x, n);
}
