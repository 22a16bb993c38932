// The solver of examples/lapack, with its factors on the GPU.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cusolverDn.h>
#include <vector>

constexpr int most_steps = 8;

static void require(int status) {
  if (status == 0) return;
  std::fprintf(stderr, "a CUDA call failed with status %d\n", status);
  std::exit(1);
}

/// Gives the backward error of the solution.
static double find_residual(int n, const double *matrix, const double *load, const double *solution, double *residual) {
  double worst = 0.0, scale = 0.0;
  std::copy(load, load + n, residual);
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) residual[i] -= matrix[(size_t)j * n + i] * solution[j];
  for (int i = 0; i < n; i++) {
    worst = std::fmax(worst, std::fabs(residual[i]));
    scale = std::fmax(scale, std::fabs(load[i]));
  }
  return worst / scale;
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  const int n = std::atoi(argv[1]);
  std::vector<double> matrix((size_t)n * n);
  std::vector<double> load(n);
  std::vector<double> solution(n);
  std::vector<double> residual(n);
  for (int j = 0; j < n; j++) {
    load[j] = 2.0 + std::sin(0.01 * j);
    for (int i = 0; i < n; i++) matrix[(size_t)j * n + i] = (i < j ? 0.7 : 1.0) / (1 + std::abs(i - j));
  }

  cusolverDnHandle_t solver;
  double *factors, *work, *device_correction;
  int *pivots, *info, work_length;
  std::vector<double> staged(matrix.begin(), matrix.end());
  require(cusolverDnCreate(&solver));
  const auto start = std::chrono::steady_clock::now();
  require(cudaMalloc(&factors, sizeof(double) * n * n));
  require(cudaMalloc(&device_correction, n * sizeof(double)));
  require(cudaMalloc(&pivots, n * sizeof(int)));
  require(cudaMalloc(&info, sizeof(int)));
  require(cudaMemcpy(factors, staged.data(), sizeof(double) * n * n, cudaMemcpyHostToDevice));
  require(cusolverDnDgetrf_bufferSize(solver, n, n, factors, n, &work_length));
  require(cudaMalloc(&work, work_length * sizeof(double)));
  require(cusolverDnDgetrf(solver, n, n, factors, n, work, pivots, info));

  double error = find_residual(n, matrix.data(), load.data(), solution.data(), residual.data());
  for (int step = 0; step < most_steps && error > 5e-14; step++) {
    std::vector<double> correction(residual.begin(), residual.end());
    require(cudaMemcpy(device_correction, correction.data(), n * sizeof(double), cudaMemcpyHostToDevice));
    require(cusolverDnDgetrs(solver, CUBLAS_OP_N, n, 1, factors, n, pivots, device_correction, n, info));
    require(cudaMemcpy(correction.data(), device_correction, n * sizeof(double), cudaMemcpyDeviceToHost));
    for (int i = 0; i < n; i++) solution[i] += correction[i];
    error = find_residual(n, matrix.data(), load.data(), solution.data(), residual.data());
  }

  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("elapsed %.6f s\nbackward error %.3e\n", elapsed.count(), error);
  for (int i = 0; i < n; i += n / 8) std::printf("x %.17g\n", solution[i]);
  require(cudaFree(pivots));
  require(cudaFree(info));
  require(cudaFree(factors));
  require(cudaFree(work));
  require(cudaFree(device_correction));
  require(cusolverDnDestroy(solver));
  return 0;
}
