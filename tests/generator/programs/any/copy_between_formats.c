// A memcpy joins buffers that may get different formats.
void $run(@real *x, int n) {
  @new(first, n);
  @real second[MAX_LENGTH];
  @pick(memcpy, memmove)(first, x, n * @pick(sizeof(@real), sizeof *first, sizeof *x));
  @next(first, n);
  memcpy(second + 1, &first[1], (n - 1) * @pick(sizeof(@real), sizeof second[0], sizeof *first));
  memmove(second, second + 1, (n - 1) * sizeof *second);
  @merge(second);
  free(first);
}
