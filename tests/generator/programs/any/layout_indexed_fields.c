// Fields are indexed from the first.
struct $point { @real east, north, up; };
void $run(@real *x, int n) {
  struct $point point = {x[0], x[1], x[2]};
  @real *first = &point.east;
  @each(n) x[i] = 0.5 * (x[i] + @pick((&point.east)[i % 3], first[i % 3], *(first + i % 3)));
  @show(x[1] + x[2]);
  @next(x, n);
}
