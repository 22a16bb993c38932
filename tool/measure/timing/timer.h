// How long a run took: by the program's own timer, by a region marked with mixtune.h, or as a whole.
// A whole run leaves out the start of the CUDA context, where that was measured.
#pragma once

#include "tool/measure/original/baseline.h"

namespace mixtune {

struct Reading {
  double seconds = 0;
  double resolution = 0; ///< How far rounding may have moved it, when it was printed.
};

class Timer {
public:
  /// Chooses from the original's runs. Throws Error if [time] has a pattern that finds no number in them.
  Timer(const Config &config, const Baseline &baseline);

  /// Empty if the run did not print its time.
  [[nodiscard]] std::optional<Reading> read(const Run &run) const;

  /// The time to rank candidates by. For a program that only computes, on one thread, it leaves out what the program
  /// spent waiting for a processor.
  [[nodiscard]] std::optional<double> rank_time(const Run &run) const;

  [[nodiscard]] bool is_whole_run() const { return kind_ == Kind::whole_run; }
  [[nodiscard]] std::string name() const;
  [[nodiscard]] const std::vector<Advice> &warnings() const { return warnings_; }

private:
  enum class Kind : std::uint8_t { whole_run, after_cuda_start, pattern, region };

  void adopt_pattern(const Config &config, const Run &first);

  Kind kind_ = Kind::whole_run;
  std::string pattern_;
  double seconds_per_unit_ = 1;
  bool only_computes_ = false;
  std::vector<Advice> warnings_;
};

/// The least rank_time() of the original's runs.
double fastest_run(const Timer &timer, const Baseline &baseline);

/// Throws Error unless [time] has no pattern, or a valid one with one group at most.
void validate_time_pattern(const Config &config);

} // namespace mixtune
