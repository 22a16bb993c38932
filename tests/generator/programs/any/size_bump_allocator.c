// Arrays are carved from one allocation.
struct $arena { char *base; size_t used; };
static void *$take(struct $arena *arena, size_t bytes) {
  void *block = arena->base + arena->used;
  arena->used += bytes;
  return block;
}
void $run(@real *x, int n) {
  struct $arena arena = {(char *)@alloc(2 * n * sizeof(@real)), 0};
  @real *first = @from_void $take(&arena, n * @size(first));
  @real *second = @from_void $take(&arena, n * @size(second));
  @copy(first, x, n);
  @copy(second, first, n);
  @next(second, n);
  @merge(second);
  free(arena.base);
}
