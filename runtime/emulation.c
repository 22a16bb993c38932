// The runtime of an emulated program: it maps the table, and holds what callers pass to their callees.
#include "runtime/emulation.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

const unsigned char *mixtune_emulation_table;

_Thread_local unsigned char mixtune_emulation_row;
_Thread_local unsigned char mixtune_emulation_library;

// The row of the function that started the current OpenMP region, for all of its threads.
unsigned char mixtune_emulation_team_row;

// The priority puts this before the program's own constructors.
__attribute__((constructor(101))) static void map_table(void) {
  const char *path = getenv(MIXTUNE_TABLE_VARIABLE);
  const int file = path ? open(path, O_RDONLY) : -1;
  mixtune_emulation_table = mmap(NULL, (size_t)lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);
  if (mixtune_emulation_table == MAP_FAILED) {
    perror(MIXTUNE_TABLE_VARIABLE);
    _exit(1);
  }
  close(file);
}
