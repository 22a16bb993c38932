// Makes a host compiler take the device's side of the probes. Threads run one after another.
#include <cstring>

#define __CUDACC__
#define __CUDA_ARCH__ 800
#define __host__
#define __device__
#define __global__

struct Index {
  unsigned x, y, z;
};
static Index threadIdx, blockIdx, blockDim, gridDim;

template <class T> void atomicAdd(T *to, T value) { *to += value; }
template <class T> void atomicMax(T *to, T value) { *to = value > *to ? value : *to; }
inline int __clzll(unsigned long long bits) { return __builtin_clzll(bits); }

enum cudaError_t { cudaSuccess, cudaErrorLaunchOutOfResources };
inline cudaError_t cudaPeekAtLastError() { return cudaSuccess; }
inline cudaError_t cudaGetLastError() { return cudaSuccess; }
inline cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
inline cudaError_t cudaMemcpyToSymbol(void *to, const void *from, size_t n) { return memcpy(to, from, n), cudaSuccess; }
inline cudaError_t cudaMemcpyFromSymbol(void *to, const void *from, size_t n) {
  return cudaMemcpyToSymbol(to, from, n);
}
inline cudaError_t cudaGetDevice(int *id) { return *id = 0, cudaSuccess; }
inline cudaError_t cudaSetDevice(int) { return cudaSuccess; }
cudaError_t cudaDeviceReset();

#define LAUNCH(kernel, across, down, threads, ...)                                                                     \
  gridDim = {across, down, 1}, blockDim = {threads, 1, 1};                                                             \
  for (blockIdx.y = 0; blockIdx.y < down; blockIdx.y++)                                                                \
    for (blockIdx.x = 0; blockIdx.x < across; blockIdx.x++)                                                            \
      for (threadIdx.x = 0; threadIdx.x < threads; threadIdx.x++) kernel(__VA_ARGS__)
