// The search for the fastest vector that passes, and what it learnt on the way.
#pragma once

#include "ga/evaluator.h"
#include "ga/predict/problem.h"

namespace mixtune {

/// A winner that failed on a held-out input, or on a stretched one.
struct Setback {
  Vector winner;
  Weights weights; ///< The original's profile on that input, or else the search's own.
  /// For a stretched input: how many times the winner's time a repair may take.
  std::optional<double> slowdown;
  bool only_repair = false; ///< The strategy does not go on from there.
};

struct SearchOptions {
  std::string strategy = "ga";
  std::uint64_t seed = 1;
  int max_candidates = 0; ///< Zero for no limit. Earlier trials count.
  int batch = 1;          ///< How many candidates to propose at once. More take less time and more candidates.
  double min_gain = 1.03;
  double tolerance = 1e-6; ///< The tightest relative threshold, roughly. It only scales the first guess of errors.
  bool widen = false;      ///< The aim is to pass at the least cost, and need bring no gain. The problem has an origin.
};

struct TrialRecord {
  Vector vector;
  Trial trial;
  Phase phase = Phase::search;
  double predicted_cost = 1; ///< By the cost model alone, before any refit.
};

/// What an emulated run showed with only these units narrowed.
struct Contribution {
  std::vector<UnitId> units;
  Trial trial;
};

/// All that a search has measured.
struct Measurements {
  std::vector<TrialRecord> trials; ///< In the order run, earlier ones first.
  std::vector<TrialRecord> emulations;
  std::vector<Contribution> contributions; ///< Each is also among the emulations.
};

/// What the search can say of one unit.
struct Evidence {
  double time_share = 0; ///< Of the original's predicted time.
  /// Completes "'x' is fp32: ..." or "'x' stays fp64: ...". Empty for pinned units and untouched compute formats.
  std::string reason;
  bool for_accuracy = false; ///< It stays wide because of its error, not because it earns no time.
  bool computed_narrow =
      false; ///< It is stored as fp64, but every value that it gets is computed in a narrower format.
  std::optional<double> lost_in_fp16; ///< The share of its values out of range, if that kept it from fp16.
  std::optional<int> scale_exponent;  ///< Of a power of two that would make them fit.
};

/// The reason of a search in which each candidate crashed, hung or ended otherwise than the original.
constexpr std::string_view no_candidate_ran = "no candidate that could gain time ended as the original does";

struct SearchResult : Measurements {
  /// Indices into `trials`, best first, at most three. Each passed and seemed faster. Empty means unchanged.
  std::vector<int> finalists;
  int earlier = 0;       ///< How many of the trials ran before the last input joined.
  int proposed = 0;      ///< Distinct candidates that the strategy made.
  int filtered = 0;      ///< Those of them that were never run.
  int audited = 0;       ///< Filtered candidates that were run after all.
  int filter_misses = 0; ///< Those of them that beat the best by min_gain.
  bool converged = true; ///< False when the budget or max_candidates ended it.
  std::string reason;    ///< Why there is no finalist, as a clause.
};

/// Throws Error for an unknown strategy.
///
/// When a held-out input joins the search, call it again with the `earlier` trials, in which the finalists that failed
/// on that input have their new status and error. Those that had passed are run again before they are trusted.
SearchResult search(const Problem &problem, Evaluator &evaluator, const SearchOptions &options,
                    std::span<const TrialRecord> earlier = {}, const std::optional<Setback> &setback = {});

std::vector<std::string> strategy_names();

/// For each unit, why it has the format that `chosen` gives it. `chosen` is the original vector if nothing changed.
std::vector<Evidence> explain(const Problem &problem, const SearchOptions &options, const Measurements &measured,
                              const Vector &chosen);

struct HotSpot {
  Place place;
  std::string function;
  double time_share = 0;
  bool vectorized = false;
};

/// What the cost model expects before any candidate has run. These are predictions, not measurements.
struct Verdict {
  double best_speedup = 1; ///< If all that earns time could narrow.
  double ceiling = 1;      ///< If the compiler also packed scalar code, and so halved its time.
  /// Of the sampled time, what lies in code that works on floating-point numbers. Empty if it was not sampled.
  std::optional<double> explained_share;
  double narrowable_share = 0;    ///< Of the fp64 operations, by count.
  std::vector<HotSpot> hot_spots; ///< At most five loops or functions, hottest first.
};

Verdict early_verdict(const Problem &problem);

} // namespace mixtune
