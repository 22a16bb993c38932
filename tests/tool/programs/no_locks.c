// Preloaded, this refuses every lock with the errno FAILURE, as a file system without locks does.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>

int fcntl(int file, int command, ...) {
  if (command == F_SETLK || command == F_SETLKW || command == F_GETLK) {
    errno = FAILURE;
    return -1;
  }
  va_list rest;
  va_start(rest, command);
  void *argument = va_arg(rest, void *);
  va_end(rest);
  return ((int (*)(int, int, ...))dlsym(RTLD_NEXT, "fcntl"))(file, command, argument);
}

int fcntl64(int file, int command, ...) __attribute__((alias("fcntl")));
