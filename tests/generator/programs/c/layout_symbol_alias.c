// A function and an array each have a second name.
@real $table[4] = {1.1, 1.3, 1.7, 1.9};
extern @real $entries[4] __attribute__((alias("$table")));
@real $mean(@real a, @real b) { return 0.5 * (a + b); }
@real $average(@real, @real) __attribute__((alias("$mean")));
void $run(@real *x, int n) {
  @each(n) x[i] = @pick($average, $mean)(x[i], @pick($entries, $table)[i % 4]);
  @show($average($entries[3], $table[2]));
  @next(x, n);
}
