// The byte count of a buffer is also a result.
void $run(@real *x, int n) {
  size_t bytes = n * sizeof(@real);
  @real *work = @from_void@alloc(bytes);
  @copy(work, x, n);
  @next(work, n);
  @merge(work);
  size_t words = bytes @pick(/ 8, >> 3, / sizeof(long long));
  @exact(words);
  free(work);
}
