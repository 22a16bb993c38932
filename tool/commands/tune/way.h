// One way to tune a project: narrowing its default build, or widening its own float build.
#pragma once

#include "tool/commands/tune/rounds.h"
#include "tool/measure/objectives.h"

namespace mixtune {

/// What all the ways of one run of `tune` share.
struct TuningSetting {
  Hardware hardware;
  TrialStore &store;
  Progress &progress;
  /// Makes the executor for a cluster. Empty if candidates run here.
  std::function<std::unique_ptr<Executor>(InputSet &)> cluster;
};

/// The part of the user's own limits that one search may use.
struct SearchLimits {
  std::optional<double> seconds;
  std::optional<int> candidates;
};

struct Finding {
  Outcome outcome;
  std::filesystem::path patch_folder;
};

class Way {
public:
  /// Runs and profiles the original, which must be built. That took `build_seconds`. Throws Error.
  Way(Project &project, std::unique_ptr<Objective> objective, const TuningSetting &setting, double build_seconds);

  [[nodiscard]] const Problem &problem() const { return *problem_; }

  /// Searches and confirms, once. `original` is the problem of the default build, and `float_build` what selects this
  /// way's project if that is another.
  Finding search(const SearchLimits &limits, const Problem &original,
                 const std::optional<BuildVariant> &float_build = {});

  /// No later run resumes this search.
  void finish() { evaluator_->finish(); }

private:
  Project &project_;
  std::unique_ptr<Objective> objective_;
  const TuningSetting &setting_;
  Effort effort_;
  InputSet inputs_;
  std::vector<Advice> too_few_runs_;
  std::vector<Advice> warnings_;
  std::optional<Timer> timer_;
  std::unique_ptr<Executor> executor_;
  std::optional<Emulator> emulator_;
  std::optional<SearchEvaluator> evaluator_;
  Weighing weighing_;
  std::optional<Problem> problem_;
};

} // namespace mixtune
