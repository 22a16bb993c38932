// A value and a pointer pass through std::any.
#include <any>
void $run(@real *x, int n) {
  @real gain = x[0], work[MAX_LENGTH];
  @copy(work, x, n);
  std::any value = gain, pointer = &work[0];
  work[1] = std::any_cast<@real>(value);
  @next(std::any_cast<@real *>(pointer), n);
  @merge(work);
}
