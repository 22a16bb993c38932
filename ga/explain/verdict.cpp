// What the cost model expects before any candidate has run.
#include "ga/packing.h"

#include <algorithm>
#include <map>

namespace mixtune {
namespace {

constexpr std::size_t most_hot_spots = 5;

double narrowable_share(const Problem &problem) {
  const Model &model = problem.model;
  const Formats narrow = resolve(model, uniform_vector(model, Format::fp32));
  double all = 0;
  double narrowed = 0;
  for (const NodeId n : model.nodes.ids()) {
    if (!is_arithmetic(model.nodes[n].op) || model.nodes[n].original != Format::fp64) continue;
    all += problem.weights.nodes[n].count;
    if (narrow.nodes[n] != Format::fp64) narrowed += problem.weights.nodes[n].count;
  }
  return all > 0 ? narrowed / all : 0;
}

/// The copies of one function share their places, and so their hot spots.
std::vector<HotSpot> hot_spots(const Model &model, const CostModel &cost) {
  std::map<Place, HotSpot> by_place;
  for (const Region &region : cost.regions()) {
    if (region.instance == none) continue;
    const Function &function = model.functions[model.instances[region.instance].function];
    const Place place =
        region.library_call.value_or(region.loop == none ? function.place : model.loops[region.loop].place);
    by_place.try_emplace(place, HotSpot{place, function.name, 0, region.vectorized}).first->second.time_share +=
        region.time_share;
  }
  std::vector<HotSpot> spots;
  for (const auto &[place, spot] : by_place)
    if (spot.time_share >= 0.01) spots.push_back(spot);
  std::ranges::stable_sort(spots, std::greater{}, &HotSpot::time_share);
  spots.resize(std::min(spots.size(), most_hot_spots));
  return spots;
}

} // namespace

Verdict early_verdict(const Problem &problem) {
  const CostModel cost(problem);
  // Regions that would lose, to casts from pinned units say, could be left as they are.
  double saved = 0;
  const Vector narrowest = pack_all(problem, cost, uniform_vector(problem.model, Format::fp32));
  const Savings savings = cost.savings(resolve(problem.model, narrowest));
  for (const double each : savings.by_region) saved += std::max(0.0, each);
  const double at_best = saved + (std::max(0.0, savings.unpriced) / 2);
  return {.best_speedup = 1 / std::max(0.01, 1 - saved),
          .ceiling = 1 / std::max(0.01, 1 - at_best),
          .explained_share = cost.explained_share(),
          .narrowable_share = narrowable_share(problem),
          .hot_spots = hot_spots(problem.model, cost)};
}

} // namespace mixtune
