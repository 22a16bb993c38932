// Thrust's vectors and algorithms, and a library that has both formats.
#include <cstdio>
#include <cublas_v2.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>

struct Stretch {
  double factor;
  __device__ double operator()(double x) const { return factor * x + 1.0; }
};

__global__ void halve(double *values) { values[threadIdx.x] *= 0.5; }

int main() {
  thrust::host_vector<double> host(32, 1.5);
  thrust::device_vector<double> values = host, given(32, 1.0);
  thrust::transform(values.begin(), values.end(), values.begin(), Stretch{2.0});
  halve<<<1, 32>>>(thrust::raw_pointer_cast(values.data()));
  values[0] = 2.0;
  double first = values[1], norm = 0;
  cublasDnrm2(nullptr, 32, thrust::raw_pointer_cast(given.data()), 1, &norm);
  std::printf("%g %g\n", thrust::reduce(values.begin(), values.end(), first), norm);
}
