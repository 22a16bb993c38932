// Sized delete repeats the size of the allocation.
#include <new>
void $run(@real *x, int n) {
  auto *work = static_cast<@real *>(::operator new(n * sizeof(@real)));
  @copy(work, x, n);
  @next(work, n);
  @merge(work);
  ::operator delete(work, n * @size(work));
}
