// What `tune` aims at: measured time, measured memory, predicted time, or the least widening that keeps the checks.
#pragma once

#include "ga/search.h"
#include "tool/build/float_build.h"
#include "tool/measure/confirm/confirm.h"
#include "tool/measure/profile/weigh.h"
#include "tool/measure/search_evaluator.h"

namespace mixtune {

/// Whether candidates are only checked, and the cost model says how fast they are.
inline bool is_predicted(const SearchConfig &search) {
  return search.objective == ObjectiveKind::model || search.widen;
}

/// The least of the original's runs, in bytes.
double peak_memory(const Baseline &baseline);

/// Measures the finalist's peak and the original's, and refuses one that saves too little or is too slow.
void check_memory(const SearchConfig &search, Baseline &baseline, const std::filesystem::path &original,
                  Confirmation &confirmation);

/// The steps of `tune` that depend on its aim, in the order in which it takes them.
class Objective {
public:
  virtual ~Objective() = default;

  /// Before anything runs. Throws Error.
  virtual void prepare(Project & /*project*/) {}

  /// After the original has run.
  virtual void look_at_original(InputSet & /*inputs*/) {}

  /// What may hide a gain from its measurements.
  [[nodiscard]] virtual std::vector<Advice> warnings(Project &project, const Timer &timer,
                                                     const Baseline &timed) const = 0;

  /// The profile, with the measurements of the original that the cost model is scaled to.
  virtual Weighing weigh(Project &project, Baseline &timed, const Timer &timer, const Hardware &hardware,
                         TrialStore &store, const SearchEvaluator &evaluator) = 0;

  /// What the search works on. The objective and the arguments must outlive it.
  virtual Problem pose(const Project &project, const Weights &weights, const Hardware &hardware);

  virtual void start_search(const Problem &problem, SearchEvaluator &evaluator, Progress &progress) = 0;

  /// Fills in the objective, the prediction, the memory and the advice on scales.
  virtual void report(const Problem &problem, const std::optional<Confirmation> &winner, Outcome &outcome) const = 0;
};

std::unique_ptr<Objective> make_objective(const SearchConfig &search);

/// The same aim, from the project's own float build. `build` must outlive the objective.
std::unique_ptr<Objective> make_objective(FloatBuild &build);

} // namespace mixtune
