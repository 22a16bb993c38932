// A size is a multiple of its alignment only as long as the reals have eight bytes.
void $run(@real *x, int n) {
  int room = (n + 7) / 8 * 8;
  @real *work = @from_void aligned_alloc(64, room * @size(work));
  @copy(work, x, n);
  @next(work, n);
  @merge(work);
  free(work);
}
