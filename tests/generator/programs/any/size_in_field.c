// A descriptor keeps the size of its elements.
struct $array { void *data; size_t width; int count; };
static void $reverse(struct $array *array) {
  char spare[16], *bytes = (char *)array->data;
  for (int low = 0, high = array->count - 1; low < high; low++, high--) {
    memcpy(spare, bytes + low * array->width, array->width);
    memcpy(bytes + low * array->width, bytes + high * array->width, array->width);
    memcpy(bytes + high * array->width, spare, array->width);
  }
}
void $run(@real *x, int n) {
  @real work[MAX_LENGTH];
  @copy(work, x, n);
  struct $array first = {work, @size(work), n}, second = {x, @size(x), n};
  $reverse(&first);
  @next(work, n);
  $reverse(&second);
  @merge(work);
}
