// The size of a real is a number.
void $run(@real *x, int n) {
  @new(work, n);
  @real kept[MAX_LENGTH];
  @each(n) kept[i] = x[i];
  @pick(memcpy, memmove)(work, kept, @pick(8 * n, n << 3, n * sizeof(long long)));
  @next(work, n);
  @merge(work);
  free(work);
}
