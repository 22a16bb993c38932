// What a strategy works with. A strategy is a function that runs candidates through the history until it is done;
// polishing and choosing the finalists is the same for all.
#pragma once

#include "ga/history.h"
#include "passes/dataflow/groups.h"

#include <random>

namespace mixtune {

using Random = std::mt19937_64;

struct SearchContext {
  const Problem &problem;
  const SearchOptions &options;
  const CostModel &cost;
  const Groups &groups;
  History &history;
  Random random;
};

using Strategy = void (*)(SearchContext &context);

void search_ga(SearchContext &context);
void search_ga_unbred(SearchContext &context);
void search_ampt_ga(SearchContext &context);
void search_ga_unfiltered(SearchContext &context);
void search_delta(SearchContext &context);
void search_exhaustive(SearchContext &context);
void search_reinforce(SearchContext &context);

inline bool flip(Random &random, double chance) { return std::bernoulli_distribution(chance)(random); }

/// A number in [0, count).
inline std::size_t draw(Random &random, std::size_t count) {
  return std::uniform_int_distribution<std::size_t>(0, count - 1)(random);
}

} // namespace mixtune
