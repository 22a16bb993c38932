// The runtime of an emulated program: it maps the table, packs numbers, and holds what callers pass to their callees.
#include "runtime/emulation.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct mixtune_packing *packings;
const unsigned char *mixtune_emulation_table;

_Thread_local unsigned char mixtune_emulation_row;
_Thread_local unsigned char mixtune_emulation_library;

// The row of the function that started the current OpenMP region, for all of its threads.
unsigned char mixtune_emulation_team_row;

// The priority puts this before the program's own constructors.
__attribute__((constructor(101))) static void map_table(void) {
  const char *path = getenv(MIXTUNE_TABLE_VARIABLE);
  const int file = path ? open(path, O_RDONLY) : -1;
  packings = mmap(NULL, (size_t)lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);
  if (packings == MAP_FAILED) {
    perror(MIXTUNE_TABLE_VARIABLE);
    _exit(1);
  }
  mixtune_emulation_table = (const unsigned char *)(packings + mixtune_packings);
  close(file);
}

// Rounds to the nearest number of the format that the byte names, by way of fp32 as a patch does.
double mixtune_emulation_pack(double value, unsigned byte) {
  if (byte >> mixtune_packing_shift == 0) return value;
  const struct mixtune_packing *format = &packings[byte >> mixtune_packing_shift];
  const double size = __builtin_fabsf((float)value);
  if (!__builtin_isfinite(size)) return (float)value;
  union {
    double real;
    long long bits;
  } shift = {size};
  int exponent = (int)(shift.bits >> 52) - 1023;
  if (exponent < format->least_exponent) exponent = format->least_exponent;
  // The last digit of this power of two is that of the format, so adding it rounds.
  shift.bits = (long long)(1023 + exponent + 53 - format->digits) << 52;
  const double rounded = (size + shift.real) - shift.real;
  return __builtin_copysign(rounded > format->largest ? __builtin_inf() : rounded, value);
}
