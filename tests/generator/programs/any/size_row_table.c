// A table of row pointers is sized as if a pointer were a real.
void $run(@real *x, int n) {
  int count = @pick(2, 3, 5);
  @real **rows = (@real **)@alloc(count * sizeof(@real));
  for (int r = 0; r < count; r++) {
    rows[r] = @from_void@alloc(n * @size(rows[r]));
    @copy(rows[r], x, n);
  }
  @next(rows[count - 1], n);
  @merge(rows[count - 1]);
  @each(count) free(rows[i]);
  free(rows);
}
