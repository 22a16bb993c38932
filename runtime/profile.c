// The profiler's runtime. Each thread counts in memory of its own, so the hot path takes no lock and no atomic.
//
// A block counts down, and calls mixtune_profile_sample() when it reaches zero. The gaps between samples grow with
// the count and are random, so that they cannot fall in step with a loop.
#include "runtime/profile.h"

#include <float.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { dense_samples = 128, longest_gap = 8192, path_bytes = 4096 };

struct block {
  uint64_t count; // Up to the end of the current gap.
  uint64_t gap;
};

// One thread's view of one module. It outlives the thread, to be written at exit.
struct record {
  struct record *next;
  const struct mixtune_module *module;
  struct block *blocks;
  struct mixtune_statistics *statistics;
  uint64_t random;
  struct mixtune_extremes *extremes; // The program finds it just before its countdowns.
  uint64_t countdowns[];
};

static _Atomic(struct record *) records;

// A call that passes pointers leaves a countdown of its own here, and the callee takes it on entry.
_Thread_local uint64_t *mixtune_profile_caller;

static void *allocate(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (!memory) abort();
  return memory;
}

static void reset(struct record *record) {
  for (uint32_t b = 0; b < record->module->sizes.blocks; ++b) {
    record->blocks[b] = (struct block){.count = 1, .gap = 1};
    record->countdowns[b] = 1;
  }
  for (uint32_t s = 0; s < record->module->sizes.sites; ++s) {
    record->statistics[s] = (struct mixtune_statistics){0};
    record->extremes[s] = (struct mixtune_extremes){0, -INFINITY};
  }
}

// A forked child reports only what it does itself.
static void reset_all(void) {
  for (struct record *record = records; record; record = record->next) reset(record);
}

uint64_t *mixtune_profile_attach(const struct mixtune_module *module) {
  struct record *record = allocate(1, sizeof *record + (module->sizes.blocks * sizeof(uint64_t)));
  record->module = module;
  record->blocks = allocate(module->sizes.blocks, sizeof *record->blocks);
  record->statistics = allocate(module->sizes.sites, sizeof *record->statistics);
  record->extremes = allocate(module->sizes.sites, sizeof *record->extremes);
  reset(record);
  record->next = records;
  while (!atomic_compare_exchange_weak(&records, &record->next, record)) continue;
  return record->countdowns;
}

union number {
  double value;
  uint64_t bits;
};

static int bin_of(double size) {
  const union number number = {size};
  const int bin = ((int)(number.bits >> 52) - 1023 - mixtune_lowest_exponent) / mixtune_bin_octaves;
  if (bin < 0) return 0;
  return bin < mixtune_bins ? bin : mixtune_bins - 1;
}

static void observe(struct mixtune_statistics *statistics, double value, double weight) {
  const double size = value < 0 ? -value : value;
  if (!(size <= DBL_MAX)) return;
  statistics->samples += 1;
  statistics->weight += weight;
  statistics->weighted_sum += weight * size;
  if (size > statistics->largest) statistics->largest = size;
  if (size > 0 && (statistics->smallest == 0 || size < statistics->smallest)) statistics->smallest = size;
  if (size > 0) statistics->histogram[bin_of(size)] += weight;
  // From 2^52 on, every double is an integer, which then says nothing.
  if (size >= 0x1p52 || size != (double)(int64_t)size) return;
  statistics->wholes += 1;
  if (size != (float)size) statistics->large_integers += 1;
}

// An infinity says nothing of the finite values, so the samples stand in then.
static void take_extremes(struct mixtune_statistics *statistics, struct mixtune_extremes extremes) {
  if (extremes.largest <= DBL_MAX && extremes.largest > statistics->largest) statistics->largest = extremes.largest;
  if (!(-extremes.least < DBL_MAX)) return;
  union number smallest = {-extremes.least};
  smallest.bits += 1;
  statistics->smallest = smallest.value;
}

void mixtune_profile_sample(uint64_t *countdowns, uint32_t index, const double *values, uint64_t *caller) {
  struct record *record = (struct record *)countdowns - 1;
  struct block *block = &record->blocks[index];
  const uint32_t first = record->module->first_site[index];
  for (uint32_t s = first; s < record->module->first_site[index + 1]; ++s)
    observe(&record->statistics[s], values[s - first], (double)block->gap);
  if (caller) *caller -= block->gap * (record->module->first_site[index + 1] - first);

  record->random = record->random * 6364136223846793005U + 1442695040888963407U;
  const uint64_t widest = block->count / dense_samples;
  block->gap = 1 + (record->random >> 33) % (1 + (widest < longest_gap ? widest : longest_gap));
  block->count += block->gap;
  countdowns[index] = block->gap;
}

static void write_record(const struct record *record, FILE *file) {
  const struct mixtune_module *module = record->module;
  (void)fwrite(&module->sizes, sizeof module->sizes, 1, file);
  (void)fwrite(module->sites, sizeof *module->sites, module->sizes.sites, file);
  (void)fwrite(module->names, 1, module->sizes.name_bytes, file);
  for (uint32_t b = 0; b < module->sizes.blocks; ++b) {
    const uint64_t count = record->blocks[b].count - record->countdowns[b];
    for (uint32_t s = module->first_site[b]; s < module->first_site[b + 1]; ++s)
      (void)fwrite(&count, sizeof count, 1, file);
  }
  for (uint32_t s = 0; s < module->sizes.sites; ++s) take_extremes(&record->statistics[s], record->extremes[s]);
  (void)fwrite(record->statistics, sizeof *record->statistics, module->sizes.sites, file);
}

__attribute__((constructor)) static void start(void) { pthread_atfork(NULL, NULL, reset_all); }

// The priority puts this after the program's own destructors. The reader notices a file that was cut short.
__attribute__((destructor(101))) static void finish(void) {
  const char *folder = getenv("MIXTUNE_PROFILE_DIR");
  char path[path_bytes];
  if (!folder || snprintf(path, sizeof path, "%s/profile-XXXXXX", folder) >= path_bytes) return;
  const int descriptor = mkstemp(path);
  FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
  if (!file) return;
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  const struct mixtune_file_header header = {MIXTUNE_PROFILE_VERSION, (uint64_t)usage.ru_maxrss * 1024};
  (void)fwrite(&header, sizeof header, 1, file);
  for (const struct record *record = records; record; record = record->next) write_record(record, file);
  (void)fclose(file);
}
