// Shows what a long analysis is doing, and stops one that takes too much memory.
#pragma once

#include "support/process/process.h"

#include <thread>

namespace mixtune {

/// In bytes: 16 GiB, or three quarters of a smaller machine.
std::uint64_t analyzer_memory_limit();

class AnalyzerWatch {
public:
  /// Prepares the analyzer's `command`, and reports on standard error until it is destroyed.
  AnalyzerWatch(const std::filesystem::path &scratch, Command &command);

  /// Throws Error (usage) with the step that ran out of memory.
  void require_memory_sufficed(const Exit &exit) const;

private:
  [[nodiscard]] std::string step() const;

  std::filesystem::path steps_;
  std::jthread reporter_;
};

} // namespace mixtune
