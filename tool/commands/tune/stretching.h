// What stretched inputs decide about a winner: a repair, a range, hazards that stay wide, or no patch at all.
#pragma once

#include "tool/commands/tune/rounds.h"
#include "tool/measure/stretch/stretcher.h"

namespace mixtune {

/// What a search for a repair may do.
struct RepairTerms {
  std::optional<double> slowest; ///< The highest cost that is taken. Empty for any that is confirmed.
  double least_speedup = 0;      ///< What the high end of its confirmed speedup must reach.
  double slowdown = 1;           ///< See Setback, as for the next.
  bool only_repair = false;
  double seconds = 0;
};

class Stretching {
public:
  /// Lets the failing input join the search. Returns whether that gave a new winner; if not, all is as it was.
  using Repair = std::function<bool(const StretchFailure &, const RepairTerms &)>;

  Stretching(Project &project, InputSet &inputs, Progress &progress, const Effort &effort, Conclusion &conclusion);

  /// Stretches the conclusion's winner, which may be replaced or removed. `cost` is that of its trial. Returns whether
  /// to search again, since more of the hazards are now kept wide.
  bool examine(Problem &problem, double cost, double confirmation_seconds, const Repair &repair);

  /// Once the search is over: says what the hazards that stayed wide have cost, and what a larger input would gain.
  void conclude(Problem &problem);

private:
  [[nodiscard]] std::string obstacle();
  [[nodiscard]] double share_of_time() const;
  [[nodiscard]] double seconds_for_a_pass() const;
  [[nodiscard]] bool range_is_declared() const;
  void stretch(double cost, double confirmation_seconds, const Repair &repair);
  [[nodiscard]] std::optional<RepairTerms> terms_for(const StretchFailure &failure, bool fatal, double round_seconds);
  [[nodiscard]] bool is_cleared(const Hazard &hazard) const;
  bool keep_hazards_wide(Problem &problem, double cost);
  void time_larger_input();

  Project &project_;
  InputSet &inputs_;
  Progress &progress_;
  const Effort &effort_;
  Conclusion &conclusion_;
  std::optional<MovedInputs> moved_;
  std::optional<Stretcher> stretcher_; ///< The present winner's.
  bool narrows_hazards_ = false;
  std::optional<double> before_; ///< What the tuning had taken when stretching began.
  double stretching_seconds_ = 0;
  double repairing_seconds_ = 0;
  int repairs_ = 0;
  bool tried_fragile_ = false;
  double first_cost_ = 1; ///< Of the winner before any repair, as is the low end of its speedup.
  double first_speedup_ = 0;
  std::optional<double> exposed_cost_; ///< Of the winner that narrowed `withheld_`.
  std::vector<std::size_t> withheld_;  ///< Indices of hazards that stay wide because they were not cleared.
};

} // namespace mixtune
