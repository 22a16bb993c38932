// What this machine has.
#pragma once

#include <cstdint>
#include <unistd.h>

namespace mixtune {

inline std::uint64_t machine_memory() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

} // namespace mixtune
