// Storage that is sized for reals holds a struct.
#include <new>
struct $Range { @real low, high; };
void $run(@real *x, int n) {
  alignas(@real) unsigned char storage[2 * sizeof(@real)];
  $Range *range = new (storage) $Range{x[0], x[1]};
  x[2] = 0.5 * (range->low + range->high);
  @show(x[2]);
  @next(x, n);
}
