// The build asserts a size.
#include <assert.h>
struct $pair { @real low, high; };
void $run(@real *x, int n) {
  @real work[MAX_LENGTH];
  struct $pair range = {x[0], x[1]};
  static_assert(@pick(@size(work) == 8, sizeof work == 8 * MAX_LENGTH, sizeof(struct $pair) == 16), "format");
  @each(n) work[i] = 0.5 * x[i] + 0.25 * (range.low + range.high);
  @next(work, n);
  @merge(work);
}
