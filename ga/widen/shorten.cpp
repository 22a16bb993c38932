#include "ga/widen/shorten.h"

#include "ga/predict/error_model.h"
#include "ga/predict/scorer.h"
#include "ga/widen/culprits.h"

#include <algorithm>

namespace mixtune {
namespace {

constexpr int most_emulations = 60;
constexpr int most_builds = 30;
constexpr std::size_t most_records_weighed = 60;

/// What a wide unit costs beyond its time, as a share of the time.
constexpr double price_of_unit = 0.002;

/// By unit: how much error a candidate is rid of if that is wide, by all that has been measured.
std::vector<double> find_burdens(const SearchContext &context) {
  const Model &model = context.problem.model;
  const std::vector<Source> sources = find_sources(model, context.problem.weights);
  ErrorModel errors(sources, context.groups, context.options.tolerance);
  const Measurements &measured = context.history.measured();
  for (const std::span<const TrialRecord> records : {std::span(measured.trials), std::span(measured.emulations)})
    for (const TrialRecord &record : records.last(std::min(records.size(), most_records_weighed)))
      errors.observe(active_sources(sources, resolve(model, record.vector)), record.trial);
  errors.update();
  std::vector<double> burdens(model.units.size());
  for (std::size_t s = 0; s < sources.size(); ++s) {
    const UnitId unit = sources[s].root == none ? sources[s].unit : model.nodes[sources[s].root].compute;
    if (unit != none) burdens[leader(model, unit)] += errors.burdens()[s];
  }
  return burdens;
}

/// The units that `wide` widens, and the statements that it computes in fp64, which may do without them. First come
/// those that remove the most error for their cost, and last those that never ran.
std::vector<UnitId> rank_suspects(const SearchContext &context, const Vector &wide) {
  const Model &model = context.problem.model;
  const Vector &origin = context.problem.origin->vector;
  const Formats before = resolve(model, origin);
  const Formats after = resolve(model, wide);
  const std::vector<NodeId> roots = find_roots(model);
  std::vector<bool> ran(model.units.size());
  std::vector<bool> computes_wider(model.units.size());
  for (const NodeId n : model.nodes.ids()) {
    if (context.problem.weights.nodes[n].count == 0) continue;
    const Node &node = model.nodes[n];
    if (node.unit != none) ran[leader(model, node.unit)] = true;
    if (const UnitId compute = model.nodes[roots[n]].compute;
        compute != none && is_arithmetic(node.op) && before.nodes[n] < after.nodes[n])
      ran[leader(model, compute)] = computes_wider[leader(model, compute)] = true;
  }
  std::vector<UnitId> suspects = model.units.ids();
  std::erase_if(suspects,
                [&](UnitId u) { return !is_tunable(model.units[u]) || (wide[u] == origin[u] && !computes_wider[u]); });
  const std::vector<double> burdens = find_burdens(context);
  std::ranges::stable_sort(suspects, std::greater{}, [&](UnitId u) {
    return std::pair(static_cast<bool>(ran[u]), burdens[u] / (context.cost.unit_shares()[u] + price_of_unit));
  });
  return suspects;
}

Vector with_only(const SearchContext &context, const std::vector<UnitId> &widened) {
  Vector vector = context.problem.origin->vector;
  for (const UnitId unit : widened) vector[unit] = Format::fp64;
  return vector;
}

/// The fewest of the suspects that a build was seen to pass with, or else all. Emulated runs look for them first.
std::vector<UnitId> find_needed(SearchContext &context, std::vector<UnitId> suspects) {
  History &history = context.history;
  const auto passes_built = [&](const std::vector<UnitId> &widened) {
    return history.run({with_only(context, widened)}).front().status == TrialStatus::passed;
  };
  if (history.emulation_width() > 0) {
    const auto passes_emulated = [&](const std::vector<UnitId> &widened) {
      const std::optional<Trial> trial = history.emulate({with_only(context, widened)}, Phase::restore).front();
      return trial ? trial->status == TrialStatus::passed : passes_built(widened);
    };
    std::vector<UnitId> few = find_culprits(suspects, passes_emulated, most_emulations);
    if (history.run({with_only(context, few)}, Phase::restore).front().status == TrialStatus::passed) return few;
    // The user's compiler rounds in other places, so builds must decide.
    std::ranges::stable_partition(suspects, [&](UnitId unit) { return std::ranges::binary_search(few, unit); });
  }
  return find_culprits(suspects, passes_built, most_builds);
}

/// The needed units, and those of `wide` that earn their price by saving conversions.
Vector with_earning_units(const SearchContext &context, Vector wide, const std::vector<UnitId> &needed) {
  const std::vector<Source> no_sources;
  Scorer scorer(context.problem.model, context.cost, no_sources);
  const auto saving = [&] {
    Vector fitted = wide;
    context.history.apply_pins(fitted);
    scorer.move_to(fitted);
    return scorer.savings().total;
  };
  for (const UnitId unit : needed) wide[unit] = Format::fp64;
  double saved = saving();
  for (const UnitId unit : context.problem.model.units.ids()) {
    const Format narrow = context.problem.origin->vector[unit];
    if (wide[unit] == narrow || std::ranges::binary_search(needed, unit)) continue;
    wide[unit] = narrow;
    if (const double then = context.cost.unit_shares()[unit] == 0 ? saved : saving(); then > saved - price_of_unit)
      saved = then;
    else
      wide[unit] = Format::fp64;
  }
  return wide;
}

} // namespace

void shorten_widening(SearchContext &context, Vector wide) {
  const std::vector<UnitId> needed = find_needed(context, rank_suspects(context, wide));
  Vector shortest = with_only(context, needed);
  context.history.apply_pins(shortest);
  if (context.cost.time(shortest) > context.cost.time(wide) + price_of_unit)
    context.history.run({with_earning_units(context, std::move(wide), needed)});
}

} // namespace mixtune
