// The probes that mixtune puts into a copy of a CUDA program, where its LLVM plugin cannot go. They either record the
// values of the expressions that they enclose, or round them to float as a table says.
//
// mixtune defines MIXTUNE_PROBES, which is their number, and MIXTUNE_PROBES_ROUND in front of this text. It comes first
// in C and C++ files too, so it includes nothing there. Without those macros it only declares what a program writes.
#pragma once

// NOLINTBEGIN: also read as C

/// Magnitudes are kept as their bits, which have the same order, since a GPU has no atomic maximum of doubles. Every
/// member only rises from zero. The first two see each execution, and the others see samples.
struct mixtune_probe_record {
  unsigned long long highest; // One more than the largest magnitude. Zero if the probe never ran.
  unsigned long long lowest;  // The complement of the smallest magnitude other than zero.
  unsigned long long executions;
  unsigned long long samples;
  unsigned long long wholes;
  unsigned long long large_integers;
  unsigned long long highest_address;
  unsigned long long lowest_address; // Its complement.
  double weighted_sum;
  unsigned long long histogram[32]; // As in profile.h.
};

#ifdef MIXTUNE_PROBES

#ifdef __CUDACC__
#define MIXTUNE_PROBE_INLINE __host__ __device__ inline __attribute__((always_inline))
#define MIXTUNE_PROBE_CALLED static __host__ __device__ __attribute__((noinline, unused))
// Without relocatable device code, each source file has a module of its own on the GPU.
static __device__ mixtune_probe_record mixtune_device_records[MIXTUNE_PROBES_ROUND ? 1 : MIXTUNE_PROBES];
static __device__ unsigned char mixtune_device_table[MIXTUNE_PROBES];
#else
#define MIXTUNE_PROBE_INLINE __inline__ __attribute__((always_inline, unused))
#define MIXTUNE_PROBE_CALLED static __attribute__((noinline, unused))
#endif

#ifdef __cplusplus
extern "C" {
#endif
__attribute__((weak)) struct mixtune_probe_record mixtune_host_records[MIXTUNE_PROBES_ROUND ? 1 : MIXTUNE_PROBES];
__attribute__((weak)) unsigned char mixtune_host_table[MIXTUNE_PROBES];
/// The first statement of `main`. CUDA allows no call before that.
void mixtune_probes_start(void);
#ifdef __cplusplus
}
#endif

#ifdef __CUDA_ARCH__
#define MIXTUNE_PROBE_RECORDS mixtune_device_records
#define MIXTUNE_PROBE_TABLE mixtune_device_table

static MIXTUNE_PROBE_INLINE void mixtune_probe_add(unsigned long long *to, unsigned long long n) { atomicAdd(to, n); }
static MIXTUNE_PROBE_INLINE void mixtune_probe_raise(unsigned long long *to, unsigned long long value) {
  if (value > *to) atomicMax(to, value);
}
static MIXTUNE_PROBE_INLINE void mixtune_probe_add_real(double *to, double value) {
#if __CUDA_ARCH__ >= 600
  atomicAdd(to, value);
#endif
}

/// For how many executions this one stands, or zero. From 64 to 127 of a launch's threads are sampled: one in each
/// stretch of threads, at a place that differs from stretch to stretch.
static MIXTUNE_PROBE_INLINE unsigned long long mixtune_probe_weight(const mixtune_probe_record *) {
  const unsigned long long per_block = blockDim.x * blockDim.y * blockDim.z;
  const unsigned long long block = blockIdx.x + gridDim.x * (blockIdx.y + 1ULL * gridDim.y * blockIdx.z);
  const unsigned long long id = block * per_block + threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  const int shift = 57 - __clzll((per_block * gridDim.x * gridDim.y * gridDim.z) | 64);
  const unsigned long long stretch = 1ULL << shift;
  return ((id ^ (((id >> shift) + 1) * 0x9E3779B97F4A7C15ULL >> 24)) & (stretch - 1)) == 0 ? stretch : 0;
}
#else
#define MIXTUNE_PROBE_RECORDS mixtune_host_records
#define MIXTUNE_PROBE_TABLE mixtune_host_table

