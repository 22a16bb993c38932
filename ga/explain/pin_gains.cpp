#include "ga/explain/pin_gains.h"

#include "ga/predict/cost.h"

#include <algorithm>

namespace mixtune {
namespace {

constexpr std::size_t most_pins = 3;
constexpr double least_pinned_share = 0.05;

/// Regions that would lose could be left as they are.
double best_time(const CostModel &cost, const Model &model) {
  double saved = 0;
  for (const double each : cost.savings(resolve(model, uniform_vector(model, Format::fp32))).by_region)
    saved += std::max(0.0, each);
  return std::max(0.01, 1 - saved);
}

} // namespace

std::vector<PinGain> find_pin_gains(const Problem &problem, double min_gain) {
  const Model &model = problem.model;
  const CostModel cost(problem);
  // One call or one file pins several units, and lifting only some of them would gain nothing.
  struct Held {
    std::vector<UnitId> units;
    double share = 0;
  };
  std::map<std::pair<FileId, int>, Held> by_line;
  for (const UnitId u : model.units.ids()) {
    const Unit &unit = model.units[u];
    if (!unit.pin || unit.original != Format::fp64 || unit.variables.empty()) continue;
    Held &held = by_line[{unit.pin->place.file, unit.pin->place.line}];
    held.units.push_back(u);
    held.share += cost.unit_shares()[u];
  }
  std::vector<PinGain> gains;
  const double with_pins = best_time(cost, model);
  for (const auto &[line, held] : by_line) {
    if (held.share < least_pinned_share) continue;
    Model lifted = model;
    for (const UnitId unit : held.units) lifted.units[unit].pin.reset();
    const Unit &hottest =
        model.units[std::ranges::max(held.units, {}, [&](UnitId u) { return cost.unit_shares()[u]; })];
    const auto declared = std::ranges::find_if(
        hottest.variables, [&](VariableId v) { return model.variables[v].kind != VariableKind::parameter; });
    if (const double speedup = with_pins / best_time(cost, lifted); speedup >= std::max(min_gain, 1.1))
      gains.push_back({declared == hottest.variables.end() ? hottest.variables.front() : *declared, speedup});
  }
  std::ranges::stable_sort(gains, std::greater{}, &PinGain::speedup);
  gains.resize(std::min(gains.size(), most_pins));
  return gains;
}

} // namespace mixtune
