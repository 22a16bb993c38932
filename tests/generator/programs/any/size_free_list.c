// A freed cell of one real holds the link to the next.
void $run(@real *x, int n) {
  @new(cell, 1);
  *cell = x[1];
  x[0] = 0.5 * (x[0] + *cell);
  void *link = x;
  @pick(memcpy(cell, &link, sizeof link), *(void **)cell = link);
  @exact(*(void **)cell == link);
  free(cell);
  @next(x, n);
}
