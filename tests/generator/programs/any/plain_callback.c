// A callback gets its context through a void pointer.
struct $line { @real slope, offset; };
static @real $on_line(@real at, void *context) {
  struct $line *line = (struct $line *)context;
  return line->slope * at + line->offset;
}
static void $map(@real *values, int n, @real (*function)(@real, void *), void *context) {
  @each(n) values[i] = function(values[i], context);
}
void $run(@real *x, int n) {
  struct $line line = {0.6, 0.55};
  $map(x, n, $on_line, &line);
  @next(x, n);
}
