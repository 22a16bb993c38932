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
};

/// `original` is the problem of the default build, whose work a finalist must do too.
Conclusion search_and_confirm(Project &project, InputSet &inputs, SearchEvaluator &evaluator, const Problem &problem,
                              const Problem &original, const SearchOptions &options, Progress &progress);

} // namespace mixtune
