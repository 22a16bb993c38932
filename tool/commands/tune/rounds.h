// Searches and confirms, and searches again with each input that has turned the finalists down.
#pragma once

#include "ga/search.h"
#include "tool/measure/confirm/neighbours.h"
#include "tool/measure/search_evaluator.h"

namespace mixtune {

struct Conclusion {
  SearchResult search; ///< The last round's, with the counts of all.
  std::optional<Confirmation> winner;
  std::vector<Contribution> error_budget;     ///< The winner's.
  std::string reason;                         ///< Why there is no winner, as a clause.
  std::optional<TimingConditions> conditions; ///< Of the timing of the winner, or of the finalist behind the reason.
  std::optional<NeighbourSummary> neighbours;
  std::vector<Advice> warnings;
  std::vector<HeldRange> holds_for; ///< These three are as in Outcome.
  std::string not_stretched;
  std::string larger_input;
};

/// What the tuning has cost so far, and where it runs.
struct Effort {
  Stopwatch clock;
  double build_seconds = 0; ///< These two passed before the clock started.
  double earlier_seconds = 0;
  bool on_cluster = false;
};

/// `original` is the problem of the default build, whose work a finalist must do too. More of the
/// hazards of `problem` may be kept wide.
Conclusion search_and_confirm(Project &project, InputSet &inputs, SearchEvaluator &evaluator, Problem &problem,
                              const Problem &original, const SearchOptions &options, const Effort &effort,
                              Progress &progress);

} // namespace mixtune
