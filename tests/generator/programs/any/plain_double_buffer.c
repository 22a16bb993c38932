// Two buffers swap at each step.
void $run(@real *x, int n) {
  @new(old, n);
  @new(fresh, n);
  @copy(old, x, n);
  for (int step = 0; step < @pick(2, 3); step++) {
    @each(n) fresh[i] = 0.5 * old[i] + 0.25 * (old[(i + 1) % n] + old[(i + n - 1) % n]);
    @real *spare = old;
    old = fresh;
    fresh = spare;
  }
  @next(old, n);
  @merge(old);
  free(old);
  free(fresh);
}
