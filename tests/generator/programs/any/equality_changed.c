// A snapshot tells which entries have changed.
void $run(@real *x, int n) {
  @real before[MAX_LENGTH], now[MAX_LENGTH];
  @each(n) now[i] = x[i] / 1.7;
  @each(n) before[i] = now[i];
  now[2] += 1;
  int changed = 0;
  @each(n) changed += now[i] != before[i];
  @exact(changed);
  @next(x, n);
}
