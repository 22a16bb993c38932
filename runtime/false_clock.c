// Preloaded into the original program, this makes its clocks read wrongly, to show which of its results depend on them.
//
// MIXTUNE_CLOCK is "lagging", "racing", "scripted" or "scripted-fast". A lagging clock is never ahead of the true one,
// so it trips no limit on wall time. A racing clock also moves the readings that are too short to print. A scripted
// clock moves by one tick for each reading, and so gives every run the same times. In all modes but "scripted", the
// program also holds more memory. Libraries such as MPI keep the true time.
// If MIXTUNE_CLOCK_LAUNCHED is set, only the program MIXTUNE_CLOCK_PROGRAM is deceived, and not its launcher.
// The file MIXTUNE_CLOCK_NOTES gets an "L" once this is loaded, and an "R" when a clock is first read.
#define _GNU_SOURCE
#include "runtime/this_program.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

enum { lag = 3, haste = 137, ballast_bytes = 48 << 20 };
static const long long second = 1000000000;

/// The kernel's clocks have the numbers below these.
enum { user_clock = 16, system_clock, mpi_clock, clock_count };

/// 1/64 s, which is exact both in microseconds and in binary.
static long long tick = 15625000;

static enum { truthful, lagging, racing, scripted } mode;
static const char *own_folder;
static void *ballast;

static void note(const char *letter) {
  const char *path = getenv("MIXTUNE_CLOCK_NOTES");
  const int file = path == NULL ? -1 : open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (file < 0) return;
  (void)!write(file, letter, 1);
  close(file);
}

__attribute__((constructor)) static void start(void) {
  const char *wanted = getenv("MIXTUNE_CLOCK");
  const int is_program = is_this_program(getenv("MIXTUNE_CLOCK_PROGRAM"));
  if (wanted == NULL || (!is_program && getenv("MIXTUNE_CLOCK_LAUNCHED") != NULL)) return;
  own_folder = getenv("MIXTUNE_CLOCK_FOLDER");
  mode = strcmp(wanted, "racing") == 0 ? racing : lagging;
  if (strncmp(wanted, "scripted", strlen("scripted")) == 0) mode = scripted;
  if (strcmp(wanted, "scripted-fast") == 0) tick *= 3;
  note("L");
  // This shows in each way in which a program can ask how much memory it uses.
  if (is_program && strcmp(wanted, "scripted") != 0)
    ballast = mmap(NULL, ballast_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
}

struct Caller {
  uintptr_t address;
  uintptr_t begin;
  uintptr_t size;
  int is_own;
};

/// The program, the libraries that were built with it, and the runtimes through which it asks for the time.
static int is_own_object(const char *path) {
  static const char *const runtimes[] = {"/libstdc++", "/libc++", "/libgomp", "/libomp", "/libiomp", "/libgfortran"};
  for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes; i++)
    if (strstr(path, runtimes[i]) != NULL) return 1;
  return path[0] != '/' || (own_folder != NULL && strncmp(path, own_folder, strlen(own_folder)) == 0);
}

static int find_caller(struct dl_phdr_info *object, size_t size, void *sought) {
  (void)size;
  struct Caller *caller = sought;
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    const uintptr_t begin = object->dlpi_addr + segment->p_vaddr;
    if (segment->p_type != PT_LOAD || caller->address - begin >= segment->p_memsz) continue;
    *caller = (struct Caller){caller->address, begin, segment->p_memsz, is_own_object(object->dlpi_name)};
    return 1;
  }
  return 0;
}

static int deceives(const void *return_address) {
  static _Thread_local struct Caller last;
  if (mode == truthful) return 0;
  if ((uintptr_t)return_address - last.begin >= last.size) {
    last = (struct Caller){.address = (uintptr_t)return_address};
    dl_iterate_phdr(find_caller, &last);
  }
  return last.is_own;
}

/// Each thread counts its own readings, so their order does not matter. The first reading of the date, which is the
/// usual seed, does not depend on the tick.
static long long from_script(int clock) {
  static _Thread_local long long readings[clock_count];
  const long long earlier = readings[clock < 0 || clock >= clock_count ? CLOCK_THREAD_CPUTIME_ID : clock]++;
  const int is_date = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
  return (is_date ? 1234567890 * second : tick) + (earlier * tick);
}

