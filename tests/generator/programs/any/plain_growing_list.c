// A list doubles its capacity.
struct $list { @real *items; int count, capacity; };
static void $push(struct $list *list, @real item) {
  if (list->count == list->capacity) {
    list->capacity = 2 * list->capacity + 1;
    list->items = @from_void realloc(list->items, list->capacity * @size(list->items));
  }
  list->items[list->count++] = item;
}
void $run(@real *x, int n) {
  struct $list list = {NULL, 0, 0};
  @each(n) $push(&list, x[i]);
  @next(list.items, list.count);
  @merge(list.items);
  free(list.items);
}
