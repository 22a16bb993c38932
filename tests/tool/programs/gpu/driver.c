// Stands in for libcuda: it has one context, and loads an injected library as the real driver does.
#include <dlfcn.h>
#include <stdlib.h>

int has_context;

int cuInit(unsigned flags) {
  const char *injected = getenv("CUDA_INJECTION64_PATH");
  if (!injected) return flags;
  // Loaded first, this answers to CUPTI's name even if the injected library has a search path of its own.
  dlopen("stand-in-cupti.so", RTLD_NOW);
  ((int (*)(void))dlsym(dlopen(injected, RTLD_NOW), "InitializeInjection"))();
  return flags;
}

int cuDeviceGet(int *device, int ordinal) { return *device = ordinal; }

int cuDevicePrimaryCtxRetain(void **context, int device) {
  *context = &has_context;
  has_context = 1;
  return device;
}
