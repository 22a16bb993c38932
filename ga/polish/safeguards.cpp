#include "ga/polish/safeguards.h"

#include "ga/genome.h"
#include "ga/predict/parameters.h"
#include "ga/predict/refit.h"
#include "ga/widen/wide_view.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace mixtune {
namespace {

/// Beyond this many, risks of one kind are listed as one.
constexpr std::size_t most_risks_apart = 3;

/// Predicts the time of the boldest vector that keeps a part wide.
class Forecast {
public:
  explicit Forecast(const Problem &problem)
      : model_(problem.model), cost_(problem), roots_(find_roots(model_)),
        boldest_(boldest_vector(model_, find_sources(model_, problem.weights))) {}

  [[nodiscard]] double time(const Part &part) const {
    // The statements that read what stays wide may do better with a cast to float.
    Vector casting = boldest_;
    for (const NodeId n : model_.nodes.ids()) {
      const UnitId compute = model_.nodes[roots_[n]].compute;
      if (model_.nodes[n].op == Op::load && part.units.contains(model_.nodes[n].unit) && compute != none &&
          casting[leader(model_, compute)] == Format::follow)
        casting[leader(model_, compute)] = Format::fp32;
    }
    const Savings plain = savings(part, boldest_);
    const Savings cast = savings(part, casting);
    Savings best = plain;
    for (std::size_t r = 0; r < best.by_region.size(); ++r)
      best.total += std::max(0.0, cast.by_region[r] - plain.by_region[r]);
    return TimeModel{}.predict(plain) - (best.total - plain.total);
  }

  /// Whether nothing in it takes any time, so that there is nothing to predict.
  [[nodiscard]] bool is_idle(const Part &part) const {
    return part.operations.empty() && std::ranges::all_of(part.units, [&](UnitId unit) {
             return cost_.unit_shares()[leader(model_, unit)] < 1e-6;
           });
  }

private:
  [[nodiscard]] Savings savings(const Part &part, Vector vector) const {
    keep_wide(model_, part, vector);
    return cost_.savings(resolve(model_, vector));
  }

  const Model &model_;
  CostModel cost_;
  std::vector<NodeId> roots_;
  Vector boldest_;
};

/// Predicted, and relative to the original's.
struct Times {
  double boldest = 1;     ///< With only the binding hazards wide.
  double before_tier = 1; ///< With those of greater concern than the one at hand.
  double now = 1;
};

/// The time up to which the hazard is kept wide.
double longest_time(const Hazard &hazard, const Times &times, double min_gain) {
  if (hazard.concern == Concern::binding) return HUGE_VAL;
  const bool of_range = hazard.kind == HazardKind::overflow || hazard.kind == HazardKind::underflow;
  const bool imminent = of_range && hazard.room < parameters::imminent_room;
  const double speedup = 1 / times.boldest;
  double longest =
      1 / std::max({speedup * (imminent ? parameters::speed_kept_for_imminent : parameters::speed_kept_for_likely),
                    std::lerp(1.0, speedup,
                              imminent ? parameters::gain_kept_for_imminent : parameters::gain_kept_for_likely),
                    std::min(speedup, min_gain)});
  if (hazard.concern == Concern::possible)
    longest = std::min(longest, times.before_tier / parameters::speed_kept_for_possible);
  if (hazard.concern == Concern::slight) longest = 0;
  // What costs next to nothing is kept even when the allowance is spent, but such costs must not pile up.
  return std::max(
      {longest, times.now,
       std::min(times.now, times.before_tier / parameters::speed_kept_for_slight) / parameters::speed_kept_for_slight});
}

/// In a widening patch, a safeguard is an edit. One that a pin defeats is of no use, and a doubtful one only a risk.
bool is_worth_its_lines(const Problem &problem, const Hazard &hazard) {
  return problem.origin == nullptr || hazard.concern == Concern::binding ||
         (hazard.concern == Concern::likely && !is_stuck(problem, hazard.part));
}

/// The variables that the part names: those that it holds, and those of the statements that it computes.
std::set<VariableId> variables_of(const Model &model, const std::vector<NodeId> &roots, const Hazard &hazard,
                                  const Part &part) {
  std::set<NodeId> statements{roots[hazard.node]};
  for (const NodeId operation : part.operations) statements.insert(roots[operation]);
  std::set<VariableId> variables;
  for (const UnitId unit : part.units)
    for (const VariableId variable : model.units[leader(model, unit)].variables) variables.insert(variable);
  if (hazard.kind != HazardKind::untested)
    for (const NodeId n : model.nodes.ids())
      if (model.nodes[n].variable != none && statements.contains(roots[n])) variables.insert(model.nodes[n].variable);
  std::erase_if(variables, [&](VariableId variable) { return model.variables[variable].kind == VariableKind::cast; });
  return variables;
}

template <class Same> std::vector<ExposedCause> merge_causes(std::vector<ExposedCause> causes, Same same) {
  std::vector<ExposedCause> merged;
  for (ExposedCause &cause : causes) {
    const auto known = std::ranges::find_if(merged, [&](const ExposedCause &other) { return same(other, cause); });
    if (known == merged.end()) {
      merged.push_back(std::move(cause));
      continue;
    }
    known->variables.merge(cause.variables);
    known->lines.merge(cause.lines);
  }
  return merged;
}

} // namespace

