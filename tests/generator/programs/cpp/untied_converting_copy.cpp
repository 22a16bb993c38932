// A vector is built from a range, which converts.
#include <vector>
void $run(@real *x, int n) {
  std::vector<@real> first(x, x + n);
  std::vector<@real> second@pick((first.begin(), first.end()), (first));
  @next(second.data(), n);
  @merge(second);
}
