// A subscript operator runs over the fields.
struct $Vector {
  @real east, north, up;
  @real &operator[](int i) { return @pick((&east)[i], reinterpret_cast<@real *>(this)[i]); }
};
void $run(@real *x, int n) {
  $Vector vector{1, 1, 1};
  @each(3) vector[i] = x[i];
  x[4] = 0.2 * vector.east + 0.3 * vector.north + 0.5 * vector.up;
  @show(x[4]);
  @next(x, n);
}
