#include "ga/widen/shorten.h"

#include "ga/predict/error_model.h"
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

} // namespace

void shorten_widening(SearchContext &context, const Vector &wide) {
  History &history = context.history;
  const auto with_only = [&](const std::vector<UnitId> &widened) {
    Vector vector = context.problem.origin->vector;
    for (const UnitId unit : widened) vector[unit] = Format::fp64;
    return vector;
  };
  const auto passes_built = [&](const std::vector<UnitId> &widened) {
    return history.run({with_only(widened)}).front().status == TrialStatus::passed;
  };
  std::vector<UnitId> suspects = rank_suspects(context, wide);
  if (history.emulation_width() > 0) {
    const auto passes_emulated = [&](const std::vector<UnitId> &widened) {
      const std::optional<Trial> trial = history.emulate({with_only(widened)}, Phase::restore).front();
      return trial ? trial->status == TrialStatus::passed : passes_built(widened);
    };
    const std::vector<UnitId> few = find_culprits(suspects, passes_emulated, most_emulations);
    if (history.run({with_only(few)}, Phase::restore).front().status == TrialStatus::passed) return;
    // The user's compiler rounds in other places, so builds must decide.
    std::ranges::stable_partition(suspects, [&](UnitId unit) { return std::ranges::binary_search(few, unit); });
  }
  find_culprits(suspects, passes_built, most_builds);
}

} // namespace mixtune