static MIXTUNE_PROBE_INLINE void mixtune_probe_add(unsigned long long *to, unsigned long long n) {
  __atomic_fetch_add(to, n, __ATOMIC_RELAXED);
}
static MIXTUNE_PROBE_INLINE void mixtune_probe_raise(unsigned long long *to, unsigned long long value) {
  unsigned long long seen = __atomic_load_n(to, __ATOMIC_RELAXED);
  while (value > seen && !__atomic_compare_exchange_n(to, &seen, value, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
}
static MIXTUNE_PROBE_INLINE void mixtune_probe_add_real(double *to, double value) {
  double seen = 0, sum = value;
  while (!__atomic_compare_exchange(to, &seen, &sum, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) sum = seen + value;
}

/// The first 2,048 executions are all sampled, and later ones ever more rarely, at random.
static MIXTUNE_PROBE_INLINE unsigned long long mixtune_probe_weight(const struct mixtune_probe_record *record) {
  static __thread unsigned long long random;
  const unsigned long long so_far = __atomic_load_n(&record->executions, __ATOMIC_RELAXED);
  const unsigned long long gap = so_far >> 22 ? 4096 : 1ULL << (53 - __builtin_clzll(so_far | 1024));
  random = random * 6364136223846793005ULL + 1442695040888963407ULL;
  return ((random >> 40) & (gap - 1)) == 0 ? gap : 0;
}
#endif

/// Of the magnitude. Infinities and NaNs have the highest.
static MIXTUNE_PROBE_INLINE unsigned long long mixtune_probe_bits(double value) {
  union {
    double value;
    unsigned long long bits;
  } number;
  number.value = value;
  return number.bits << 1 >> 1;
}

MIXTUNE_PROBE_CALLED void mixtune_probe_sample(struct mixtune_probe_record *record, double value,
                                               unsigned long long weight, unsigned long long address) {
  const double size = value < 0 ? -value : value;
  const int exponent = (int)(mixtune_probe_bits(value) >> 52) - 1023;
  const int bin = exponent < -80 ? 0 : (exponent + 80) / 4;
  mixtune_probe_add(&record->executions, weight);
  if (address != 0) {
    mixtune_probe_raise(&record->highest_address, address);
    mixtune_probe_raise(&record->lowest_address, ~address);
  }
  if (exponent == 1024) return;
  mixtune_probe_add(&record->samples, 1);
  mixtune_probe_add_real(&record->weighted_sum, size * (double)weight);
  if (size > 0) mixtune_probe_add(&record->histogram[bin < 31 ? bin : 31], weight);
  // From 2^52 on, every double is an integer, which then says nothing.
  if (exponent >= 52 || size != (double)(long long)size) return;
  mixtune_probe_add(&record->wholes, 1);
  if (size != (double)(float)size) mixtune_probe_add(&record->large_integers, 1);
}

static MIXTUNE_PROBE_INLINE void mixtune_probe_observe(int probe, double value, unsigned long long address) {
  struct mixtune_probe_record *record = &MIXTUNE_PROBE_RECORDS[probe];
  const unsigned long long bits = mixtune_probe_bits(value) >> 52 == 2047 ? 0 : mixtune_probe_bits(value);
  const unsigned long long weight = mixtune_probe_weight(record);
  mixtune_probe_raise(&record->highest, bits + 1);
  if (bits != 0) mixtune_probe_raise(&record->lowest, ~bits);
  if (weight != 0) mixtune_probe_sample(record, value, weight, address);
}

static MIXTUNE_PROBE_INLINE double mixtune_probe_double(int probe, double value) {
  if (MIXTUNE_PROBES_ROUND) return MIXTUNE_PROBE_TABLE[probe] ? (double)(float)value : value;
  mixtune_probe_observe(probe, value, 0);
  return value;
}

static MIXTUNE_PROBE_INLINE float mixtune_probe_float(int probe, float value) {
  if (!MIXTUNE_PROBES_ROUND) mixtune_probe_observe(probe, value, 0);
  return value;
}

/// For the left side of `+=` and its relatives. What an update stores is rounded when it is next read or updated.
static MIXTUNE_PROBE_INLINE void mixtune_probe_target(int probe, volatile double *target) {
  if (!MIXTUNE_PROBES_ROUND)
    mixtune_probe_observe(probe, *target, (unsigned long long)target);
  else if (MIXTUNE_PROBE_TABLE[probe])
    *target = (float)*target;
}

#ifdef __cplusplus
// In a template, one piece of text may have any type, and must keep it.
extern "C++" {
template <class T> static MIXTUNE_PROBE_INLINE T mixtune_probe(int, T value) { return value; }
static MIXTUNE_PROBE_INLINE double mixtune_probe(int probe, double value) { return mixtune_probe_double(probe, value); }
static MIXTUNE_PROBE_INLINE float mixtune_probe(int probe, float value) { return mixtune_probe_float(probe, value); }
#define MIXTUNE_PROBE_INTEGER(type)                                                                                    \
  static MIXTUNE_PROBE_INLINE type mixtune_probe(int probe, type value) {                                              \
    if (!MIXTUNE_PROBES_ROUND) mixtune_probe_observe(probe, (double)value, 0);                                         \
    return value;                                                                                                      \
  }
MIXTUNE_PROBE_INTEGER(int)
MIXTUNE_PROBE_INTEGER(unsigned)
MIXTUNE_PROBE_INTEGER(long)
MIXTUNE_PROBE_INTEGER(unsigned long)
MIXTUNE_PROBE_INTEGER(long long)
MIXTUNE_PROBE_INTEGER(unsigned long long)
#define mixtune_probef mixtune_probe

template <class T> static MIXTUNE_PROBE_INLINE T &mixtune_place(int, T &target) { return target; }
#define MIXTUNE_PROBE_PLACE(type)                                                                                      \
  static MIXTUNE_PROBE_INLINE type &mixtune_place(int probe, type &target) {                                           \
    mixtune_probe_target(probe, &target);                                                                              \
    return target;                                                                                                     \
  }
MIXTUNE_PROBE_PLACE(double)
MIXTUNE_PROBE_PLACE(volatile double)
}
#else
#define mixtune_probe mixtune_probe_double
#define mixtune_probef mixtune_probe_float
#define mixtune_place(probe, target)                                                                                   \
  (*__extension__({                                                                                                    \
    __auto_type mixtune_target = &target;                                                                              \
    mixtune_probe_target(probe, mixtune_target);                                                                       \
    mixtune_target;                                                                                                    \
  }))
#endif

#ifdef __CUDACC__
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/// One for each CUDA source file, since only that file can name its own variables on the GPU.
struct mixtune_probe_module {
  mixtune_probe_module *next;
  void (*upload)();
  void (*download)();

  static mixtune_probe_module *&first() {
    static mixtune_probe_module *list;
    return list;
  }
  mixtune_probe_module(void (*up)(), void (*down)()) : next(first()), upload(up), download(down) { first() = this; }
};

/// Each list goes into a file of its own, and the reader merges them.
inline void mixtune_probes_write(const mixtune_probe_record *records) {
  const char *folder = getenv("MIXTUNE_PROFILE_DIR");
  char path[4096];
  if (MIXTUNE_PROBES_ROUND || !folder || snprintf(path, sizeof path, "%s/probes-XXXXXX", folder) >= 4096) return;
  if (FILE *file = fdopen(mkstemp(path), "wb")) {
    fwrite(records, sizeof *records, MIXTUNE_PROBES, file);
    fclose(file);
  }
}

static mixtune_probe_record mixtune_staged_records[MIXTUNE_PROBES_ROUND ? 1 : MIXTUNE_PROBES];

static void mixtune_module_upload() {
  // Without a GPU this fails, and the program must not find that error as its own.
  if (cudaMemcpyToSymbol(mixtune_device_table, mixtune_host_table, MIXTUNE_PROBES) != cudaSuccess) cudaGetLastError();
}

static void mixtune_module_download() {
  mixtune_probe_record *records = mixtune_staged_records;
  if (MIXTUNE_PROBES_ROUND || cudaDeviceSynchronize() != cudaSuccess ||
      cudaMemcpyFromSymbol(records, mixtune_device_records, sizeof mixtune_staged_records) != cudaSuccess)
    return (void)cudaGetLastError();
  mixtune_probes_write(records);
  __builtin_memset(records, 0, sizeof mixtune_staged_records);
  cudaMemcpyToSymbol(mixtune_device_records, records, sizeof mixtune_staged_records);
}

static mixtune_probe_module mixtune_this_module(mixtune_module_upload, mixtune_module_download);

inline cudaError_t mixtune_probes_upload(cudaError_t passed_on) {
  for (mixtune_probe_module *each = mixtune_probe_module::first(); each; each = each->next) each->upload();
  return passed_on;
}

inline void mixtune_probes_download() {
  // Probes take registers, so a large block may not launch. A program that did not notice has gone on with wrong
  // values.
  if (cudaPeekAtLastError() == cudaErrorLaunchOutOfResources) return;
  for (mixtune_probe_module *each = mixtune_probe_module::first(); each; each = each->next) each->download();
}

inline void mixtune_probes_finish() {
  mixtune_probes_download();
  mixtune_probes_write(mixtune_host_records);
}

extern "C" __attribute__((weak)) void mixtune_probes_start(void) {
  if (MIXTUNE_PROBES_ROUND) {
    const char *path = getenv("MIXTUNE_EMULATION_TABLE");
    FILE *file = path ? fopen(path, "rb") : NULL;
    if (!file || fread(mixtune_host_table, MIXTUNE_PROBES, 1, file) != 1) {
      perror("MIXTUNE_EMULATION_TABLE");
      _exit(1);
    }
    fclose(file);
  }
  // This starts CUDA's runtime, so that the handler below runs before the one that ends it.
  mixtune_probes_upload(cudaSuccess);
  atexit(mixtune_probes_finish);
}

// These calls wipe the variables on the GPU, or lead to those of another.
inline cudaError_t mixtune_reset_device() {
  return mixtune_probes_download(), mixtune_probes_upload(cudaDeviceReset());
}
inline cudaError_t mixtune_set_device(int id) {
  // Many programs name their device again and again, also while they capture a stream, when nothing may wait for it.
  int current = -1;
  if (cudaGetDevice(&current) == cudaSuccess && current == id) return cudaSetDevice(id);
  return mixtune_probes_download(), mixtune_probes_upload(cudaSetDevice(id));
}
#define cudaDeviceReset mixtune_reset_device
#define cudaThreadExit mixtune_reset_device
#define cudaSetDevice mixtune_set_device
#endif

#endif
// NOLINTEND
