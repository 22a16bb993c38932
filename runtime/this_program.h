// Lets a preloaded library tell the user's program from its launcher, and from what it starts.
#pragma once

#include <stddef.h>
#include <sys/stat.h>

static inline int is_this_program(const char *path) {
  struct stat named;
  struct stat running;
  return path != NULL && stat(path, &named) == 0 && stat("/proc/self/exe", &running) == 0 &&
         named.st_dev == running.st_dev && named.st_ino == running.st_ino;
}
