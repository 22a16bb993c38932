// What the runtime and a translated module know of each other.
#pragma once

// NOLINTBEGIN: also read as C
#include <stddef.h>
#include <stdint.h>

/// Why a kernel has returned. Unless it is done, the next call goes on from there.
enum host_stop { host_runs, host_at_barrier, host_in_warp, host_done };

struct host_thread {
  uint32_t tid[3], ntid[3], ctaid[3], nctaid[3];
  uint32_t laneid;
  char *shared;
  void *registers;
  int resume;
  /// In a shuffle, it gives `offered`, and gets what the lane `source` offers.
  uint32_t offered, source, received;
};

/// A variable, or a kernel with the size of the registers that it keeps while it waits.
struct host_symbol {
  const char *name;
  void *address;
  enum host_stop (*kernel)(struct host_thread *, void **);
  size_t size;
};

struct host_module {
  const char *ptx;
  size_t shared_bytes;
  const struct host_symbol *symbols; ///< The last has no name.
};

#ifdef __cplusplus
extern "C"
#endif
    void
    host_add_module(const struct host_module *module);
// NOLINTEND
