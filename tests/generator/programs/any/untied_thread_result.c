// A thread hands back a real on the heap.
#include <pthread.h>
struct $job { @real *values; int count; };
static void *$work(void *argument) {
  struct $job *job = (struct $job *)argument;
  @new(mean, 1);
  *mean = 0;
  @each(job->count) *mean += job->values[i] / job->count;
  @pick(return mean, pthread_exit(mean));
}
void $run(@real *x, int n) {
  struct $job job = {x, n};
  pthread_t thread;
  void *result;
  pthread_create(&thread, NULL, $work, &job);
  pthread_join(thread, &result);
  x[0] = *(@real *)result;
  free(result);
  @show(x[0]);
  @next(x, n);
}
