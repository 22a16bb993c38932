// The size of a real serves as an alignment.
void $run(@real *x, int n) {
  void *block = NULL;
  int status = posix_memalign(&block, @pick(1, 1, 4) * sizeof(@real), n * sizeof(@real));
  @exact(status);
  if (status != 0) return;
  @real *work = @from_void block;
  @copy(work, x, n);
  @next(work, n);
  @merge(work);
  free(block);
}
