// The library returns references to its arguments.
#include <algorithm>
void $run(@real *x, int n) {
  @real low = 1.25, high = 1.75;
  @each(n) {
    const auto bounds = std::minmax(x[i], low);
    const auto &capped = @pick(std::min(bounds.second, high), std::clamp(x[i], low, high));
    x[i] = 0.5 * (bounds.first + capped);
  }
  @next(x, n);
}
