// A handler is chosen by the type of what is thrown.
void $run(@real *x, int n) {
  @real residual = x[0];
  try {
    throw residual;
  } catch (@real caught) {
    x[1] = caught;
  } catch (...) {
    @exact(-1);
  }
  @next(x, n);
}
