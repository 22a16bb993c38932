// Preloaded into a CUDA program, this opens the first GPU's context before `main`, which then finds it ready.
//
// It acts only in the program that MIXTUNE_CUDA_PROGRAM names, and not in what that one starts. At the end it writes
// the nanoseconds since the context was ready to the file MIXTUNE_CUDA_CLOCK.
#include "runtime/this_program.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static pid_t owner;
static long long ready;

static long long nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (now.tv_sec * 1000000000LL) + now.tv_nsec;
}

/// The runtime API uses the primary context. Holding it also keeps its destruction out of the time.
static int open_context(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (driver == NULL) return 0;
  int (*init)(unsigned) = dlsym(driver, "cuInit");
  int (*get_device)(int *, int) = dlsym(driver, "cuDeviceGet");
  int (*retain)(void **, int) = dlsym(driver, "cuDevicePrimaryCtxRetain");
  int device = 0;
  void *context = NULL;
  return init != NULL && get_device != NULL && retain != NULL && init(0) == 0 && get_device(&device, 0) == 0 &&
         retain(&context, device) == 0;
}

__attribute__((constructor)) static void start(void) {
  if (!is_this_program(getenv("MIXTUNE_CUDA_PROGRAM")) || !open_context()) return;
  owner = getpid();
  ready = nanoseconds();
}

__attribute__((destructor)) static void stop(void) {
  const long long elapsed = nanoseconds() - ready;
  const char *path = getenv("MIXTUNE_CUDA_CLOCK");
  FILE *out = owner == getpid() && path != NULL ? fopen(path, "w") : NULL;
  if (out == NULL) return;
  fprintf(out, "%lld\n", elapsed);
  fclose(out);
}
