#include "ga/polish/safeguards.h"

#include "ga/genome.h"
#include "ga/predict/parameters.h"
#include "ga/utility.h"
#include "ga/widen/wide_view.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <utility>

namespace mixtune {
namespace {

/// Beyond this many, risks of one kind are listed as one.
constexpr std::size_t most_risks_apart = 3;

/// Whether it has a unit or a statement that takes time. The cost model may be far off about what that would gain.
bool is_hot(const Model &model, const CostModel &cost, const std::vector<NodeId> &roots, const Part &part) {
  const auto takes_time = [&](UnitId unit) {
    return unit != none && cost.unit_shares()[leader(model, unit)] >= parameters::hot_share;
  };
  return std::ranges::any_of(part.units, takes_time) ||
         std::ranges::any_of(part.operations, [&](NodeId n) { return takes_time(model.nodes[roots[n]].compute); });
}

/// Predicts the time of the boldest vector that keeps a part wide.
class Forecast {
public:
  explicit Forecast(const Problem &problem)
      : model_(problem.model), cost_(problem), roots_(find_roots(model_)),
        boldest_(boldest_vector(model_, find_sources(model_, problem.weights))), formats_(resolve(model_, boldest_)) {}

  [[nodiscard]] double time(const Part &part) const {
    // The statements that read what stays wide may do better with a cast to float.
    const Savings plain = savings(part, boldest_);
    const Savings cast = savings(part, with_casts_from(model_, part, formats_, boldest_));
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

  [[nodiscard]] bool is_hot(const Part &part) const { return mixtune::is_hot(model_, cost_, roots_, part); }

private:
  [[nodiscard]] Savings savings(const Part &part, Vector vector) const {
    keep_wide(model_, part, vector);
    return cost_.savings(resolve(model_, vector));
  }

  const Model &model_;
  CostModel cost_;
  std::vector<NodeId> roots_;
  Vector boldest_;
  Formats formats_;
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

/// A safeguard is worth no time if the input that needs it breaks the patch elsewhere, at a hazard that was too dear.
void drop_futile_safeguards(const Forecast &forecast, std::vector<Hazard> &hazards) {
  std::map<std::pair<HazardKind, std::string>, double> least_room;
  for (const Hazard &hazard : hazards)
    if (!hazard.kept && !hazard.unpinned && hazard.concern == Concern::likely && std::isfinite(hazard.room)) {
      double &room = least_room.try_emplace({hazard.kind, hazard.remedy}, hazard.room).first->second;
      room = std::min(room, hazard.room);
    }
  for (Hazard &hazard : hazards)
    if (const auto exposed = least_room.find({hazard.kind, hazard.remedy});
        hazard.kept && hazard.concern != Concern::binding && exposed != least_room.end() &&
        exposed->second <= parameters::alike_room * hazard.room && forecast.is_hot(hazard.part))
      hazard.kept = false;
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
    if (hazard.concern == Concern::slight && forecast.is_hot(hazard.part)) continue;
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
  drop_futile_safeguards(forecast, hazards);
}

void measure_safeguards(SearchContext &context, const Vector &bold) {
  const Problem &problem = context.problem;
  History &history = context.history;
  const auto with_safeguards = [&] {
    Vector vector = bold;
    history.apply_pins(vector);
    return vector;
  };
  int guarded = history.find(with_safeguards());
  if (problem.objective != ObjectiveKind::time || context.options.widen || guarded == none ||
      history.records()[guarded].trial.status != TrialStatus::passed)
    return;
  const std::vector<NodeId> roots = find_roots(problem.model);
  Appraiser appraiser(context);
  Part kept = kept_part(problem.hazards);
  for (const Concern concern : {Concern::possible, Concern::likely}) {
    Part lasting;
    const Hazard *worst = nullptr;
    for (const Hazard &hazard : problem.hazards | std::views::filter(&Hazard::kept))
      if (hazard.concern > concern || !is_hot(problem.model, context.cost, roots, hazard.part))
        lasting.merge(hazard.part);
      else if (worst == nullptr && hazard.concern == concern)
        worst = &hazard;
    if (worst == nullptr) continue;
    const double safe_time = std::min(1.0, history.records()[guarded].trial.cost.value_or(1));
    const auto is_too_dear = [&, min_gain = context.options.min_gain](double time) {
      return time * min_gain < safe_time && safe_time > longest_time(*worst, {time, time, time}, min_gain);
    };
    history.keep_only(lasting);
    const Vector bare = with_safeguards();
    appraiser.learn();
    const Effects effects = appraiser.appraise(bare).effects;
    const TimeModel &times = appraiser.times();
    if (!is_too_dear(times.predict(effects) - times.spread(effects, appraiser.of_trial(guarded).effects))) continue;
    const Trial trial = history.run({bare}).front();
    if (trial.status != TrialStatus::passed || !is_too_dear(trial.cost.value_or(1) * (1 + trial.cost_noise))) continue;
    kept = std::move(lasting);
    guarded = history.find(bare);
  }
  history.keep_only(std::move(kept));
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
