#include "ga/explain/pin_gains.h"

#include "ga/predict/cost.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace mixtune {
namespace {

constexpr std::size_t most_pins = 3;
constexpr double least_pinned_share = 0.05;
constexpr double least_listed_share = 0.005;

/// A reader knows a buffer by its own name better than by that of a parameter.
VariableId declared_variable(const Model &model, const Unit &unit) {
  const auto declared = std::ranges::find_if(
      unit.variables, [&](VariableId v) { return model.variables[v].kind != VariableKind::parameter; });
  return declared == unit.variables.end() ? unit.variables.front() : *declared;
}

/// Regions that would lose could be left as they are.
double best_time(const CostModel &cost, const Model &model) {
  double saved = 0;
  for (const double each : cost.savings(resolve(model, uniform_vector(model, Format::fp32))).by_region)
    saved += std::max(0.0, each);
  return std::max(0.01, 1 - saved);
}

} // namespace

std::vector<PinGain> find_pin_gains(const Problem &problem, std::optional<double> min_gain) {
  const Model &model = problem.model;
  const CostModel cost(problem);
  // One call or one file pins several units, and lifting only some of them would gain nothing.
  struct Held {
    std::vector<UnitId> units;
    double share = 0;
  };
  std::map<std::tuple<FileId, int, std::string>, Held> by_cause;
  for (const UnitId u : model.units.ids()) {
    const Unit &unit = model.units[u];
    if (!unit.pin || unit.original != Format::fp64 || unit.variables.empty()) continue;
    Held &held = by_cause[{unit.pin->place.file, unit.pin->place.line, unit.pin->reason}];
    held.units.push_back(u);
    held.share += cost.unit_shares()[u];
  }
  std::vector<Held> causes;
  for (auto &[cause, held] : by_cause)
    if (held.share >= (min_gain ? least_pinned_share : least_listed_share)) causes.push_back(std::move(held));
  std::ranges::stable_sort(causes, std::greater{}, &Held::share);
  if (!min_gain) causes.resize(std::min(causes.size(), most_pins));

  std::vector<PinGain> gains;
  const double with_pins = best_time(cost, model);
  for (Held &held : causes) {
    Model lifted = model;
    std::ranges::stable_sort(held.units, std::greater{}, [&](UnitId u) { return cost.unit_shares()[u]; });
    std::vector<VariableId> names;
    for (const UnitId unit : held.units) {
      lifted.units[unit].pin.reset();
      names.push_back(declared_variable(model, model.units[unit]));
    }
    const double speedup = with_pins / best_time(cost, lifted);
    if (!min_gain || speedup >= std::max(*min_gain, 1.1))
      gains.push_back({names.front(), speedup, std::min(held.share, 1.0), names});
  }
  if (min_gain) std::ranges::stable_sort(gains, std::greater{}, &PinGain::speedup);
  gains.resize(std::min(gains.size(), most_pins));
  return gains;
}

} // namespace mixtune
