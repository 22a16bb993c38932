// Solves a dense system with LAPACK's LU factors, and refines the solution until its residual stops falling.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void dgetrf_(const int *rows, const int *columns, double *a, const int *lda, int *pivots, int *info);
void dgetrs_(const char *transpose, const int *n, const int *count, const double *a, const int *lda, const int *pivots,
             double *b, const int *ldb, int *info, size_t transpose_length);

enum { MOST_STEPS = 8 };

/// Gives the backward error of the solution.
static double find_residual(int n, const double *matrix, const double *load, const double *solution, double *residual) {
  double worst = 0.0, scale = 0.0;
  memcpy(residual, load, n * sizeof(double));
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) residual[i] -= matrix[(size_t)j * n + i] * solution[j];
  for (int i = 0; i < n; i++) {
    worst = fmax(worst, fabs(residual[i]));
    scale = fmax(scale, fabs(load[i]));
  }
  return worst / scale;
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  const int n = atoi(argv[1]), one = 1;
  double *matrix = malloc(sizeof(double) * n * n);
  double *factors = malloc(sizeof(double) * n * n);
  double *load = malloc(n * sizeof(double));
  double *solution = calloc(n, sizeof(double));
  double *residual = malloc(n * sizeof(double));
  double *correction = malloc(n * sizeof(double));
  int *pivots = malloc(n * sizeof(int));
  for (int j = 0; j < n; j++) {
    load[j] = 2.0 + sin(0.01 * j);
    for (int i = 0; i < n; i++) matrix[(size_t)j * n + i] = (i < j ? 0.7 : 1.0) / (1 + abs(i - j));
  }

  int info;
  memcpy(factors, matrix, sizeof(double) * n * n);
  dgetrf_(&n, &n, factors, &n, pivots, &info);
  if (info != 0) return 1;
  double error = find_residual(n, matrix, load, solution, residual);
  for (int step = 0; step < MOST_STEPS && error > 5e-14; step++) {
    memcpy(correction, residual, n * sizeof(double));
    dgetrs_("N", &n, &one, factors, &n, pivots, correction, &n, &info, 1);
    for (int i = 0; i < n; i++) solution[i] += correction[i];
    error = find_residual(n, matrix, load, solution, residual);
  }

  printf("backward error %.3e\n", error);
  for (int i = 0; i < n; i += n / 8) printf("x %.17g\n", solution[i]);
  free(matrix);
  free(factors);
  free(load);
  free(solution);
  free(residual);
  free(correction);
  free(pivots);
  return 0;
}
