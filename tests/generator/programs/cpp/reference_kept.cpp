// An object keeps a reference, and sees later changes.
struct $Probe {
  explicit $Probe(const @real &watched) : watched(watched) {}
  const @real &watched;
};
void $run(@real *x, int n) {
  @real level = x[0];
  $Probe probe(level);
  const @real &same = level;
  level = 3 - x[1];
  x[2] = 0.5 * (probe.watched + same);
  @show(x[2]);
  @next(x, n);
}
