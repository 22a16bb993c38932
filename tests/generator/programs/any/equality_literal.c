// A stored literal is compared with the same literal.
#define $UNSET @pick(0.1, -1.7, 3.3)
void $run(@real *x, int n) {
  @real limit = $UNSET, levels[4] = {1, $UNSET, 2, $UNSET};
  int unset = limit == $UNSET;
  @each(4) unset += 2 * (levels[i] != $UNSET);
  @exact(unset);
  @next(x, n);
}
