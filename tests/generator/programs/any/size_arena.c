// An arena holds reals and then pointers.
void $run(@real *x, int n) {
  char *arena = (char *)@alloc(n * sizeof(@real) + 2 * sizeof(@real *));
  @real *values = (@real *)arena;
  @real **ends = (@real **)@pick((values + n), (arena + n * sizeof(@real)));
  ends[0] = values;
  ends[1] = values + n;
  @copy(values, x, n);
  @next(ends[0], (int)(ends[1] - ends[0]));
  @merge(values);
  free(arena);
}
