#pragma once
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef double real_t;
#define REAL double
#define ALLOCATE(bytes) malloc(bytes)

enum { LENGTH = @pick(8, 12, 17, 24), MAX_LENGTH = 40 };

static inline void *checked_malloc(size_t bytes) {
  void *block = malloc(bytes);
  if (!block) abort();
  return block;
}

static inline void smooth(@real *x, int n) {
  for (int i = 1; i < n; i++) x[i] = 0.7 * x[i] + 0.3 * x[i - 1];
}

static inline void apply_to_copy(void (*run)(@real *, int), @real *x, int n) {
  @real copy[MAX_LENGTH];
  @each(n) copy[i] = x[i];
  run(copy, n);
  @each(n) x[i] = copy[i];
}

