// What translated instructions are written in. Every register is 64 raw bits.
#pragma once

#include "module.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef uint8_t u8, b8, pred;
typedef uint16_t u16, b16;
typedef uint32_t u32, b32;
typedef uint64_t u64, b64;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;
typedef __int128 wide;
typedef float f32;
typedef double f64;
#ifdef __FLT16_MAX__
typedef _Float16 f16;
#endif

#define PUN(from, to, value)                                                                                           \
  ((union {                                                                                                            \
    from in;                                                                                                           \
    to out;                                                                                                            \
  }){value})                                                                                                           \
      .out

/// A card faults on a misaligned access, which a wrong size in a patch can cause.
static inline void *aligned(u64 address, size_t size) {
  if (address % size != 0) {
    fputs("misaligned address in a kernel\n", stderr);
    abort();
  }
  return (void *)address;
}

static inline wide saturated(f64 value, wide least, wide most) {
  return isnan(value) ? 0 : value <= (f64)least ? least : value >= (f64)most ? most : (wide)value;
}

static inline u64 field(u64 value, unsigned from, unsigned length) {
  return from > 63 || length == 0 ? 0 : value >> from & ~0ULL >> (length > 63 ? 0 : 64 - length);
}

static inline u32 permuted(u64 bytes, u32 selector) {
  u32 result = 0;
  for (int i = 0; i < 4; i++, selector >>= 4) {
    const s8 byte = bytes >> 8 * (selector & 7);
    result |= (u32)(u8)(selector & 8 ? byte >> 7 : byte) << 8 * i;
  }
  return result;
}
