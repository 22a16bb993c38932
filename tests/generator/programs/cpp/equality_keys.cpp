// Reals are keys.
#include <map>
void $run(@real *x, int n) {
  std::map<@real, int> index;
  @real times[4];
  @each(4) times[i] = x[i] + 2.1 * i;
  @each(4) index[times[i]] = i;
  @real wanted = times[2];
  @exact(@pick(index.count(wanted), index.find(wanted) != index.end(), index.erase(wanted)));
  @next(x, n);
}
