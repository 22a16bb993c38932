// A builtin or a size chooses by type.
void $run(@real *x, int n) {
  @real gain = x[0];
  __typeof__(gain) other = x[1];
  int wide = @pick(__builtin_types_compatible_p(__typeof__(gain), double), sizeof gain == sizeof(double), sizeof other > 4);
  x[2] = wide ? 0.5 * (gain + other) : 1;
  @exact(wide);
  @next(x, n);
}
