// One array's size is divided by the element of another.
void $run(@real *x, int n) {
  @real weights[] = {0.1, 0.2, 0.3, 0.4};
  @real window[4];
  int count = sizeof weights / @pick(sizeof(@real), sizeof *weights, sizeof *window, sizeof *x);
  @exact(count);
  @each(count) window[i] = weights[i] * x[i];
  x[0] = window[0] + window[1] + window[2] + window[3];
  @next(x, n);
}
