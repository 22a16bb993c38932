// A constant that fp32 rounds marks missing data.
void $run(@real *x, int n) {
  const @real missing = @pick(-999.9, 1e20, -0.1);
  @real field[MAX_LENGTH];
  @each(n) field[i] = x[i];
  for (int i = 0; i < n; i += 3) field[i] = missing;
  int holes = 0;
  @each(n) if (@pick(field[i] == missing, !(missing != field[i]))) {
    field[i] = 1.5;
    holes++;
  }
  @exact(holes);
  @next(field, n);
  @merge(field);
}
