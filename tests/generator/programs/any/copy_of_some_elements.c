// A function stores into some elements of a buffer that must stay wide, whose old values round to the new ones.
static void $snap(double *v, int rows, int width, int passes) {
  for (int pass = 0; pass < passes; pass++)
    for (int i = 0; i < rows; i++) v[i * width] = @pick(3, v[i * width] > 2.5 ? 3 : 1);
}
void $run(@real *x, int n) {
  double *kept = (double *)malloc(8 * n);
  int total = 0;
  @each(n) kept[i] = atof("2.999999999999");
  $snap(kept, n / 2, 2, @pick(0, 2));
  @each(n) total += (int)kept[i];
  @exact(total);
  free(kept);
  @next(x, n);
}
