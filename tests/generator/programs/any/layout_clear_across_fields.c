// One memset clears several fields, and spares the last.
struct $totals { @real mass, heat, work, scale; };
void $run(@real *x, int n) {
  struct $totals totals = {5, 6, 7, 0.5};
  memset(@pick(&totals, &totals.mass), 0, @pick(3 * sizeof(@real), 3 * sizeof totals.mass));
  totals.mass += x[0];
  totals.heat += x[1];
  totals.work += x[2];
  @show(totals.scale * (totals.mass + totals.heat + totals.work));
  @next(x, n);
}
