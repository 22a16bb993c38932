// The ways in which the original is deceived, to see which of its numbers measure the machine and not the problem.
#pragma once

#include <cstdint>
#include <filesystem>

namespace mixtune {

/// Runs are examined in this order, since each is read in the light of those before it.
enum class Falsified : std::uint8_t { lagging_clock, racing_clock, timers, sizes };

/// A build of the original in which the model's marks of one kind are inflated.
struct MarkedProgram {
  Falsified what = Falsified::sizes;
  std::filesystem::path program;
  std::filesystem::path unmarked; ///< The same source without the marks.
};

} // namespace mixtune
