// Samples a program's call stacks by the processor time that it uses. It needs no privileges and no hardware counters.
#define _GNU_SOURCE
#include "runtime/sampler.h"

#include <execinfo.h>
#include <link.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

enum { most_samples = 1 << 15, handler_frames = 2, path_bytes = 4096 };

static struct mixtune_sample samples[most_samples];
static atomic_size_t taken;
static uintptr_t load_bias, code_start, code_end;
static pid_t sampled_process;

// The executable comes first.
static int find_code(struct dl_phdr_info *object, size_t size, void *unused) {
  (void)size, (void)unused;
  load_bias = object->dlpi_addr;
  for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; ++part)
    if (part->p_type == PT_LOAD && (part->p_flags & PF_X)) {
      code_start = load_bias + part->p_vaddr;
      code_end = code_start + part->p_memsz;
    }
  return 1;
}

static void take_sample(int signal) {
  (void)signal;
  const size_t index = taken++;
  if (index >= most_samples) return;
  void *frames[handler_frames + mixtune_sample_depth];
  const int depth = backtrace(frames, handler_frames + mixtune_sample_depth) - handler_frames;
  for (int f = 0; f < depth; ++f) {
    // A return address lies just past its call.
    const uintptr_t address = (uintptr_t)frames[handler_frames + f] - (f > 0);
    if (address >= code_start && address < code_end) samples[index].frames[f] = (uint32_t)(address - load_bias);
  }
}

// The link asks for this name.
__attribute__((constructor(101))) void mixtune_sampler_start(void) {
  dl_iterate_phdr(find_code, NULL);
  sampled_process = getpid();
  // The first call loads the unwinder, which a signal handler must not do.
  void *frame = NULL;
  backtrace(&frame, 1);
  const struct sigaction action = {.sa_handler = take_sample, .sa_flags = SA_RESTART};
  sigaction(SIGPROF, &action, NULL);
  // The kernel rounds this up to its tick.
  const struct itimerval every = {{0, 1000}, {0, 1000}};
  setitimer(ITIMER_PROF, &every, NULL);
}

__attribute__((destructor(101))) static void write_samples(void) {
  setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
  const char *folder = getenv(MIXTUNE_SAMPLES_VARIABLE);
  char path[path_bytes];
  if (!folder || getpid() != sampled_process) return;
  if (snprintf(path, sizeof path, "%s/samples-XXXXXX", folder) >= path_bytes) return;
  FILE *file = fdopen(mkstemp(path), "wb");
  if (!file) return;
  (void)fwrite(samples, sizeof *samples, taken < most_samples ? taken : most_samples, file);
  (void)fclose(file);
}
