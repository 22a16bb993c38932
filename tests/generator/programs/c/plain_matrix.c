// A matrix of variable length, and rows of an array type.
typedef @real $triple[3];
void $run(@real *x, int n) {
  @real (*matrix)[n] = @alloc(@pick(3 * sizeof *matrix, sizeof(@real[3][n]), 3 * n * sizeof(@real)));
  $triple weights = {0.2, 0.3, 0.5};
  for (int r = 0; r < 3; r++) @copy(matrix[r], x, n);
  @next(matrix[1], n);
  @each(n) x[i] = weights[0] * matrix[0][i] + weights[1] * matrix[1][i] + weights[2] * matrix[2][i];
  free(matrix);
}
