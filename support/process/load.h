// Measures how much other work competes with mixtune's runs for the machine.
#pragma once

#include "support/process/process.h"

#include <istream>
#include <optional>
#include <set>
#include <span>

namespace mixtune {

/// What the kernel has counted so far on the cores that mixtune may use.
struct CoreTimes {
  int cores = 0;
  double busy = 0;  ///< Seconds on all of them together. It includes what a hypervisor took.
  double total = 0; ///< The same with idle time.
  double own = 0;   ///< Processor seconds of mixtune and of the commands that have ended.
  double clock = 0;
};

/// Fills in `cores`, `busy` and `total` from the text of /proc/stat.
CoreTimes parse_core_times(std::istream &stat, const std::set<int> &allowed);

CoreTimes read_core_times();

/// Both are shares, from 0 to 1.
struct Load {
  /// Of the cores' time, what went to other work. Empty if the counters cannot tell.
  std::optional<double> others;
  double waiting = 0; ///< Of the runs' time, what they spent ready to run but without a core.
};

/// The load between two readings, during which `runs` were made one after the other.
Load load_between(const CoreTimes &before, const CoreTimes &after, std::span<const Exit> runs);

/// The seconds that the kernel's counters step by.
double counter_step();

} // namespace mixtune
