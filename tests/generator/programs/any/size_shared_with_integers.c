// One byte count sizes reals and 64-bit integers.
void $run(@real *x, int n) {
  size_t bytes = n * sizeof(@real);
  @real *values = @from_void@alloc(bytes);
  long long *order = (long long *)@alloc(bytes);
  @each(n) order[i] = n - 1 - i;
  @each(n) values[i] = x[order[i]];
  @next(values, n);
  @merge(values);
  free(order);
  free(values);
}
