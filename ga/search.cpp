#include "ga/search.h"

#include "ga/packing.h"
#include "ga/polish/climb.h"
#include "ga/polish/repair.h"
#include "ga/widen/search.h"
#include "support/error.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mixtune {
namespace {

constexpr std::array<std::pair<std::string_view, Strategy>, 7> strategies{{{"ga", search_ga},
                                                                           {"ga-unbred", search_ga_unbred},
                                                                           {"ampt-ga", search_ampt_ga},
                                                                           {"ga-unfiltered", search_ga_unfiltered},
                                                                           {"delta", search_delta},
                                                                           {"exhaustive", search_exhaustive},
                                                                           {"reinforce", search_reinforce}}};

Strategy find_strategy(const std::string &name) {
  for (const auto &[each, strategy] : strategies)
    if (each == name) return strategy;
  throw Error(Status::usage, fmt::format("unknown strategy '{}'", name), {},
              fmt::format("choose one of {}", fmt::join(strategy_names(), ", ")));
}

void count_audits(SearchResult &result, double min_gain) {
  double best = 1;
  for (const TrialRecord &record : result.trials) {
    const double time = record.trial.status == TrialStatus::passed ? record.trial.cost.value_or(1) : 1;
    if (record.phase == Phase::audit) {
      ++result.audited;
      if (time * min_gain < best) ++result.filter_misses;
    }
    best = std::min(best, time);
  }
}

std::string why_unchanged(const Problem &problem, const SearchResult &result, double min_gain) {
  if (problem.objective == ObjectiveKind::memory && result.converged)
    return fmt::format("no candidate kept the checks and max_slowdown with {:.3g} times less peak memory", min_gain);
  if (!result.converged) return "the budget ran out before a faster candidate passed";
  if (result.trials.empty()) return "no operation that runs can be narrowed with any predicted gain";
  const auto has_status = [&](TrialStatus status) {
    return std::ranges::any_of(result.trials, [&](const TrialRecord &each) { return each.trial.status == status; });
  };
  if (!has_status(TrialStatus::passed)) {
    const bool hopeless = early_verdict(problem).best_speedup < min_gain;
    if (hopeless) return "what can narrow is predicted to gain nothing, and it failed the checks where it was tried";
    if (has_status(TrialStatus::inaccurate)) return "every candidate that could gain time failed the checks";
    return has_status(TrialStatus::failed) ? std::string(no_candidate_ran)
                                           : "every candidate that could gain time failed to build";
  }
  return fmt::format("no candidate that passed the checks was {}{:.3g} times as fast as the original",
                     problem.objective == ObjectiveKind::model ? "predicted to be " : "", min_gain);
}

} // namespace

std::vector<std::string> strategy_names() {
  std::vector<std::string> names;
  names.reserve(strategies.size());
  for (const auto &[name, strategy] : strategies) names.emplace_back(name);
  return names;
}

SearchResult search(const Problem &problem, Evaluator &evaluator, const SearchOptions &options,
                    std::span<const TrialRecord> earlier, const std::optional<Setback> &setback) {
  const Strategy strategy = find_strategy(options.strategy);
  const CostModel cost(problem);
  const Groups groups = find_groups(problem.model, problem.weights);
  History history(problem, cost, evaluator, options, earlier);
  SearchContext context{problem, options, cost, groups, history, Random(options.seed)};
  const auto explore = [&] {
    if (setback && (repair(context, *setback) || setback->only_repair)) return;
    strategy(context);
    // The baselines know two formats only.
    if (strategy != search_ga && strategy != search_ga_unbred && !packed_formats(problem).empty()) search_ga(context);
  };
  SearchResult result;
  if (problem.origin != nullptr) {
    result = search_widening(context, evaluator, explore);
  } else {
    explore();
    result.finalists = choose_finalists(context, evaluator);
  }
  static_cast<Measurements &>(result) = history.measured();
  result.earlier = static_cast<int>(earlier.size());
  result.proposed = history.proposed();
  result.filtered = history.filtered();
  result.converged = history.is_open();
  count_audits(result, options.min_gain);
  if (result.finalists.empty() && result.reason.empty())
    result.reason = why_unchanged(problem, result, options.min_gain);
  return result;
}

} // namespace mixtune