void choose_safeguards(const Problem &problem, double min_gain, const std::vector<bool> &unpinned,
                       std::vector<Hazard> &hazards) {
  std::ranges::stable_sort(hazards, std::greater{}, &Hazard::concern);
  const Forecast forecast(problem);
  Part kept;
  Times times;
  times.now = times.boldest = times.before_tier = forecast.time(kept);
  Concern tier = Concern::binding;
  for (Hazard &hazard : hazards) {
    hazard.unpinned = is_unpinned(problem.model, hazard, unpinned);
    if (hazard.unpinned || !is_worth_its_lines(problem, hazard)) continue;
    if (std::exchange(tier, hazard.concern) != hazard.concern) times.before_tier = times.now;
    Part more = kept;
    more.merge(hazard.part);
    const bool is_new = more.units.size() + more.operations.size() > kept.units.size() + kept.operations.size();
    const double then = is_new && !forecast.is_idle(hazard.part) ? forecast.time(more) : times.now;
    if (then > longest_time(hazard, times, min_gain)) continue;
    hazard.kept = true;
    hazard.unpin_gain = std::max(1.0, then / times.now);
    kept = std::move(more);
    times.now = then;
    if (tier == Concern::binding) times.boldest = then;
  }
}

void measure_safeguards(SearchContext &context, const Vector &bold) {
  const Problem &problem = context.problem;
  History &history = context.history;
  const auto is_optional = [](const Hazard &hazard) { return hazard.kept && hazard.concern != Concern::binding; };
  const auto worst = std::ranges::find_if(problem.hazards, is_optional);
  if (problem.objective != ObjectiveKind::time || problem.origin != nullptr || worst == problem.hazards.end() ||
      history.passing().empty())
    return;
  const TrialRecord &guarded = history.records().back();
  const double safe_time = std::min(1.0, guarded.trial.cost.value_or(1));
  if (safe_time < std::midpoint(1.0, guarded.predicted_cost)) return;

  history.keep_only(kept_part(problem.hazards, Concern::binding));
  const Trial bare = history.run({bold}).front();
  const double sure_time = bare.cost.value_or(1) * (1 + bare.cost_noise);
  if (bare.status != TrialStatus::passed || sure_time * context.options.min_gain >= safe_time ||
      is_affordable(*worst, sure_time, safe_time, context.options.min_gain))
    history.keep_only(kept_part(problem.hazards));
}

bool is_affordable(const Hazard &hazard, double exposed_time, double safe_time, double min_gain) {
  return safe_time <= longest_time(hazard, {exposed_time, exposed_time, exposed_time}, min_gain);
}

std::vector<ExposedCause> find_exposed_causes(const Model &model, std::span<const Hazard> hazards,
                                              const Vector &vector) {
  const Formats formats = resolve(model, vector);
  const std::vector<NodeId> roots = find_roots(model);
  std::vector<ExposedCause> causes;
  for (const Hazard &hazard : hazards) {
    if (!is_exposed(model, hazard, formats)) continue;
    const Place &place = model.nodes[hazard.node].place;
    causes.push_back({&hazard,
                      variables_of(model, roots, hazard, narrowed_part(model, hazard.part, formats)),
                      {{place.file, place.line}}});
  }
  const auto same_kind = [](const ExposedCause &one, const ExposedCause &other) {
    return one.worst->kind == other.worst->kind;
  };
  causes = merge_causes(std::move(causes), [&](const ExposedCause &one, const ExposedCause &other) {
    if (one.worst->kind == HazardKind::untested || other.worst->kind == HazardKind::untested)
      return same_kind(one, other);
    const auto is_shared = [&](VariableId variable) { return one.variables.contains(variable); };
    const Node &first = model.nodes[one.worst->node];
    const bool same_loop = first.loop != none && first.loop == model.nodes[other.worst->node].loop;
    return same_kind(one, other) ? same_loop || std::ranges::any_of(other.variables, is_shared)
                                 : std::ranges::includes(one.lines, other.lines);
  });
  return causes.size() > most_risks_apart ? merge_causes(std::move(causes), same_kind) : causes;
}

} // namespace mixtune
