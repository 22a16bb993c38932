// Runs one built candidate: first for its accuracy, then for as much timing as its chances deserve.
#pragma once

#include "tool/measure/original/input_set.h"
#include "tool/measure/timing/timer.h"
#include "tool/measure/trial_store.h"

namespace mixtune {

class TrialRunner {
public:
  /// With `just_ran`, the original's first runs were made for this one candidate, and stand for one pair.
  TrialRunner(const SearchConfig &search, InputSet &inputs, const Timer &timer, bool just_ran = false);

  StoredTrial run(const std::filesystem::path &program, double cost_to_beat);

private:
  void time(const std::filesystem::path &program, double first_time, double cost_to_beat, StoredTrial &result);
  void weigh_memory(double peak, StoredTrial &result);
  std::optional<double> time_once(const std::filesystem::path &program);
  [[nodiscard]] std::vector<double> latest_originals(std::size_t count) const;

  const SearchConfig &search_;
  InputSet &inputs_;
  const Timer &timer_;
  std::size_t pairs_done_;
  std::vector<double> original_times_;
};

/// The trial of a candidate that did not build, with the log as its failure, or that is the original over again.
std::optional<StoredTrial> trial_without_a_run(const Built &built, const Built &original);

/// Takes one more input into a trial that has passed so far. Returns whether it still has.
bool add_judgement(int input, const Judgement &judgement, StoredTrial &result);

/// Raises the trial's error for each check to that of these comparisons.
void add_errors(std::span<const Comparison> comparisons, Trial &trial);

/// The status and error that a failed judgement gives a trial.
void record_failure(const Judgement &judgement, Trial &trial);

} // namespace mixtune
