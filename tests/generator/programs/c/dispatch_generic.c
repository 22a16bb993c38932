// _Generic chooses by the type of a value or a pointer.
#define $digits(v) _Generic((v), float: 7, double: 16, default: 0)
#define $is_wide(p) _Generic((p), double *: 1, default: 0)
void $run(@real *x, int n) {
  @real work[MAX_LENGTH], scale = 0.5;
  @copy(work, x, n);
  @exact(@pick($digits(work[0]), $digits(scale * work[1]), $is_wide(&work[0]), $digits(scale * 2.0)));
  @next(work, n);
  @merge(work);
}
