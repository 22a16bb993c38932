#include "ga/polish/light_safeguards.h"

#include "ga/genome.h"
#include "ga/polish/safeguards.h"

#include <algorithm>
#include <cmath>

namespace mixtune {
namespace {

/// A candidate this fast is worth having as it is.
constexpr double good_time = 1 / 1.1;

constexpr double negligible_share = 0.001;
constexpr std::size_t most_hazards_weighed = 200;

/// The vector, with what only `all` keeps wide narrowed as well.
Vector narrow_beyond(const Problem &problem, Vector vector, const Part &all, const Part &heavy) {
  Vector guarded = boldest_vector(problem.model, find_sources(problem.model, problem.weights));
  Vector bare = guarded;
  keep_wide(problem.model, all, guarded);
  keep_wide(problem.model, heavy, bare);
  for (std::size_t unit = 0; unit < vector.size(); ++unit)
    if (guarded[unit] != bare[unit]) vector[unit] = bare[unit];
  return vector;
}

} // namespace

void try_without_light_safeguards(SearchContext &context, Evaluator &evaluator, std::vector<int> &finalists) {
  const Problem &problem = context.problem;
  const std::vector<int> passing = context.history.passing();
  if (problem.objective != ObjectiveKind::time || passing.empty()) return;
  const auto time_of = [&](int r) { return context.history.records()[r].trial.cost.value_or(1); };
  const TrialRecord guarded = context.history.records()[std::ranges::min(passing, {}, time_of)];
  const double guarded_time = std::min(1.0, guarded.trial.cost.value_or(1));
  if (guarded_time < good_time) return;

  Part kept;
  std::vector<const Hazard *> light;
  for (const Hazard &hazard : problem.hazards)
    if (hazard.kept && hazard.concern <= Concern::possible && light.size() < most_hazards_weighed)
      light.push_back(&hazard);
    else if (hazard.kept)
      kept.merge(hazard.part);
  if (light.empty()) return;

  // A safeguard can only cost time if it touches code that runs, or makes a clone, which is inlined in its own way.
  Vector bare = narrow_beyond(problem, guarded.vector, kept_part(problem.hazards), kept);
  const Savings savings = context.cost.savings(resolve(problem.model, bare));
  const Hazard *worst = nullptr;
  int lines = evaluator.patch_size(bare);
  for (const Hazard *hazard : light) {
    Vector wider = bare;
    keep_wide(problem.model, hazard->part, wider);
    const Savings left = context.cost.savings(resolve(problem.model, wider));
    const bool idle =
        std::abs(savings.total - left.total) + std::abs(savings.unpriced - left.unpriced) < negligible_share;
    if (const int wider_lines = idle ? evaluator.patch_size(wider) : lines + 1; wider_lines <= lines) {
      bare = std::move(wider);
      lines = wider_lines;
      kept.merge(hazard->part);
    } else if (worst == nullptr) {
      worst = hazard;
    }
  }
  if (worst == nullptr) return;

  context.history.keep_only(kept);
  context.history.apply_pins(bare);
  const Trial trial = context.history.run({bare}, Phase::restore).front();
  const double min_gain = context.options.min_gain;
  if (trial.status != TrialStatus::passed || trial.cost.value_or(1) * min_gain > guarded_time) return;
  const int record = context.history.find(bare);
  const double sure_time = trial.cost.value_or(1) * (1 + std::hypot(trial.cost_noise, guarded.trial.cost_noise));
  const bool clearly = sure_time * min_gain < guarded_time && !is_affordable(*worst, sure_time, guarded_time, min_gain);
  finalists.insert(clearly ? finalists.begin() : finalists.end(), record);
}

} // namespace mixtune
