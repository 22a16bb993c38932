// _Generic has no case for float.
static @real $of_real(@real v) { return 0.5 * v + 0.6; }
static int $of_integer(int v) { return v / 2; }
#define $damp(v) _Generic((v), @real: $of_real, int: $of_integer)(v)
void $run(@real *x, int n) {
  @each(n) {
    @real value = x[i];
    x[i] = $damp(value);
  }
  @exact($damp(n));
  @next(x, n);
}
