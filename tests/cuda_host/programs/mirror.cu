// Computes the same things in kernels and on the host, and prints how many differ.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 192, KINDS = 12 };
__constant__ double scale;

template <class Real> __host__ __device__ Real each(int kind, int i) {
  const Real x = Real(0.37) * (i + 1);
  switch (kind) {
  case 0: return sin(x) + 2;
  case 1: return cos(x * x * x * x * 4096) + 2;
  case 2: return exp(-x / 8);
  case 3: return log(x + 1);
  case 4: return pow(x, Real(1.3));
  case 5: return atan2(x, Real(3));
  case 6: return cbrt(x) + fmod(x, Real(1.25));
  case 7: return floor(x) + (int)(-x) % 7 + 9;
  case 8: return (Real)((i * 2654435761u) >> 20) + (Real)((-7000000007LL * i) / 13 % 101);
  case 9: return tanh(x / 32);
  case 10: return erf(x / 50);
  default: return 1 / sqrt(x);
  }
}

template <class Real> __global__ void compute(Real *out) {
  const int i = threadIdx.x + blockDim.x * threadIdx.y;
  out[blockIdx.y * COUNT + i] = each<Real>(blockIdx.y, i);
}

__global__ void total(const double *in, double *out) {
  extern __shared__ double staged[];
  staged[threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
  __syncthreads();
  double sum = staged[blockDim.x - 1 - threadIdx.x] * (threadIdx.x + 1);
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0) atomicAdd(out, scale * sum);
}

template <class Real> int count_differences(Real tolerance) {
  Real *out;
  cudaMallocManaged(&out, KINDS * COUNT * sizeof(Real));
  compute<<<dim3(1, KINDS), dim3(COUNT / 2, 2)>>>(out);
  int different = 0;
  for (int at = 0; at < KINDS * COUNT; at++)
    different += !(fabs(out[at] - each<Real>(at / COUNT, at % COUNT)) <= tolerance * fabs(out[at]));
  cudaFree(out);
  return different;
}

int main(int argc, char **argv) {
  double *in, *sum, expected = 0, half = 0.5;
  cudaMallocManaged(&in, COUNT * sizeof(double));
  cudaMallocManaged(&sum, sizeof(double));
  cudaMemcpyToSymbol(scale, &half, sizeof half);
  *sum = 0;
  for (int i = 0; i < COUNT; i++) expected += half * (in[i] = i * i % 11) * (64 - i % 64);
  total<<<atoi(argv[1]), 64, atoi(argv[2]) * sizeof(double)>>>(in, sum);
  printf("%d %d %d\n", count_differences(1e-14), count_differences(1e-5f), *sum != expected);
  cudaFree(in);
  cudaFree(sum);
}
