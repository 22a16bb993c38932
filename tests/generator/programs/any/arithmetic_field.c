// A field has linear and other uses, so a scale or an offset cancels in some of them.
void $run(@real *x, int n) {
  @real field[MAX_LENGTH];
  @each(n) field[i] = x[i];
  for (int i = 1; i < n - 1; i++) field[i] += 0.25 * (field[i - 1] + field[i + 1] - 2 * field[i]);
  @each(n) field[i] = field[i] > 1.75 ? 1.75 : field[i];
  @show(-field[1] * field[2]);
  @merge(field);
  @next(x, n);
}
