// As much of CUDA's runtime as the tests need, with one device whose memory is the host's. It checks results, and
// gives no times. Every call is finished when it returns.
#include "tests/cuda_host/launch.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime_api.h>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

namespace {

constexpr unsigned most_threads = 1024;

struct Registered {
  const host_module *module = nullptr;
  const host_symbol *symbol = nullptr;
};

struct Launch {
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
};

struct Device {
  std::vector<const host_module *> unclaimed;
  std::map<const void *, Registered> by_host_address;
  std::vector<Launch> pushed;
  cudaError_t last_error = cudaSuccess;
  bool is_capturing = false;
};

/// Never destroyed, because programs call the runtime as they exit.
Device &device() {
  static auto *const only = new Device;
  return *only;
}

cudaError_t fail(cudaError_t error) { return device().last_error = error; }

void register_symbol(void **handle, const void *host_address, std::string_view name) {
  const auto *module = reinterpret_cast<const host_module *>(handle);
  for (const host_symbol *each = module == nullptr ? nullptr : module->symbols;
       each != nullptr && each->name != nullptr; ++each)
    if (each->name == name) device().by_host_address[host_address] = {module, each};
}

/// Null if the variable is unknown, or too small.
char *in_symbol(const void *symbol, size_t offset, size_t count) {
  const host_symbol *found = device().by_host_address[symbol].symbol;
  return found == nullptr || offset + count > found->size ? nullptr : static_cast<char *>(found->address) + offset;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier, readability-named-parameter): CUDA's names.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

void host_add_module(const host_module *module) { device().unclaimed.push_back(module); }

/// A source's module is the one whose PTX is in its fat binary. That has its size in its second word.
void **__cudaRegisterFatBinary(void *wrapper) {
  const size_t *binary = static_cast<const size_t **>(wrapper)[1];
  const std::string_view bytes(reinterpret_cast<const char *>(binary + 2), binary[1]);
  for (const host_module *&module : device().unclaimed)
    if (module != nullptr && bytes.find({module->ptx, std::strlen(module->ptx) + 1}) != std::string_view::npos)
      return reinterpret_cast<void **>(const_cast<host_module *>(std::exchange(module, nullptr)));
  return nullptr;
}

void __cudaRegisterFatBinaryEnd(void **) {}
void __cudaUnregisterFatBinary(void **) {}
char __cudaInitModule(void **) { return 1; }
void __cudaRegisterFunction(void **handle, const char *stub, char *, const char *name) {
  register_symbol(handle, stub, name);
}
void __cudaRegisterVar(void **handle, char *shadow, char *, const char *name) { register_symbol(handle, shadow, name); }

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t) {
  device().pushed.push_back({grid, block, shared_bytes});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, void *) {
  const Launch launch = device().pushed.back();
  device().pushed.pop_back();
  *grid = launch.grid;
  *block = launch.block;
  *shared_bytes = launch.shared_bytes;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                             cudaStream_t) {
  const auto [module, kernel] = device().by_host_address[stub];
  if (kernel == nullptr) {
    std::fputs("the host runtime has no PTX for a kernel\n", stderr);
    std::abort();
  }
  const unsigned threads = block.x * block.y * block.z;
  if (threads == 0 || threads > most_threads || grid.x * grid.y * grid.z == 0)
    return fail(cudaErrorInvalidConfiguration);
  mixtune::cuda_host::launch(*kernel, grid, block, module->shared_bytes + shared_bytes, arguments);
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void **kernel, const void *stub) { return *kernel = stub, cudaSuccess; }

cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                               cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

cudaError_t cudaMalloc(void **memory, size_t size) {
  constexpr size_t alignment = 256;
  return posix_memalign(memory, alignment, size) == 0 ? cudaSuccess : fail(cudaErrorMemoryAllocation);
}

cudaError_t cudaMallocManaged(void **memory, size_t size, unsigned) { return cudaMalloc(memory, size); }
cudaError_t cudaHostAlloc(void **memory, size_t size, unsigned) { return cudaMalloc(memory, size); }
cudaError_t cudaMallocHost(void **memory, size_t size) { return cudaMalloc(memory, size); }
cudaError_t cudaFree(void *memory) { return std::free(memory), cudaSuccess; }
cudaError_t cudaFreeHost(void *memory) { return cudaFree(memory); }
cudaError_t cudaMemset(void *to, int value, size_t count) { return std::memset(to, value, count), cudaSuccess; }
cudaError_t cudaMemsetAsync(void *to, int value, size_t count, cudaStream_t) { return cudaMemset(to, value, count); }

cudaError_t cudaMemcpy(void *to, const void *from, size_t count, cudaMemcpyKind) {
  if (count > 0 && (to == nullptr || from == nullptr)) return fail(cudaErrorInvalidValue);
  return std::memmove(to, from, count), cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t count, cudaMemcpyKind kind, cudaStream_t) {
  return cudaMemcpy(to, from, count, kind);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t count, size_t offset, cudaMemcpyKind kind) {
  return cudaMemcpy(in_symbol(symbol, offset, count), from, count, kind);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t count, size_t offset, cudaMemcpyKind kind) {
  return cudaMemcpy(to, in_symbol(symbol, offset, count), count, kind);
}

cudaError_t cudaGetLastError() { return std::exchange(device().last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return device().last_error; }
const char *cudaGetErrorString(cudaError_t error) {
  return error == cudaSuccess ? "no error" : "the host runtime refuses";
}

cudaError_t cudaGetDeviceCount(int *count) { return *count = 1, cudaSuccess; }
cudaError_t cudaGetDevice(int *id) { return *id = 0, cudaSuccess; }
cudaError_t cudaSetDevice(int id) { return id == 0 ? cudaSuccess : fail(cudaErrorInvalidDevice); }
cudaError_t cudaDeviceReset() { return cudaSuccess; }
cudaError_t cudaFuncSetCacheConfig(const void *, cudaFuncCache) { return cudaSuccess; }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int) {
  *properties = {.name = "Host",
                 .warpSize = 32,
                 .maxThreadsPerBlock = most_threads,
                 .major = 7,
                 .minor = 5,
                 .multiProcessorCount = 1};
  return cudaSuccess;
}

/// Waiting for the device spoils a capture, as it does on a card. What is captured runs at once, and makes no graph.
cudaError_t cudaDeviceSynchronize() {
  return std::exchange(device().is_capturing, false) ? fail(cudaErrorStreamCaptureUnsupported) : cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t, cudaStreamCaptureMode) {
  return device().is_capturing = true, cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t, cudaGraph_t *) {
  return std::exchange(device().is_capturing, false) ? cudaSuccess : fail(cudaErrorStreamCaptureInvalidated);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) { return *stream = nullptr, cudaSuccess; }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaEventCreate(cudaEvent_t *event) { return *event = nullptr, cudaSuccess; }
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t) { return cudaSuccess; }
cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaSuccess; }
cudaError_t cudaEventDestroy(cudaEvent_t) { return cudaSuccess; }
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t, cudaEvent_t) {
  return *milliseconds = 1, cudaSuccess;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier, readability-named-parameter)
