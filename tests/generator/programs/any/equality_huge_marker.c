// DBL_MAX marks what has not been reached.
#include <float.h>
void $run(@real *x, int n) {
  @real distance[MAX_LENGTH], far = DBL_MAX;
  @each(n) distance[i] = DBL_MAX;
  distance[1] = x[1];
  int reached = 0;
  @each(n) reached += @pick(distance[i] != far, distance[i] != DBL_MAX, distance[i] < 1e200);
  @exact(reached);
  @next(x, n);
}
