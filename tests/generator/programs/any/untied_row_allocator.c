// An allocator for any element finds its rows through a char pointer.
static void **$matrix(int rows, int columns, size_t width) {
  void **table = (void **)@alloc(rows * sizeof(void *));
  char *block = (char *)@alloc(rows * columns * width);
  @each(rows) table[i] = block + i * columns * width;
  return table;
}
void $run(@real *x, int n) {
  @real **grid = (@real **)$matrix(3, n, sizeof(@real));
  int **marks = (int **)$matrix(2, n, sizeof(int));
  for (int r = 0; r < 3; r++) @copy(grid[r], x, n);
  @each(n) marks[1][i] = i % 3;
  @next(grid[2], n);
  @each(n) x[i] = grid[marks[1][i]][i];
  free(grid[0]);
  free(grid);
  free(marks[0]);
  free(marks);
}
