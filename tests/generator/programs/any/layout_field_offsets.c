// A table of offsets reaches fields.
struct $cell { char tag; @real pressure; @real volume; };
void $run(@real *x, int n) {
  static const size_t offsets[] = {offsetof(struct $cell, pressure), offsetof(struct $cell, volume)};
  struct $cell cell = {'c', x[0], x[1]};
  @each(n) x[i] = 0.5 * (x[i] + *(@real *)((char *)&cell + offsets[i % 2]));
  @show(x[2] + x[3]);
  @next(x, n);
}
