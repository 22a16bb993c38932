// A struct ends in a flexible array member.
struct $series { int count; @real scale; @real values[]; };
void $run(@real *x, int n) {
  struct $series *series = @alloc(@pick(sizeof *series, offsetof(struct $series, values)) + n * @size(series->values));
  series->count = n;
  series->scale = 0.5;
  @copy(series->values, x, n);
  @next(series->values, series->count);
  @each(n) x[i] = series->scale * (x[i] + series->values[i]);
  free(series);
}
