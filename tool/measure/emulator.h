// Runs candidates without building them: one build of the program rounds as any vector would, by a table that it reads.
// Such runs go through the user's checks. They are not timed, so several go on at once.
#pragma once

#include "passes/model/weights.h"
#include "passes/profile/emulation_plan.h"
#include "tool/build/project.h"
#include "tool/measure/original/input_set.h"
#include "tool/measure/progress.h"
#include "tool/measure/trial_store.h"

namespace mixtune {

class Emulator {
public:
  /// `obstacle` is a clause that says why there can be no emulation, if the caller knows one.
  Emulator(Project &project, InputSet &inputs, TrialStore &store, Progress &progress, std::string obstacle);

  /// How many runs go on at once. Zero if there is an obstacle.
  [[nodiscard]] int width() const { return obstacle_.empty() ? width_ : 0; }

  /// Takes at most width() vectors, and builds the program when the store first lacks one. Empty if that shows an
  /// obstacle. `context` is a hash of all that a trial depends on, but for the candidate.
  std::vector<StoredTrial> run(const std::string &context, std::span<const Vector> vectors);

  /// For an input that leaves the search again.
  void forget(int input);

  /// Takes up the frames that the profile has led to.
  /// A library's arithmetic cannot be rounded, so nothing is emulated if some that could narrow has run.
  void consider_profile(const Weights &weights);

  /// The program, with all that it was built from.
  struct Build {
    const EmulationPlan &plan;
    std::filesystem::path plan_file;
    std::filesystem::path program;
    double slack; ///< How many times as long as the original it takes.
  };

  /// Builds the program unless that is done. Nothing if there is an obstacle, or if it has probes.
  std::optional<Build> built();

  /// Probes cannot round to 16 bits.
  [[nodiscard]] bool packs() const { return plan_.has_value(); }

  [[nodiscard]] const std::string &obstacle() const { return obstacle_; }

  /// What its build and its runs have taken.
  [[nodiscard]] double seconds() const { return seconds_; }

private:
  struct Lane {
    std::filesystem::path table;
    std::map<int, Runner> runners; ///< By input.
  };

  [[nodiscard]] std::string table_for(const Vector &vector) const;
  Built build(const std::filesystem::path &folder);
  void prepare();
  void make_plan();
  void make_runners();
  StoredTrial run_in(Lane &lane, const std::string &table, double slack);

  Project &project_;
  InputSet &inputs_;
  TrialStore &store_;
  Progress &progress_;
  std::string obstacle_;
  int width_ = 1;
  std::optional<EmulationPlan> plan_; ///< A CUDA program has probes instead.
  Edits edits_;                       ///< Of the version that is built.
  std::filesystem::path plan_file_;
  std::filesystem::path program_;
  std::vector<Lane> lanes_;
  double slack_ = 1;
  double seconds_ = 0;
};

} // namespace mixtune
