// Times the operations of a hardware profile. It prints a name and the nanoseconds for each number, a line each.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { N = 1024, ROUNDS = 15, PASSES = 100 };

// Values that the compiler cannot fold.
static volatile double one = 1.0, small = 1.0 / 1024;

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e9 * now.tv_sec + now.tv_nsec;
}

// Prints the fastest of several rounds, which is the one that was least disturbed.
#define TIME(name, passes, numbers, work)                                                                              \
  do {                                                                                                                 \
    double best = INFINITY;                                                                                            \
    for (int round = 0; round < ROUNDS; round++) {                                                                     \
      const double start = nanoseconds();                                                                              \
      for (long pass = 0; pass < (passes); pass++) {                                                                   \
        work;                                                                                                          \
        __asm__ volatile("" : : "r"(from), "r"(to) : "memory");                                                        \
      }                                                                                                                \
      best = fmin(best, nanoseconds() - start);                                                                        \
    }                                                                                                                  \
    printf("%s %.6e\n", name, best / (passes) / (numbers));                                                            \
  } while (0)

// Four operations for each load and store, so that the operations set the pace.
#define FOUR(name, type, step)                                                                                         \
  TIME(                                                                                                                \
      name, PASSES, 4 * N, for (int i = 0; i < N; i++) {                                                               \
        type x = from[i];                                                                                              \
        for (int k = 0; k < 4; k++) x = step;                                                                          \
        to[i] = x;                                                                                                     \
      })

#define OPERATIONS(format, type, root, exponential)                                                                    \
  {                                                                                                                    \
    _Alignas(64) static type from[N], to[N];                                                                           \
    const type c = one + small;                                                                                        \
    for (int i = 0; i < N; i++) from[i] = one + i * small;                                                             \
    FOUR("add_" format, type, x + c);                                                                                  \
    FOUR("multiply_" format, type, x *c);                                                                              \
    FOUR("divide_" format, type, c / x);                                                                               \
    FOUR("sqrt_" format, type, root(x));                                                                               \
    TIME("access_" format, PASSES, 2 * N, for (int i = 0; i < N; i++) to[i] = -from[i]);                               \
    TIME("math_" format, PASSES, N, for (int i = 0; i < N; i++) to[i] = exponential(from[i]));                         \
  }

static void time_chains_and_casts(void) {
  _Alignas(64) static float from[N], to[N];
  const double c = one + small;
  for (int i = 0; i < N; i++) from[i] = one;
  FOUR("two_casts_and_add", float, (float)(x + c));

  // An integer addition that waits for the last one takes a cycle on every current processor.
  unsigned long count = 0, step = one;
#define ADD                                                                                                            \
  count += step;                                                                                                       \
  __asm__ volatile("" : "+r"(count), "+r"(step));
  TIME("cycle", PASSES, 8 * N, for (int i = 0; i < N; i++){ADD ADD ADD ADD ADD ADD ADD ADD});
  TIME("iteration", PASSES, N, _Pragma("GCC unroll 1") for (int i = 0; i < N; i++) __asm__ volatile("" : "+r"(i)));
  double sum = 0;
  TIME("add_latency", PASSES, N, for (int i = 0; i < N; i++) sum += c);
  small = sum;
}

static int time_memory(const char *name, long bytes) {
  const long count = bytes / 2 / sizeof(double);
  double *from = aligned_alloc(64, bytes);
  if (!from) return 1;
  double *to = from + count;
  for (long i = 0; i < count; i++) from[i] = to[i] = 1;
  TIME(name, 1 + (1 << 24) / bytes, bytes, for (long i = 0; i < count; i++) to[i] = -from[i]);
  free(from);
  return 0;
}

// The arguments are the sizes of the working sets to time, in bytes.
int main(int argc, char **argv) {
  OPERATIONS("fp32", float, sqrtf, expf)
  OPERATIONS("fp64", double, sqrt, exp)
  time_chains_and_casts();
#ifdef FP_FAST_FMA
  puts("fused 1");
#endif
  for (int i = 1; i < argc; i++)
    if (time_memory(argv[i], atol(argv[i]))) return 1;
}