/// What the program is told when `clock` reads `now` nanoseconds. It never goes back.
static long long falsify(int clock, long long now) {
  static atomic_llong origins[clock_count];
  static atomic_llong shown[clock_count];
  static atomic_uint readings;
  static atomic_int noted;
  if (!atomic_exchange(&noted, 1)) note("R");
  if (mode == scripted) return from_script(clock);
  // Each thread has a clock of its own under one number.
  if (clock < 0 || clock >= clock_count || clock == CLOCK_THREAD_CPUTIME_ID)
    return mode == racing ? now * haste : now / lag;

  long long origin = 0;
  const int starts_at_zero = clock == CLOCK_PROCESS_CPUTIME_ID || clock == user_clock || clock == system_clock;
  if (!starts_at_zero && atomic_compare_exchange_strong(&origins[clock], &origin, now)) origin = now;
  // The year, the month, the day, the weekday and the time of day all change.
  if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE) {
    const long long earlier = ((400 * 86400) + 4111) * second;
    origin -= earlier;
    now -= earlier;
  }

  const unsigned reading = atomic_fetch_add(&readings, 1);
  long long before = atomic_load(&shown[clock]);
  long long after = 0;
  do {
    // A lagging clock catches up by uneven shares, so that ratios of times change too.
    const long long behind = ((now - origin) / lag) - before;
    const long long steps = reading < 1000 ? reading + 1 : 1000;
    after = mode == racing ? ((now - origin) * haste) + (steps * second / 10 * 11)
                           : before + (behind / 16 * (5 + (reading * 2654435761U >> 29U)));
    if (after < before) after = before;
  } while (!atomic_compare_exchange_weak(&shown[clock], &before, after));
  return origin + after;
}

/// The function that this library stands in front of.
#define TRUE_FUNCTION(name)                                                                                            \
  static __typeof__(name) *_Atomic true_function;                                                                      \
  if (true_function == NULL) true_function = dlsym(RTLD_NEXT, #name)

static int read_clock(clockid_t clock, struct timespec *time, const void *caller) {
  TRUE_FUNCTION(clock_gettime);
  const int status = true_function(clock, time);
  if (status != 0 || !deceives(caller)) return status;
  const long long shown = falsify(clock, (time->tv_sec * second) + time->tv_nsec);
  *time = (struct timespec){shown / second, shown % second};
  return 0;
}

static void falsify_timeval(int clock, struct timeval *time) {
  const long long shown = falsify(clock, (time->tv_sec * second) + (time->tv_usec * 1000));
  *time = (struct timeval){shown / second, shown % second / 1000};
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
int clock_gettime(clockid_t clock, struct timespec *time) {
  return read_clock(clock, time, __builtin_return_address(0));
}

int timespec_get(struct timespec *time, int base) {
  return base == TIME_UTC && read_clock(CLOCK_REALTIME, time, __builtin_return_address(0)) == 0 ? base : 0;
}

time_t time(time_t *result) {
  struct timespec now;
  read_clock(CLOCK_REALTIME, &now, __builtin_return_address(0));
  if (result != NULL) *result = now.tv_sec;
  return now.tv_sec;
}

clock_t clock(void) {
  struct timespec now;
  read_clock(CLOCK_PROCESS_CPUTIME_ID, &now, __builtin_return_address(0));
  return (now.tv_sec * CLOCKS_PER_SEC) + (now.tv_nsec / (second / CLOCKS_PER_SEC));
}

#if __GLIBC_PREREQ(2, 31)
int gettimeofday(struct timeval *time, void *zone) {
#else
int gettimeofday(struct timeval *time, struct timezone *zone) {
#endif
  TRUE_FUNCTION(gettimeofday);
  const int status = true_function(time, zone);
  if (status == 0 && deceives(__builtin_return_address(0))) falsify_timeval(CLOCK_REALTIME, time);
  return status;
}

int getrusage(__rusage_who_t who, struct rusage *usage) {
  TRUE_FUNCTION(getrusage);
  const int status = true_function(who, usage);
  if (status != 0 || !deceives(__builtin_return_address(0))) return status;
  falsify_timeval(who == RUSAGE_SELF ? user_clock : -1, &usage->ru_utime);
  falsify_timeval(who == RUSAGE_SELF ? system_clock : -1, &usage->ru_stime);
  return 0;
}

clock_t times(struct tms *usage) {
  TRUE_FUNCTION(times);
  const clock_t now = true_function(usage);
  if (!deceives(__builtin_return_address(0))) return now;
  const long long unit = second / sysconf(_SC_CLK_TCK);
  if (usage != NULL) {
    usage->tms_utime = falsify(user_clock, usage->tms_utime * unit) / unit;
    usage->tms_stime = falsify(system_clock, usage->tms_stime * unit) / unit;
  }
  return falsify(CLOCK_BOOTTIME, now * unit) / unit;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

double MPI_Wtime(void) {
  struct timespec now;
  // A library that loads MPI for itself alone has no MPI_Wtime behind this one, so no true function is called.
  read_clock(CLOCK_MONOTONIC, &now, NULL);
  const long long nanoseconds = (now.tv_sec * second) + now.tv_nsec;
  return (double)(mode == truthful ? nanoseconds : falsify(mpi_clock, nanoseconds)) / (double)second;
}
